"""The noise matrix and the calibration that together explain the given labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from icl.estimation import constants
from icl.estimation.calibration import Calibration, fit_calibration, iterate_chunks
from icl.estimation.noise_matrix import Predictions, estimate_noise_matrix, select_anchors
from icl.estimation.posterior import compute_likelihood
from icl.estimation.separability import NoiseFraction, estimate_noise_fraction
from icl.utils.labels import NO_LABEL, EncodedLabels
from icl.utils.threads import limit_blas_threads

MAX_FIT_CELLS, MIN_FIT_ROWS = 200_000, 2_000  # more rows change the calibration little
SIGNAL_STANDARD_ERRORS = 3.5
_MIN_LIKELIHOOD = 1e-6


@dataclass(frozen=True)
class NoiseModel:
    anchor_matrix: np.ndarray  # P(given | true), if the classifier is right on the anchors
    matrix: np.ndarray  # the same, less the part that overlap may explain
    calibration: Calibration  # to P(true | x)
    noise_free_calibration: Calibration  # to P(given | x)
    noise_fraction: NoiseFraction
    disagreement_count: int  # among the labels that are not trusted
    is_learned: np.ndarray  # for each class, whether the classifier finds it; if not, it cannot refute the label
    has_signal: bool


def fit_noise_model(proba: np.ndarray, labels: EncodedLabels, sample_weight: np.ndarray | None = None) -> NoiseModel:
    given, class_count = labels.codes, len(labels.classes)
    labelled = np.flatnonzero(given != NO_LABEL)
    weights = np.ones(len(given)) if sample_weight is None else sample_weight
    predicted = proba.argmax(axis=1)
    noisy = np.flatnonzero((given != NO_LABEL) & ~labels.trusted)
    predictions = Predictions(given[noisy], predicted[noisy], proba[noisy, predicted[noisy]], class_count)
    anchor_counts = predictions.count_pairs(select_anchors(predictions))
    anchor_matrix, identity = estimate_noise_matrix(anchor_counts), np.eye(class_count)
    rows = _sample_rows(labelled, class_count)
    if not _beats_chance(proba, given, labelled, rows):
        return NoiseModel(
            anchor_matrix,
            identity,
            Calibration(),
            Calibration(),
            NoiseFraction(),
            0,
            np.zeros(class_count, bool),
            False,
        )

    def fit_with_matrix(matrix: np.ndarray, initial: Calibration | None) -> Calibration:
        likelihood = np.maximum(compute_likelihood(matrix, given[rows]), _MIN_LIKELIHOOD)
        likelihood[labels.trusted[rows]] = 1
        return fit_calibration(proba[rows], labels.restrict_to_known(likelihood, rows), weights[rows], initial)

    # The matrix is fixed before the calibration: noise and overlap can give the same likelihood.
    noise_fraction = estimate_noise_fraction(predictions)
    matrix = identity + np.interp(noise_fraction.lower_bound, (0, 1), (constants.MIN_NOISE_SCALE, 1)) * (
        anchor_matrix - identity
    )
    with limit_blas_threads():  # threads only slow products this small
        noise_free_calibration = fit_with_matrix(identity, None)
        calibration = fit_with_matrix(matrix, noise_free_calibration)
    is_learned = _is_diagonal_max(anchor_counts) | _is_diagonal_max(predictions.count_pairs(np.ones(len(noisy))))
    disagreement_count = int(predictions.disagrees.sum())
    return NoiseModel(
        anchor_matrix, matrix, calibration, noise_free_calibration, noise_fraction, disagreement_count, is_learned, True
    )


def _sample_rows(rows: np.ndarray, class_count: int) -> np.ndarray:
    size = max(MAX_FIT_CELLS // class_count, MIN_FIT_ROWS)
    return rows if len(rows) <= size else np.sort(np.random.default_rng(0).choice(rows, size, replace=False))


def _is_diagonal_max(counts: sparse.csr_array) -> np.ndarray:
    return counts.diagonal() >= np.maximum(counts.max(axis=1).toarray(), 2)


def _beats_chance(proba: np.ndarray, given: np.ndarray, labelled: np.ndarray, sample: np.ndarray) -> bool:
    """Whether rows give their own labels significantly more probability than they would give shuffled ones."""
    is_labelled = (given != NO_LABEL).astype(float)
    mean = np.sum([is_labelled[rows] @ proba[rows] for rows in iterate_chunks(proba)], axis=0) / len(labelled)
    frequencies = np.bincount(given[labelled], minlength=proba.shape[1]) / len(labelled)
    deviations = proba[sample] - mean
    variance = np.mean(deviations**2 @ frequencies - (deviations @ frequencies) ** 2)
    gain = (proba[labelled, given[labelled]] - mean[given[labelled]]).sum()
    return bool(variance > 1e-10 and gain > SIGNAL_STANDARD_ERRORS * np.sqrt(len(labelled) * variance))
