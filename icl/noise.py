"""Uniform label noise as the ICL paper defines it."""

import numpy as np


def uniform_noise(labels: np.ndarray, level: float, n_classes: int, seed: int) -> np.ndarray:
    """Give a fraction `level` of the rows a label drawn from all the classes, their own included."""
    if not 0 <= level <= 1:
        raise ValueError(f"`level` must be a fraction from 0 to 1. Received: {level}")
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(labels))[: round(level * len(labels))]
    noisy = labels.copy()
    noisy[rows] = rng.integers(n_classes, size=len(rows))
    return noisy


def build_uniform_noise_matrix(level: float, n_classes: int) -> np.ndarray:
    """P(given | true) under `uniform_noise`."""
    return (1 - level) * np.eye(n_classes) + level / n_classes
