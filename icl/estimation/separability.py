"""How far the features determine the class: 0 if the classes overlap, and 1 if a disagreement means a wrong label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax, xlogy

from icl.estimation import constants
from icl.estimation.noise_matrix import Predictions

_GRID = np.linspace(0, 1, 101)
_SIMULATED_CELLS, _MIN_SIMULATED_ROWS, _MAX_DISTANCE = 20_000, 500, 10


@dataclass(frozen=True)
class NoiseFraction:
    """The fraction of the disagreements between label and prediction that class overlap does not explain."""

    estimate: float = 0
    lower_bound: float = 0


def estimate_noise_fraction(predictions: Predictions) -> NoiseFraction:
    """Overlap leaves few disagreements among the most confident rows, and wrong labels leave as many as elsewhere."""
    if not predictions.disagrees.any():
        return NoiseFraction()
    weights = _weight_by_confidence(predictions)
    overall_rate = float(predictions.disagrees.mean())
    confident_rate = min(weights @ predictions.disagrees / weights.sum(), 1)
    margin = (
        constants.FLOOR_STANDARD_ERRORS
        * np.sqrt(confident_rate * (1 - confident_rate) * (weights @ weights))
        / weights.sum()
    )
    overlap_rate = simulate_confident_error(overall_rate, np.sort(np.bincount(predictions.given)))
    excess = np.array([confident_rate, confident_rate - margin]) - overlap_rate
    return NoiseFraction(*np.clip(excess / max(overall_rate - overlap_rate, 1e-9), 0, 1).tolist())


def _weight_by_confidence(predictions: Predictions) -> np.ndarray:
    """Several nested selections vary less between seeds than one does."""
    return np.mean([predictions.select_most_confident(fraction) for fraction in constants.CONFIDENT_FRACTIONS], axis=0)


def simulate_confident_error(error_rate: float, class_sizes: np.ndarray) -> float:
    """The error on the most confident rows of equidistant Gaussian classes whose Bayes error is `error_rate`."""
    priors, rng = class_sizes[class_sizes > 0] / class_sizes.sum(), np.random.default_rng(0)
    row_count = max(_SIMULATED_CELLS // len(priors), _MIN_SIMULATED_ROWS)
    classes = np.searchsorted(priors.cumsum(), (np.arange(row_count) + 0.5) / row_count)
    offsets, centres = rng.standard_normal((row_count, len(priors))), classes[:, None] == np.arange(len(priors))

    def compute_proba(distance: float) -> np.ndarray:
        return softmax(distance * (offsets + distance * centres) + np.log(priors), axis=1)

    def compute_excess_error(distance: float) -> float:
        return 1 - compute_proba(distance).max(axis=1).mean() - error_rate

    if compute_excess_error(0) <= 0:  # no better than predicting the largest class
        return error_rate
    if compute_excess_error(_MAX_DISTANCE) >= 0:
        return 0
    proba = compute_proba(brentq(compute_excess_error, 0, _MAX_DISTANCE, xtol=0.005))
    simulated = Predictions(classes, proba.argmax(axis=1), proba.max(axis=1), len(priors))
    weights = _weight_by_confidence(simulated)
    return float(np.average(1 - simulated.confidence, weights=weights))


def interpolate_log_odds(with_overlap: np.ndarray, without_overlap: np.ndarray, separability: Any) -> np.ndarray:
    """A mean of the probabilities would flag all disagreements at once as `separability` passes 0.5."""
    bounds = constants.MIN_P_WRONG, 1 - constants.MIN_P_WRONG
    start, end = logit(with_overlap.clip(*bounds)), logit(without_overlap.clip(*bounds))
    return expit(start + separability * (end - start))


def update_separability(
    separability: float, p_wrong_with_overlap: np.ndarray, p_wrong_without_overlap: np.ndarray, is_wrong: np.ndarray
) -> tuple[float, tuple[float, float]]:
    """The most probable value after verified labels, and the 95% interval that those alone give.

    That the rows were selected by their scores does not bias their likelihood.
    """
    if not len(is_wrong):
        return separability, (0, 1)
    p_wrong = interpolate_log_odds(p_wrong_with_overlap, p_wrong_without_overlap, _GRID[:, None])
    # The floor keeps one mistaken verdict from deciding.
    log_likelihood = np.log(np.where(is_wrong, p_wrong, 1 - p_wrong).clip(constants.VERDICT_ERROR_RATE)).sum(axis=1)
    log_prior = constants.PRIOR_VERDICT_COUNT * (xlogy(separability, _GRID) + xlogy(1 - separability, 1 - _GRID))
    cumulative = np.exp(log_likelihood - log_likelihood.max()).cumsum()
    low, high = _GRID[np.searchsorted(cumulative, np.array([0.025, 0.975]) * cumulative[-1])]
    return float(np.clip(_GRID[np.argmax(log_likelihood + log_prior)], low, high)), (low, high)
