import numpy as np
import pytest

from icl.methods.folds import create_folds
from icl.utils.labels import NO_LABEL


@pytest.mark.parametrize("seed", range(10))
def test_folds_partition_the_rows_and_keep_groups_whole(seed):
    rng = np.random.default_rng(seed)
    groups = np.unique(rng.zipf(1.5, 500).clip(max=200), return_inverse=True)[1]
    codes = rng.integers(NO_LABEL, 4, size=500)
    folds = create_folds(codes, groups, 3, seed)
    assert sorted(np.concatenate([fold.predict_indices for fold in folds])) == list(range(500))
    for fold in folds:
        assert not set(groups[fold.train_indices]) & set(groups[fold.predict_indices])
        assert (codes[fold.train_indices] != NO_LABEL).any()


def test_folds_are_balanced_by_rows_when_one_group_is_large():
    groups = np.r_[np.zeros(300, int), np.arange(1, 601)]
    assert [len(fold.predict_indices) for fold in create_folds(np.arange(900) % 2, groups, 3, 0)] == [300] * 3


@pytest.mark.parametrize("seed", range(5))
def test_a_class_of_three_reaches_every_fold(seed):
    codes = np.random.default_rng(seed).permutation(np.r_[np.zeros(100, int), np.arange(1, 21).repeat(3)])
    assert all(len(set(codes[fold.predict_indices])) == 21 for fold in create_folds(codes, np.arange(160), 3, seed))
