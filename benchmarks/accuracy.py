"""The default method beside cleanlab and plain training, with the same estimators.

Finished settings are cached, so a stopped run resumes. docs/benchmarks.md says where to get the data.
"""

import argparse
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import common
import joblib
import numpy as np
import pandas as pd
import suites
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from icl import ICLClassifier
from icl.reproduce.runner.code_digest import compute_code_digest
from icl.reproduce.runner.markdown import format_number, format_table
from icl.reproduce.runner.results import ResultDirectory
from icl.training.task import clone_with_seed, predict_class_proba
from icl.utils.files import get_cache_directory

DESIGN_SUITES = ("tables", "text", "MNIST", "CIFAR-10N")
SUITES = (*DESIGN_SUITES, "held-out tables", "held-out text")
METHODS = ("plain", "averaged", "cleanlab", "icl")
MAX_HARMLESS_LOSS = 3  # points of error above plain training
memory = joblib.Memory(get_cache_directory() / "benchmarks", verbose=0)


@memory.cache
def run_method(
    method: str, estimator: Any, data: suites.Dataset, y: np.ndarray, seed: int, code: str
) -> dict[str, Any]:
    """`code` only keys the cache. The flags of plain training are the rows whose five-fold prediction differs."""
    from cleanlab.classification import CleanLearning

    warnings.simplefilter("ignore")
    estimator, is_wrong = clone_with_seed(estimator, seed), y != data.y
    if method in ("plain", "cleanlab"):
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        proba = cross_val_predict(estimator, data.X, y, cv=folds, method="predict_proba")
        flagged, p_wrong = proba.argmax(axis=1) != y, 1 - proba[np.arange(len(y)), y]
        if method == "cleanlab":
            cleaner = CleanLearning(estimator, seed=seed, find_label_issues_kwargs={"n_jobs": 1})
            model, flagged = cleaner.fit(data.X, y, pred_probs=proba).clf, cleaner.label_issues_mask
        else:
            model = estimator.fit(data.X, y)
    else:  # with every label trusted, only the averaging and the calibration remain
        model = ICLClassifier(estimator, class_overlap=data.class_overlap, random_state=seed)
        model.fit(data.X, y, trusted=np.full(len(y), method == "averaged"))
        flagged, p_wrong = model.labels_.flagged.to_numpy(), model.labels_.p_wrong.to_numpy()
    test_proba = predict_class_proba(model, data.X_test, np.arange(data.y.max() + 1))
    scores = {
        "error": 100 * np.mean(test_proba.argmax(axis=1) != data.y_test),
        "brier": 100 * ((test_proba - np.eye(test_proba.shape[1])[data.y_test]) ** 2).sum(axis=1).mean(),
    }
    return scores if method == "averaged" else scores | common.score_detection(is_wrong, flagged, p_wrong)


def compare_methods(
    key: dict[str, Any], estimator: Any, data: suites.Dataset, noises: tuple[str, ...], code: str
) -> list:
    seed, rows = key["seed"], []
    clean = run_method("plain", estimator, data, data.y, seed, "")
    for noise in noises:
        y = suites.corrupt_labels(data, noise, seed)
        for method in METHODS:
            scores = run_method(method, estimator, data, y, seed, code if method in ("averaged", "icl") else "")
            excess = {f"excess_{name}": scores[name] - clean[name] for name in ("error", "brier")}
            rows.append(key | {"noise": noise, "method": method} | excess | scores)
    return rows


def measure(options: argparse.Namespace) -> pd.DataFrame:
    code = compute_code_digest(ICLClassifier)
    jobs = (
        joblib.delayed(compare_methods)(
            {"suite": suite, "data": name, "estimator": estimator_name, "seed": seed}, estimator, data, noises, code
        )
        for suite, seed in product(options.suites, range(options.seeds))
        for name, data, estimators, noises in suites.iterate_cases(suite, options.data, seed)
        for estimator_name, estimator in estimators.items()
    )
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        return pd.DataFrame([row for rows in joblib.Parallel(2, verbose=5)(jobs) for row in rows]).round(3)


def format_report(results: ResultDirectory, suite: str | None = None) -> str:
    runs = results.read_table("accuracy")
    runs = runs[runs.suite == suite] if suite else runs
    plain_error = runs.error.where(runs.method == "plain").groupby([runs[name] for name in runs.columns[:5]])
    runs["harmed"] = 100 * (runs.error - plain_error.transform("max") > MAX_HARMLESS_LOSS)
    noisy, clean = runs[runs.noise != "none"], runs[runs.noise == "none"]
    figures = {
        "Excess error, noisy labels": (noisy, "excess_error", ".2f"),
        "Excess Brier score ×100, noisy labels": (noisy, "excess_brier", ".1f"),
        "F1 of the flags": (noisy, "f1", ".3f"),
        "Average precision": (noisy, "average_precision", ".3f"),
        "Calibration error of the score": (noisy, "calibration_error", ".3f"),
        "Excess error, clean labels": (clean, "excess_error", ".2f"),
        "Excess Brier score ×100, clean labels": (clean, "excess_brier", ".1f"),
        "Clean rows flagged, %": (clean, "flagged", ".1f"),
        f"Settings over {MAX_HARMLESS_LOSS} points worse than plain, %": (runs, "harmed", ".1f"),
    }
    tables = []
    for name in runs.suite.unique():
        rows = [
            {name: title} | {method: format_number(means[method], spec) for method in METHODS}
            for title, (subset, column, spec) in figures.items()
            if len(means := subset[subset.suite == name].groupby("method")[column].mean())
        ]
        tables.append(format_table(pd.DataFrame(rows)))
    return "\n\n".join(tables)


if __name__ == "__main__":
    parser = common.create_parser(__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the directory with the data sets")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=DESIGN_SUITES)
    parser.add_argument("--seeds", type=int, default=1)
    common.run_benchmark("accuracy", parser, measure, format_report, merge_key="suite")
