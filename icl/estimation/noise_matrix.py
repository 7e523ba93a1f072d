"""The noise matrix P(given | true), counted on the rows that the classifier is most confident of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import gammaln

from icl.estimation import constants


@dataclass(frozen=True)
class Predictions:
    """For each labelled row: the given class, the most probable class, and the probability of that one."""

    given: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray
    class_count: int

    @cached_property
    def disagrees(self) -> np.ndarray:
        return self.given != self.predicted

    def select_most_confident(self, fraction: float) -> np.ndarray:
        """Row weights that select `fraction` of each predicted class. Tied rows share their weight equally."""
        rank_starts, rank_widths = self._rank_intervals
        return np.clip((fraction - rank_starts) / rank_widths, 0, 1)

    def count_pairs(self, weights: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((weights, (self.predicted, self.given)), shape=(self.class_count, self.class_count))

    @cached_property
    def _rank_intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """The part of [0, 1] that each row and its ties take up, by falling confidence within the predicted class."""
        keys = 2.0 * self.predicted - self.confidence.astype(float).round(6)
        _, tie_indices, tie_sizes = np.unique(keys, return_inverse=True, return_counts=True)
        class_sizes = np.bincount(self.predicted)
        ranks = (tie_sizes.cumsum() - tie_sizes)[tie_indices] - (class_sizes.cumsum() - class_sizes)[self.predicted]
        return ranks / class_sizes[self.predicted], tie_sizes[tie_indices] / class_sizes[self.predicted]


def select_anchors(predictions: Predictions) -> np.ndarray:
    """More rows give a steadier count, and fewer a purer one: take the lowest upper bound on the disagreement."""

    def compute_upper_bound(weights: np.ndarray) -> float:
        rate = (weights @ predictions.disagrees + 1) / (weights.sum() + 2)
        return rate + np.sqrt(rate * (1 - rate) / (weights.sum() + 2))

    return min(map(predictions.select_most_confident, constants.ANCHOR_FRACTIONS), key=compute_upper_bound)


def estimate_noise_matrix(counts: sparse.csr_array) -> np.ndarray:
    """Shrink the counts toward uniform noise, as far as a Dirichlet-multinomial fit finds them to be uniform."""
    cells, totals, class_count = counts.tocoo(), counts.sum(axis=1), counts.shape[0]
    noise_rate = (totals.sum() - counts.trace() + 0.5) / (totals.sum() + 1) if totals.any() else 1e-6
    uniform = np.where(cells.row == cells.col, 1 - noise_rate, noise_rate / (class_count - 1))

    def compute_loss(log_weight: float) -> float:
        weight = np.exp(log_weight)
        by_cell = gammaln(cells.data + weight * uniform) - gammaln(weight * uniform)
        return (gammaln(weight + totals) - gammaln(weight)).sum() - by_cell.sum()

    weight = np.exp(minimize_scalar(compute_loss, bounds=(0, 9), method="bounded", options={"xatol": 0.05}).x)
    matrix = np.full((class_count, class_count), weight * noise_rate / (class_count - 1))
    np.fill_diagonal(matrix, weight * (1 - noise_rate))
    matrix[cells.row, cells.col] += cells.data
    matrix /= matrix.sum(axis=1, keepdims=True)
    return matrix
