import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from icl import score_labels


@pytest.fixture
def scored(blobs):
    X, y, y_true = blobs
    return y, cross_val_predict(LogisticRegression(), X, y, method="predict_proba"), y_true


def test_finds_wrong_labels_on_the_index_of_y(scored):
    y, proba, y_true = scored
    labels = score_labels(pd.Series(y, index=range(600, 0, -1)), proba)
    assert labels.index[0] == 600 and f1_score(y != y_true, labels.flagged) > 0.97


def test_columns_follow_the_class_list_or_their_names(scored):
    y, proba, y_true = scored
    names, wide = np.array(["z", "m", "a", "unseen"]), np.c_[proba, np.zeros(600)]
    for labels in (score_labels(names[y], wide, names), score_labels(names[y], pd.DataFrame(wide, columns=names))):
        assert (labels.suggested == names[y_true]).mean() > 0.98
    with pytest.raises(ValueError, match="Pass `classes`"):
        score_labels(y, wide)


@pytest.mark.parametrize("corrupt", [np.log, lambda p: 2 * p, lambda p: p * np.nan, lambda p: p[1:], lambda p: p[:, 0]])
def test_what_is_not_a_probability_is_refused(scored, corrupt):
    with pytest.raises(ValueError, match="`proba`"):
        score_labels(scored[0], corrupt(scored[1]))


def test_many_classes_need_less_memory_than_the_probabilities():
    rng = np.random.default_rng(0)
    y_true = rng.integers(500, size=40_000)
    proba = np.full((40_000, 500), 0.001, "float32")
    proba[np.arange(40_000), y_true] += 0.5
    y = np.where(rng.random(40_000) < 0.1, rng.integers(500, size=40_000), y_true)
    tracemalloc.start()
    labels = score_labels(y, proba)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < proba.nbytes and f1_score(y != y_true, labels.flagged) > 0.99


def test_the_order_of_tied_rows_changes_nothing(blobs):
    X, y, _ = blobs
    proba = cross_val_predict(KNeighborsClassifier(3), X, y, method="predict_proba")
    order = np.random.default_rng(0).permutation(len(y))
    expected = score_labels(y, proba).p_wrong.to_numpy()[order]
    assert score_labels(y[order], proba[order]).p_wrong.to_numpy() == pytest.approx(expected, abs=1e-3)
