"""The labels that the next models train on."""

import numpy as np

from icl.estimation import constants
from icl.estimation.label_issues import score_rows
from icl.estimation.noise_model import NoiseModel
from icl.estimation.separability import interpolate_log_odds
from icl.utils.labels import NO_LABEL, EncodedLabels


def correct_labels(proba: np.ndarray, labels: EncodedLabels, model: NoiseModel, rng: np.random.Generator) -> np.ndarray:
    """Keep each label at random, by its probability. Replace the others where one class is clear, or exclude them."""
    given, scores = labels.codes, score_rows(proba, labels.codes, model)
    keep_probability = np.where(model.is_learned[given], (1 - scores.p_wrong_with_overlap) ** constants.KEEP_POWER, 1)
    is_kept = (rng.random(len(given)) < keep_probability) & (given != NO_LABEL)
    p_alternative = interpolate_log_odds(
        scores.p_alternative_with_overlap, scores.p_alternative_without_overlap, model.noise_fraction.lower_bound
    )
    is_clear = (p_alternative > constants.MIN_RELABEL_PROBABILITY) & model.has_signal
    corrected = np.where(is_kept, given, np.where(is_clear, scores.alternative_class, NO_LABEL))
    return np.where(labels.known_classes == NO_LABEL, corrected, labels.known_classes)
