"""From a classifier's output to probabilities of the true class, fitted on noisy labels alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from sklearn.utils import gen_batches

from icl.estimation import constants

MAX_MIXED_CLASSES = 50  # with more, the k×k mixing costs more than it gains
CHUNK_CELLS = 200_000
_MIN_LOGIT = -40  # smaller values would give subnormal numbers, which are slow
_LOG_POWER_BOUNDS = (-4, 3)


@dataclass(frozen=True)
class Calibration:
    """softmax(z + z @ mixing + bias), where z is power × log(proba + floor), centred."""

    power: float = 1.0
    floor: float = 1e-12
    bias: np.ndarray | None = None
    mixing: np.ndarray | None = None

    def __call__(self, proba: np.ndarray) -> np.ndarray:
        return self.apply_to_logs(compute_centred_logs(proba, self.floor))

    def apply_to_logs(self, logs: np.ndarray) -> np.ndarray:
        logits = logs * float(self.power)
        if self.mixing is not None:
            logits += logits @ self.mixing.astype(logits.dtype)
        if self.bias is not None:
            logits += self.bias.astype(logits.dtype)
        return _softmax_in_place(logits, axis=1)

    def weight_classes(self, weights: np.ndarray) -> Calibration:
        log_weights = np.log(np.maximum(weights, 1e-30))
        return replace(self, bias=log_weights if self.bias is None else self.bias + log_weights)


def compute_centred_logs(proba: np.ndarray, floor: float) -> np.ndarray:
    logs = np.log(proba + float(floor))
    logs -= logs.mean(axis=1, keepdims=True)
    return logs


def fit_calibration(
    proba: np.ndarray, likelihood: np.ndarray, weights: np.ndarray, initial: Calibration | None = None
) -> Calibration:
    """Maximise the probability of the given labels.

    `likelihood[i, c]` is the probability of row i's label if its true class is c.
    """
    class_count = proba.shape[1]
    floor = constants.PROBABILITY_FLOOR / class_count
    mixing_size = class_count**2 if class_count <= MAX_MIXED_CLASSES else 0
    # Classes first: sums over a short last axis are slow.
    logs, likelihood = (
        np.ascontiguousarray(array.T, "float32") for array in (compute_centred_logs(proba, floor), likelihood)
    )
    weights = weights.astype("float32")
    penalties = np.repeat(
        [constants.LOG_POWER_PENALTY, constants.BIAS_PENALTY, constants.MIXING_PENALTY], [1, class_count, mixing_size]
    )
    # Dividing by the square root of the approximate curvature lets L-BFGS converge in few steps.
    row_counts = weights.sum() * np.repeat([0.5, 0.5 / class_count, 2 / class_count], [1, class_count, mixing_size])
    scales = 1 / np.sqrt(penalties + row_counts)

    def unpack_parameters(values: np.ndarray) -> Calibration:
        mixing = values[1 + class_count :].reshape(class_count, -1) if mixing_size else None
        return Calibration(
            float(np.exp(np.clip(values[0], *_LOG_POWER_BOUNDS))), floor, values[1 : 1 + class_count], mixing
        )

    def compute_loss_and_gradient(scaled_values: np.ndarray) -> tuple[float, np.ndarray]:
        values = scaled_values * scales
        calibration = unpack_parameters(values)
        powered = logs * calibration.power
        mixed = powered if calibration.mixing is None else powered + calibration.mixing.T.astype("float32") @ powered
        prior = _softmax_in_place(mixed + values[1 : 1 + class_count, None].astype("float32"), axis=0)
        joint = prior * likelihood
        evidence = joint.sum(axis=0) + 1e-20
        slope = prior * weights - joint * (weights / evidence)
        mixing_gradient = (powered @ slope.T).ravel() if mixing_size else []
        gradient = np.concatenate([[np.vdot(slope, mixed)], slope.sum(axis=1), mixing_gradient])
        loss = -np.log(evidence).astype(float) @ weights + penalties @ values**2 / 2
        return loss, (gradient + penalties * values) * scales

    start = np.zeros(len(scales))
    if initial is not None and initial.bias is not None:
        start = np.r_[np.log(initial.power), initial.bias, [] if initial.mixing is None else initial.mixing.ravel()]
    options = {"maxiter": 25, "ftol": 1e-4, "gtol": 0.02}
    result = minimize(compute_loss_and_gradient, start / scales, jac=True, method="L-BFGS-B", options=options)
    return unpack_parameters(result.x * scales)


def iterate_chunks(proba: np.ndarray) -> Iterator[slice]:
    """Slices of rows that fit the processor's cache, so that no temporary array is as large as `proba`."""
    return gen_batches(len(proba), max(CHUNK_CELLS // proba.shape[1], 1))


def _softmax_in_place(logits: np.ndarray, axis: int) -> np.ndarray:
    logits -= logits.max(axis=axis, keepdims=True)
    np.exp(np.maximum(logits, _MIN_LOGIT, out=logits), out=logits)
    logits /= logits.sum(axis=axis, keepdims=True)
    return logits
