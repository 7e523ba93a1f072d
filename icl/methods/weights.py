"""The user's class and sample weights, separated so that the calibration does not undo them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from icl.utils.labels import NO_LABEL, EncodedLabels


@dataclass(frozen=True)
class Weights:
    by_class: np.ndarray  # multiplies the calibrated probabilities
    within_class: np.ndarray | None  # for each row; the mean in each class is 1


def separate_weights(estimators: Sequence[Any], labels: EncodedLabels, sample_weight: np.ndarray | None) -> Weights:
    is_labelled = labels.codes != NO_LABEL
    codes, class_count = labels.codes[is_labelled], len(labels.classes)
    counts = np.maximum(np.bincount(codes, minlength=class_count), 1)
    totals = counts if sample_weight is None else np.bincount(codes, sample_weight[is_labelled], class_count)
    mean_weights = np.where(np.isin(np.arange(class_count), codes), totals / counts, totals.sum() / counts.sum())
    class_weights = np.mean(
        [_read_class_weights(estimator, labels.classes, totals) for estimator in estimators], axis=0
    )
    within_class = None if sample_weight is None else sample_weight / np.maximum(mean_weights, 1e-30)[labels.codes]
    return Weights(class_weights * mean_weights, within_class)


def _read_class_weights(estimator: Any, classes: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """From the parameters of scikit-learn, LightGBM and XGBoost, at any depth of a pipeline."""
    for name, value in estimator.get_params().items():
        name = name.rpartition("__")[2]
        if name == "class_weight" and isinstance(value, str):  # "balanced" or "balanced_subsample"
            return totals.mean() / np.where(totals > 0, totals, totals.mean())
        if name == "class_weight" and isinstance(value, dict):
            return np.array([value.get(label, 1) for label in classes.tolist()], float)
        if name == "scale_pos_weight" and value and len(classes) == 2:
            return np.array([1, value], float)
    return np.ones(len(classes))
