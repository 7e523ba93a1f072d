"""Stratified folds of nearly equal size that keep each group whole.

scikit-learn's `StratifiedGroupKFold` loops over the groups in Python, and here most rows are a group of their own.
"""

import numpy as np

from icl.methods.stages import Fold
from icl.utils.labels import NO_LABEL

_LARGE_GROUP_FRACTION = 0.1  # of a fold


def create_folds(codes: np.ndarray, groups: np.ndarray, fold_count: int, seed: int) -> list[Fold]:
    is_labelled = codes != NO_LABEL
    sizes = np.bincount(groups, is_labelled)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    by_size = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    is_large = sizes[by_size] > max(1, _LARGE_GROUP_FRACTION * sizes.sum() / fold_count)

    fold_by_group, loads = np.empty(len(sizes), int), np.zeros(fold_count)
    for group in by_size[is_large]:
        fold_by_group[group] = loads.argmin()
        loads[loads.argmin()] += sizes[group]

    class_by_group = np.full(len(sizes), NO_LABEL)
    class_by_group[groups[is_labelled]] = codes[is_labelled]
    # Classes in order of appearance and not of name, so that renaming them changes nothing.
    _, first_groups, class_indices = np.unique(class_by_group, return_index=True, return_inverse=True)
    strata = np.where(class_by_group == NO_LABEL, len(sizes), first_groups[class_indices])
    small = by_size[~is_large]
    small = small[np.argsort(strata[small], kind="stable")]
    fold_by_group[small] = _interleave_folds(np.maximum(sizes.sum() / fold_count - loads, 0) + 1e-9, len(small))

    fold_by_row = fold_by_group[groups]
    return [
        Fold(np.flatnonzero(fold_by_row != fold), np.flatnonzero(fold_by_row == fold))
        for fold in np.unique(fold_by_row)
    ]


def _interleave_folds(capacities: np.ndarray, length: int) -> np.ndarray:
    """A sequence in which every stretch has each fold in proportion to its capacity."""
    arrival_times = (np.arange(length)[:, None] + 0.5) / capacities
    return np.argsort(arrival_times.ravel(), kind="stable")[:length] % len(capacities)
