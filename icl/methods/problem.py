"""What a method is given, and what it returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from icl.ensemble import Ensemble
from icl.estimation.label_issues import ClassOverlap, LabelIssueEstimate
from icl.methods.stages import Partition, Relabel, Stage, iterate_stages
from icl.methods.weights import Weights
from icl.training.task import Train
from icl.utils.labels import NO_LABEL, EncodedLabels


@dataclass(frozen=True)
class Problem:
    estimators: Sequence[Any]
    X: Any
    labels: EncodedLabels
    groups: np.ndarray
    weights: Weights
    class_overlap: ClassOverlap
    fold_count: int
    max_stage: int | None
    monitor: tuple[Any, np.ndarray] | None
    seed: int
    train: Train

    def iterate_stages(self, initial_labels: np.ndarray, partition: Partition, relabel: Relabel) -> Iterator[Stage]:
        return iterate_stages(
            self.estimators,
            self.X,
            initial_labels,
            self.labels.classes,
            partition=partition,
            relabel=relabel,
            train=self.train,
            seed=self.seed,
            monitor=self.monitor,
        )

    def summarize_stage(self, stage: Stage, oof_proba: np.ndarray) -> dict[str, Any]:
        """The stage's row of `ICLClassifier.stages_`."""
        given = self.labels.codes
        row = {
            "stage": stage.number,
            "relabelled": int(((stage.labels != given) & (stage.labels != NO_LABEL)).sum()),
            "left_out": int((stage.labels == NO_LABEL).sum()),
            "agreement": (oof_proba.argmax(axis=1) == given)[given != NO_LABEL].mean(),
        }
        return row | ({"monitor_accuracy": max(stage.monitor_accuracies)} if stage.monitor_accuracies else {})


@dataclass(frozen=True)
class Solution:
    ensemble: Ensemble
    estimate: LabelIssueEstimate
    oof_proba: np.ndarray
    plain_predictions: np.ndarray  # the out-of-fold classes of stage 0
    stage_summaries: list[dict[str, Any]]
