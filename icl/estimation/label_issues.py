"""`p_wrong` for each label, between its values with and without class overlap. See docs/method.md."""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from icl.estimation import constants
from icl.estimation.calibration import compute_centred_logs, iterate_chunks
from icl.estimation.noise_model import NoiseModel, fit_noise_model
from icl.estimation.posterior import compute_likelihood, compute_posterior
from icl.estimation.separability import interpolate_log_odds, update_separability
from icl.utils.errors import InputError
from icl.utils.labels import NO_LABEL, EncodedLabels

FLAG_THRESHOLD = 0.5
NO_SIGNAL = (
    "The classifier predicts these labels no better than chance, so none is flagged. "
    "The labels carry no signal that it can find in the features, or there are too few rows."
)

type ClassOverlap = str | bool | float


@dataclass(frozen=True)
class RowScores:
    """Under the noise model alone, before trusted and verified labels are taken into account."""

    p_wrong_with_overlap: np.ndarray
    p_wrong_without_overlap: np.ndarray
    alternative_class: np.ndarray  # the most probable class but the given one
    p_alternative_with_overlap: np.ndarray
    p_alternative_without_overlap: np.ndarray


@dataclass(frozen=True)
class LabelIssueEstimate:
    p_wrong: np.ndarray  # NaN for a row with no label
    suggested: np.ndarray
    noise_rate_range: tuple[float, float]
    noise_model: NoiseModel

    @property
    def flagged(self) -> np.ndarray:
        return self.p_wrong > FLAG_THRESHOLD


def check_class_overlap(class_overlap: ClassOverlap) -> None:
    if class_overlap != "auto" and not (isinstance(class_overlap, Real | np.bool) and 0 <= class_overlap <= 1):
        raise InputError(f'`class_overlap` must be "auto", True, False or from 0 to 1. Received: {class_overlap!r}')


def estimate_label_issues(
    proba: np.ndarray, labels: EncodedLabels, class_overlap: ClassOverlap, sample_weight: np.ndarray | None = None
) -> LabelIssueEstimate:
    """`proba` must be out of sample: no row was seen by the model that scored it."""
    model = fit_noise_model(proba, labels, sample_weight)
    scores = score_rows(proba, labels.codes, model)
    is_labelled, is_known = labels.codes != NO_LABEL, labels.known_classes != NO_LABEL
    is_wrong = labels.known_classes != labels.codes
    rows = is_labelled & is_known & ~labels.trusted
    if isinstance(class_overlap, bool | np.bool):
        separability, interval = float(not class_overlap), (float(not class_overlap),) * 2
    else:
        prior = float(np.interp(model.noise_fraction.estimate, constants.NOISE_FRACTIONS, constants.SEPARABILITIES))
        if not isinstance(class_overlap, str):  # without any sign of noise, the disagreements are the model's errors
            cap_weight = np.interp(model.noise_fraction.estimate, constants.CAP_NOISE_FRACTIONS, (0, 1))
            prior = max(prior, float(cap_weight * (1 - class_overlap)))
        verified_scores = scores.p_wrong_with_overlap[rows], scores.p_wrong_without_overlap[rows]
        separability, interval = update_separability(prior, *verified_scores, is_wrong[rows])

    def compute_p_wrong(separability: float) -> np.ndarray:
        p_wrong = interpolate_log_odds(scores.p_wrong_with_overlap, scores.p_wrong_without_overlap, separability)
        p_wrong = np.where(model.is_learned[labels.codes], p_wrong, np.minimum(p_wrong, FLAG_THRESHOLD))
        return np.where(is_labelled, np.where(is_known, is_wrong, p_wrong), np.nan)

    p_wrong = compute_p_wrong(separability)
    suggested = np.where((p_wrong > FLAG_THRESHOLD) | ~is_labelled, scores.alternative_class, labels.codes)
    low, high = sorted(float(np.nanmean(compute_p_wrong(value))) for value in interval)
    if interval[0] == 0:  # nothing rules overlap out, so only the noise that it cannot explain is certain
        certain_count = max(model.noise_fraction.lower_bound * model.disagreement_count, is_wrong[rows].sum())
        low = min(low, float(certain_count / is_labelled.sum()))
    return LabelIssueEstimate(p_wrong, np.where(is_known, labels.known_classes, suggested), (low, high), model)


def score_rows(proba: np.ndarray, given: np.ndarray, model: NoiseModel) -> RowScores:
    scores = RowScores(*(np.empty(len(given), dtype) for dtype in (float, float, int, float, float)))
    noise_free, power = model.noise_free_calibration, constants.SHARPENING_POWER
    sharpened = replace(
        noise_free, power=power * noise_free.power, bias=None if noise_free.bias is None else power * noise_free.bias
    )
    matrix = np.asfortranarray(model.matrix, "float32")
    for rows in iterate_chunks(proba):
        logs = compute_centred_logs(proba[rows].astype("float32"), model.calibration.floor)
        own = np.arange(len(logs)), given[rows]
        posterior = compute_posterior(model.calibration.apply_to_logs(logs), compute_likelihood(matrix, given[rows]))
        scores.p_wrong_with_overlap[rows] = 1 - posterior[own]
        sharp_prior = sharpened.apply_to_logs(logs)
        scores.p_wrong_without_overlap[rows] = 1 - sharp_prior[own]
        posterior[own] = np.where(given[rows] == NO_LABEL, posterior[own], -1)
        alternative = own[0], posterior.argmax(axis=1)
        scores.alternative_class[rows] = alternative[1]
        scores.p_alternative_with_overlap[rows] = posterior[alternative]
        scores.p_alternative_without_overlap[rows] = sharp_prior[alternative]
    return scores
