"""The fitted estimators that predict together, for `ICLClassifier` and for a saved model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from icl.estimation.calibration import Calibration
from icl.training.task import predict_class_proba


@dataclass(frozen=True)
class Ensemble:
    estimators: list[Any]
    weights: list[float]
    classes: np.ndarray  # the values that the estimators predict
    calibration: Calibration | None = None

    def predict_proba(self, X: Any) -> np.ndarray:
        proba = np.asarray(
            sum(
                weight * predict_class_proba(estimator, X, self.classes, "float64")
                for estimator, weight in zip(self.estimators, self.weights, strict=True)
            )
        )
        return proba if self.calibration is None else self.calibration(proba)
