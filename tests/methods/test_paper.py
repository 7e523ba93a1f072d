"""Algorithms 1 and 2, line by line. Rows are their own numbers, and each estimator answers from a script."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from icl import ICLClassifier

pytestmark = pytest.mark.filterwarnings("ignore:The classifier predicts these labels no better")
ROWS, CLASSES = 2000, 4
X, GIVEN = np.arange(ROWS)[:, None], np.arange(ROWS) % CLASSES
X_MONITOR, Y_MONITOR = -1 - np.arange(100)[:, None], np.zeros(100, int)


def run_scripted_fit(
    accuracies=None, predict_labels=lambda fit_index, rows: (rows + 1) % CLASSES, y=GIVEN, fit=None, seed=0, **options
):
    """`accuracies` lists each training's monitoring accuracy in %, in the order of training."""
    fits = []

    class Scripted(ClassifierMixin, BaseEstimator):
        def __init__(self, random_state=None):
            self.random_state = random_state

        def fit(self, X, y, X_monitor=None, y_monitor=None):
            assert not hasattr(self, "fit_index_"), "an estimator was trained twice"
            self.fit_index_, self.rows_, self.y_, self.monitor_ = len(fits), X[:, 0], y, X_monitor
            self.classes_ = np.arange(CLASSES)
            fits.append(self)
            return self

        def predict(self, X):
            rows = X[:, 0]
            return (
                (-rows > accuracies[self.fit_index_]).astype(int)
                if rows[0] < 0
                else predict_labels(self.fit_index_, rows)
            )

    monitor = {"X_monitor": X_MONITOR, "y_monitor": Y_MONITOR} if accuracies else {}
    clf = ICLClassifier(Scripted(), method="paper", random_state=seed, **options).fit(X, y, **monitor, **(fit or {}))
    return clf, fits


def get_stage_labels(stage, fits):
    labels = np.empty(ROWS, int)
    for estimator in fits[2 * stage : 2 * stage + 2]:
        labels[estimator.rows_] = estimator.y_
    return labels


def test_one_random_partition_into_halves_serves_every_stage():
    _, fits = run_scripted_fit([50, 50, 60, 60, 70, 70, 70, 70])
    first, second = set(fits[0].rows_), set(fits[1].rows_)
    assert len(first) == len(second) == ROWS // 2 and not first & second
    assert [set(estimator.rows_) for estimator in fits] == [first, second] * 4
    assert set(run_scripted_fit(seed=1)[1][0].rows_) != first


def test_every_training_has_fresh_weights_and_the_monitoring_set():
    _, fits = run_scripted_fit([50, 50, 60, 60, 60, 60])
    assert len({estimator.random_state for estimator in fits}) == 6
    assert all(estimator.monitor_ is X_MONITOR for estimator in fits)


def test_stage_0_has_the_given_labels_and_agreement_replaces_them():
    _, fits = run_scripted_fit()
    assert (get_stage_labels(0, fits) == GIVEN).all()
    assert (get_stage_labels(1, fits) == (GIVEN + 1) % CLASSES).all()


def test_disagreement_draws_from_all_classes_whatever_was_given_or_predicted():
    _, fits = run_scripted_fit(predict_labels=lambda fit_index, rows: np.full(len(rows), fit_index % 2), max_stage=2)
    for given in range(CLASSES):
        assert np.bincount(get_stage_labels(1, fits)[given == GIVEN]) / 500 == pytest.approx([0.25] * 4, abs=0.07)
    assert (get_stage_labels(1, fits) == get_stage_labels(2, fits)).mean() < 0.3


@pytest.mark.parametrize(
    ("accuracies", "returned"),
    [
        ([50, 60, 70, 65, 69, 68], 2),  # worse: the better estimator of the stage before
        ([50, 60, 55, 70, 70, 70], 3),  # equal stops too
        ([80, 60, 70, 75], 0),  # the better of two counts, not their mean
    ],
)
def test_algorithm_1_stops_when_accuracy_does_not_rise(accuracies, returned):
    clf, fits = run_scripted_fit(accuracies)
    assert len(fits) == len(accuracies)
    assert clf.estimators_ == [fits[returned]]
    assert clf.stages_.stage[clf.stages_.used].tolist() == [returned // 2]


def test_algorithm_1_ends_at_stage_10():
    clf, fits = run_scripted_fit(list(range(50, 90)))
    assert len(fits) == 22 and clf.estimators_ == [fits[-1]]


def test_algorithm_2_retrains_once_and_returns_either_model():
    runs = [run_scripted_fit(seed=seed) for seed in range(8)]
    assert all(len(fits) == 4 and fits[0].monitor_ is None for _, fits in runs)
    assert {clf.estimators_[0].fit_index_ for clf, _ in runs} == {2, 3}


def test_the_returned_model_alone_predicts():
    clf, _ = run_scripted_fit([50, 60, 50, 50], predict_labels=lambda fit_index, rows: (rows + fit_index) % CLASSES)
    assert (clf.predict(X) == (GIVEN + 1) % CLASSES).all()


def test_trusted_labels_stay_and_unlabelled_rows_start_at_random():
    trusted = np.arange(ROWS) < 100
    _, fits = run_scripted_fit(y=np.where(np.arange(ROWS) < 1000, GIVEN, np.nan), fit={"trusted": trusted})
    assert (get_stage_labels(1, fits)[trusted] == GIVEN[trusted]).all()
    assert np.bincount(get_stage_labels(0, fits)[1000:]).min() > 200


def test_three_estimators_must_all_agree():
    _, fits = run_scripted_fit(
        predict_labels=lambda fit_index, rows: np.full(len(rows), fit_index == 2, int), n_learners=3
    )
    assert sorted(np.concatenate([estimator.rows_ for estimator in fits[:3]])) == list(range(ROWS))
    assert set(fits[3].y_) == set(range(CLASSES))
