import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from icl import ICLClassifier
from icl.noise import uniform_noise


def draw_logistic_outcome(seed, intercept=0.0, row_count=6_000):
    """Clean labels of overlapping classes, as training and test halves."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, 5))
    y = (rng.random(row_count) < expit(X[:, 0] + X[:, 1] + intercept)).astype(int)
    return X[::2], y[::2], X[1::2], y[1::2]


@pytest.mark.parametrize("seed", range(3))
def test_overlap_is_not_taken_for_noise(seed):
    X, y, X_test, y_test = draw_logistic_outcome(seed, intercept=-0.5 * seed)
    clf, plain = ICLClassifier(LogisticRegression(), random_state=0).fit(X, y), LogisticRegression().fit(X, y)
    assert clf.labels_.flagged.mean() < 0.02
    assert log_loss(y_test, clf.predict_proba(X_test)) < log_loss(y_test, plain.predict_proba(X_test)) + 0.01
    assert clf.noise_rate_range_[0] < 0.01 and clf.noise_rate_range_[1] > 0.15


def test_class_overlap_changes_the_flags_and_not_the_predictions():
    X, y, *_ = draw_logistic_outcome(0)
    overlapping, separable = (
        ICLClassifier(LogisticRegression(), class_overlap=value, random_state=0).fit(X, y) for value in (True, False)
    )
    assert overlapping.labels_.flagged.mean() < 0.01 and overlapping.noise_rate_range_[1] < 0.08
    assert separable.labels_.flagged.mean() == pytest.approx((separable.predict(X) != y).mean(), abs=0.02)
    np.testing.assert_array_equal(overlapping.predict_proba(X), separable.predict_proba(X))
    with pytest.raises(ValueError, match="`class_overlap`"):
        ICLClassifier(LogisticRegression(), class_overlap="yes").fit(X, y)


@pytest.mark.parametrize("labels_are_right", [True, False])
def test_verified_labels_tell_overlap_from_noise(labels_are_right):
    X, y, *_ = draw_logistic_outcome(0)
    y_true = y if labels_are_right else (X[:, 0] + X[:, 1] > 0).astype(int)  # the same labels, under two stories
    clf = ICLClassifier(LogisticRegression(), random_state=0).fit(X, y)
    width, reviewed = np.ptp(clf.noise_rate_range_), clf.labels_.p_wrong.nlargest(400).index[::10]
    clf.fit(X, y, verified=np.where(np.isin(np.arange(len(y)), reviewed), y_true, np.nan))
    assert np.ptp(clf.noise_rate_range_) < width / 2
    assert np.mean(clf.noise_rate_range_) == pytest.approx((y != y_true).mean(), abs=0.08)
    assert clf.labels_.p_wrong[reviewed].tolist() == (y != y_true)[reviewed].tolist()


@pytest.mark.parametrize("names", [["a", "b", "c", "a new class"], [1, 5, 9, 3]])
def test_a_verified_label_may_name_a_new_class(blobs, names):
    X, _, codes = blobs
    X[:8] -= 20
    verified = [names[3]] * 8 + [None] * 592
    clf = ICLClassifier(LogisticRegression(), random_state=0).fit(X, np.array(names[:3])[codes], verified=verified)
    assert clf.classes_.tolist() == sorted(names) and clf.predict(X[:8]).tolist() == verified[:8]
    assert clf.labels_.flagged.tolist() == [True] * 8 + [False] * 592


def test_the_range_covers_the_noise_rate_of_separable_classes(blobs):
    X, y, y_true = blobs
    low, high = ICLClassifier(LogisticRegression(), random_state=0).fit(X, y).noise_rate_range_
    assert 0.1 < low < (y != y_true).mean() == pytest.approx(high, abs=0.01)


@pytest.mark.parametrize("weighting", ["balanced", "dictionary", "sample_weight"])
def test_weights_for_a_rare_class_are_honoured(weighting):
    X, y, X_test, y_test = draw_logistic_outcome(0, intercept=-3.5, row_count=12_000)
    ratio = (y == 0).sum() / (y == 1).sum()
    class_weight = {"balanced": "balanced", "dictionary": {0: 1, 1: ratio}}.get(weighting)
    clf = ICLClassifier(make_pipeline(StandardScaler(), LogisticRegression(class_weight=class_weight)), random_state=0)
    clf.fit(X, y, sample_weight=None if class_weight else np.where(y, ratio, 1))
    plain = LogisticRegression(class_weight="balanced").fit(X, y)
    expected = balanced_accuracy_score(y_test, plain.predict(X_test))
    assert balanced_accuracy_score(y_test, clf.predict(X_test)) > expected - 0.015
    assert clf.labels_.flagged[y == 1].mean() < 0.1


def test_rows_of_weight_zero_do_not_affect_the_model(blobs):
    X, _, y = blobs
    is_ignored = np.arange(600) % 5 < 3
    clf = ICLClassifier(LogisticRegression(), random_state=0)
    assert clf.fit(X, np.where(is_ignored, (y + 1) % 3, y), sample_weight=~is_ignored).score(X, y) > 0.99
    with pytest.raises(ValueError, match=r"KNeighborsClassifier\.fit does not take it"):
        ICLClassifier(KNeighborsClassifier()).fit(X, y, sample_weight=np.ones(600))


def test_many_classes_of_few_rows_do_no_worse_than_plain_training():
    X, y_true = make_blobs(80 * 30, 30, centers=80, cluster_std=8, random_state=0)
    X, y = X / 10, uniform_noise(y_true, 0.12, 80, seed=0)
    clf, plain = ICLClassifier(LogisticRegression(), random_state=0), LogisticRegression()
    scores = [model.fit(X[:800], y[:800]).score(X[800:], y_true[800:]) for model in (clf, plain)]
    assert scores[0] >= scores[1] - 0.005
