"""The default method: predict each row out of fold, correct the labels, and repeat. See docs/method.md."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from icl.ensemble import Ensemble
from icl.estimation import constants
from icl.estimation.correction import correct_labels
from icl.estimation.label_issues import estimate_label_issues
from icl.estimation.noise_model import fit_noise_model
from icl.methods.folds import create_folds
from icl.methods.problem import Problem, Solution
from icl.methods.stages import Fold, Stage
from icl.training.task import IndexedSubset, TrainingTask
from icl.utils.labels import NO_LABEL
from icl.utils.seeds import derive_seed

DEFAULT_MAX_STAGE = 2


class StageEnsemble:
    """The estimators of the stages so far, and the weighted mean of their out-of-fold probabilities."""

    def __init__(self, row_count: int, class_count: int) -> None:
        self.oof_proba = np.zeros((row_count, class_count), "float32")
        self.estimators: list[Any] = []
        self.weights: list[float] = []

    def add_stage(self, stage: Stage, oof_proba: np.ndarray) -> None:
        weight = constants.STAGE_WEIGHT_GROWTH**stage.number
        self.estimators += [result.estimator for result in stage.results]
        self.weights += [weight / len(stage.results)] * len(stage.results)
        self.oof_proba += (oof_proba - self.oof_proba) * np.float32(weight / sum(self.weights))


def fit_default(problem: Problem) -> Solution:
    labels, max_stage = problem.labels, DEFAULT_MAX_STAGE if problem.max_stage is None else problem.max_stage
    initial_labels, row_weights = labels.merge_known(), problem.weights.within_class
    stage_ensemble = StageEnsemble(len(labels.codes), len(labels.classes))

    def partition(stage_number: int) -> list[Fold]:
        seed = derive_seed(problem.seed, stage_number, problem.fold_count)
        return create_folds(initial_labels, problem.groups, problem.fold_count, seed)

    def relabel(stage: Stage, rng: np.random.Generator) -> np.ndarray:
        model = fit_noise_model(stage_ensemble.oof_proba, labels, row_weights)
        return correct_labels(stage_ensemble.oof_proba, labels, model, rng)

    summaries = []
    for stage in islice(problem.iterate_stages(initial_labels, partition, relabel), max_stage + 1):
        oof_proba = _collect_oof_proba(stage, len(labels.classes))
        if stage.number == 0:
            plain_predictions = oof_proba.argmax(axis=1)
        stage_ensemble.add_stage(stage, oof_proba)
        summaries.append(problem.summarize_stage(stage, oof_proba) | {"used": True})

    estimate = estimate_label_issues(stage_ensemble.oof_proba, labels, problem.class_overlap, row_weights)
    model = estimate.noise_model
    final_labels = correct_labels(stage_ensemble.oof_proba, labels, model, np.random.default_rng(problem.seed))
    final_estimators = _train_on_all_rows(problem, final_labels, len(summaries))
    ensemble = Ensemble(final_estimators, [1 / len(final_estimators)] * len(final_estimators), labels.classes)
    if model.has_signal:
        stage_scale = (1 - constants.FINAL_MODEL_WEIGHT) / sum(stage_ensemble.weights)
        ensemble = replace(
            ensemble,
            estimators=ensemble.estimators + stage_ensemble.estimators,
            weights=[constants.FINAL_MODEL_WEIGHT * weight for weight in ensemble.weights]
            + [stage_scale * weight for weight in stage_ensemble.weights],
            calibration=model.calibration.weight_classes(problem.weights.by_class),
        )
    return Solution(ensemble, estimate, stage_ensemble.oof_proba, plain_predictions, summaries)


def _collect_oof_proba(stage: Stage, class_count: int) -> np.ndarray:
    proba = np.empty((len(stage.labels), class_count), "float32")
    for fold, result in zip(stage.folds, stage.results, strict=True):
        proba[fold.predict_indices] = result.proba.pop("fold")  # so that only one copy is kept
    return proba


def _train_on_all_rows(problem: Problem, codes: np.ndarray, stage_number: int) -> list[Any]:
    rows, seed = np.flatnonzero(codes != NO_LABEL), derive_seed(problem.seed, stage_number, 0)
    arguments = (IndexedSubset(problem.X, rows), codes[rows], problem.labels.classes, seed)
    tasks = [
        TrainingTask(estimator, *arguments, monitor=problem.monitor, stage=stage_number)
        for estimator in problem.estimators
    ]
    return [result.estimator for result in problem.train(tasks)]
