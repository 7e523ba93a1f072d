"""Algorithms 1 and 2 of Yuan et al.: the partition, the label rule and the stop rule.

`iterate_stages` is their loop. Line numbers are Algorithm 1's.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from icl.ensemble import Ensemble
from icl.estimation.label_issues import estimate_label_issues
from icl.methods.problem import Problem, Solution
from icl.methods.stages import Fold, Partition, Stage
from icl.utils.labels import NO_LABEL
from icl.utils.seeds import derive_seed

MAX_STAGE_WITH_MONITORING, MAX_STAGE_WITHOUT_MONITORING = 10, 1


def partition_once(groups: np.ndarray, fold_count: int, seed: int) -> Partition:
    """Line 3: one random partition serves every stage. Rows of one group stay together."""
    fold_by_row = np.random.default_rng(derive_seed(seed)).permutation(groups.max() + 1)[groups] % fold_count
    folds = [Fold(np.flatnonzero(fold_by_row == index)) for index in range(fold_count)]
    return lambda stage_number: folds


def compare_predictions(stage: Stage) -> tuple[np.ndarray, np.ndarray]:
    """Lines 19-22: the first estimator's label for each row, and whether all the estimators predict it."""
    predicted = np.array([result.proba["fold"].argmax(axis=1) for result in stage.results])
    return predicted[0], (predicted == predicted[0]).all(axis=0)


def randomize_disagreements(stage: Stage, rng: np.random.Generator) -> np.ndarray:
    """Lines 21-27: the label that the estimators agree on, or else a random one."""
    predicted, agreed = compare_predictions(stage)
    class_count = stage.results[0].proba["fold"].shape[1]
    return np.where(agreed, predicted, rng.integers(class_count, size=len(predicted)))


@dataclass(frozen=True)
class Selection:
    stages: list[Stage]  # all that ran
    stage: Stage
    fold_index: int


def select_model(stages: Iterable[Stage], seed: int, max_stage: int | None = None) -> Selection:
    """Consume stages until the algorithm stops, and identify the model that it returns."""
    stages = iter(stages)
    completed = [next(stages)]
    if not completed[0].monitor_accuracies:  # Algorithm 2: a fixed number of stages, then either model
        completed += islice(stages, MAX_STAGE_WITHOUT_MONITORING if max_stage is None else max_stage)
        return Selection(completed, completed[-1], derive_seed(seed) % len(completed[-1].results))
    best = completed[0]
    for stage in islice(stages, MAX_STAGE_WITH_MONITORING if max_stage is None else max_stage):  # line 28
        completed.append(stage)
        if max(stage.monitor_accuracies) <= max(best.monitor_accuracies):  # lines 12-13
            break
        best = stage  # lines 16-18
    return Selection(completed, best, int(np.argmax(best.monitor_accuracies)))  # lines 14 and 29


def fit_paper(problem: Problem) -> Solution:
    labels = problem.labels
    random_labels = np.random.default_rng(problem.seed).integers(len(labels.classes), size=len(labels.codes))
    merged_labels = labels.merge_known()
    initial_labels = np.where(merged_labels == NO_LABEL, random_labels, merged_labels)  # as section 2 suggests

    def relabel(stage: Stage, rng: np.random.Generator) -> np.ndarray:
        return np.where(labels.known_classes == NO_LABEL, randomize_disagreements(stage, rng), labels.known_classes)

    partition = partition_once(problem.groups, problem.fold_count, problem.seed)
    stages = problem.iterate_stages(initial_labels, partition, relabel)
    selection = select_model(stages, problem.seed, problem.max_stage)
    summaries = [
        problem.summarize_stage(stage, _compute_oof_proba(stage)) | {"used": stage is selection.stage}
        for stage in selection.stages
    ]
    ensemble = Ensemble([selection.stage.results[selection.fold_index].estimator], [1.0], labels.classes)
    oof_proba = _compute_oof_proba(selection.stage)
    estimate = estimate_label_issues(oof_proba, labels, problem.class_overlap, problem.weights.within_class)
    return Solution(ensemble, estimate, oof_proba, _compute_oof_proba(selection.stages[0]).argmax(axis=1), summaries)


def _compute_oof_proba(stage: Stage) -> np.ndarray:
    """Each row's mean probabilities under the estimators that did not train on it."""
    total = np.zeros_like(stage.results[0].proba["fold"])
    for fold, result in zip(stage.folds, stage.results, strict=True):
        is_held_out = np.ones((len(total), 1), bool)
        is_held_out[fold.train_indices] = False
        np.add(total, result.proba["fold"], out=total, where=is_held_out)
    return total / (len(stage.folds) - 1)
