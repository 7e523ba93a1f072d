"""Bayes' rule on a label: P(true | x, given) ∝ P(true | x) × P(given | true)."""

import numpy as np

from icl.utils.labels import NO_LABEL


def compute_posterior(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    posterior = prior * likelihood
    posterior += 1e-30
    posterior /= posterior.sum(axis=1, keepdims=True)
    return posterior


def compute_likelihood(noise_matrix: np.ndarray, given: np.ndarray) -> np.ndarray:
    """For each row and each true class, the probability of the row's label; 1 if it has none."""
    likelihood = noise_matrix.T[given].astype("float32")
    likelihood[given == NO_LABEL] = 1
    return likelihood
