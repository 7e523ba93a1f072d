"""Fit `ICLClassifier` on a data set and its verdicts, and evaluate it."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from rich.console import Console
from threadpoolctl import threadpool_limits

from icl.classifier import ICLClassifier
from icl.estimation.label_issues import NO_SIGNAL
from icl.modalities.base import Features
from icl.modalities.dataset import Dataset, read_dataset
from icl.readers.labels import check_classes, get_spelling_key
from icl.readers.options import ReadOptions
from icl.review.evaluation import Evaluation
from icl.review.verdicts import REMOVE, Review
from icl.training.task import clone_with_seed
from icl.utils.errors import InputError
from icl.utils.text import format_list

MIN_PARALLEL_CELLS = 200_000  # below this, starting workers takes longer than training
MIN_VERIFIED_FOR_EVALUATION = 10


@dataclass(frozen=True)
class TrainingSet:
    """Labels are indices into `classes`, so that the estimators hold none of the user's text."""

    X: np.ndarray
    given: pd.Series  # the current labels
    original: pd.Series  # before any verdict was applied, which is what the verdicts are evidence about
    verified: pd.Series
    classes: pd.Index

    def decode(self, codes: Any) -> pd.Series:
        return pd.Series(self.classes[np.asarray(codes, int)], self.given.index)


@dataclass(frozen=True)
class TestSet:
    source: Path
    X: np.ndarray
    labels: pd.Series


def build_training_set(dataset: Dataset, features: Features, review: Review, source: Path) -> TrainingSet:
    readable = dataset.given.drop(features.skipped.index)
    is_kept = ~readable.index.isin(review.list_items(REMOVE))
    given = readable[is_kept]
    verified, original = (labels.reindex(given.index) for labels in (review.get_labels(), review.get_original_labels()))
    if len(given) < len(dataset.given):
        check_classes(verified.fillna(given), f"Without its unreadable and removed items, {source}")
    classes = pd.Index(sorted({*given, *verified.dropna()} - {""}))
    original = original.where(original.isin(classes), given)
    original = original.where(given.isin([*original.unique(), *verified.unique()]), given)  # no class may vanish

    def encode_classes(labels: pd.Series) -> pd.Series:
        return labels.map(dict(zip(classes, range(len(classes)), strict=True))).astype("Int64")

    X = features.X if is_kept.all() else features.X[is_kept]
    return TrainingSet(X, encode_classes(given), encode_classes(original), encode_classes(verified), classes)


def read_test_set(source: Path, dataset: Dataset, classes: pd.Index, options: ReadOptions) -> TestSet:
    items = dataset.modality.read_new_items(source, options)
    features = dataset.modality.compute_features(items, options)
    labels = read_dataset(source, dataset.label_column or None, (), options).given
    labels = labels.reindex(items.identity.index, fill_value="").drop(features.skipped.index)
    spellings = {get_spelling_key(name): name for name in classes}
    if unknown := sorted({name for name in set(labels) - {""} if get_spelling_key(name) not in spellings}):
        raise InputError(f"--test-data {source} has classes that the data lacks: {format_list(unknown)}.")
    is_labelled = (labels != "").to_numpy()
    if not is_labelled.any():
        raise InputError(f"--test-data {source} has no readable item with a label.")
    return TestSet(source, features.X[is_labelled], labels[is_labelled].map(get_spelling_key).map(spellings))


def fit_classifier(clf: ICLClassifier, data: TrainingSet, threads_per_worker: int | None) -> None:
    clf.set_params(n_jobs=2 if data.X.size > MIN_PARALLEL_CELLS else None, verbose=Console(stderr=True).is_terminal)
    with (
        parallel_config("loky", inner_max_num_threads=threads_per_worker),
        threadpool_limits(1, "openmp"),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", NO_SIGNAL)  # the summary says it
        clf.fit(data.X, data.original, verified=data.verified)


def evaluate_classifier(clf: ICLClassifier, data: TrainingSet, test_set: TestSet | None) -> list[Evaluation]:
    if test_set:
        is_labelled = data.given.notna().to_numpy()
        with threadpool_limits(1, "openmp"):
            plain = clone_with_seed(clf.estimator, clf.random_state or 0)
            plain.fit(data.X[is_labelled], data.given[is_labelled].to_numpy(int))
            columns = {
                name: data.classes[model.predict(test_set.X)] for name, model in (("model", clf), ("plain", plain))
            }
        basis = f"on the {len(test_set.labels):,} labels of {test_set.source.name}"
        return [Evaluation(basis, pd.DataFrame(columns | {"expected": test_set.labels.to_numpy()}))]

    expected = data.verified.fillna(data.given)
    predictions = pd.DataFrame(
        {
            "expected": data.decode(expected.fillna(0)),
            "model": data.decode(clf.oof_proba_.argmax(axis=1)),
            "plain": data.decode(clf.plain_oof_predictions_),
        }
    )
    basis = "out of sample, against your labels, whose own errors count against both models"
    evaluations = [Evaluation(basis, predictions[expected.notna()])]
    if data.verified.count() >= MIN_VERIFIED_FOR_EVALUATION:
        basis = f"out of sample on the {data.verified.count():,} verified labels, which are not a random sample"
        evaluations.append(Evaluation(basis, predictions[data.verified.notna()]))
    return evaluations
