import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits, make_classification
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from icl import ICLClassifier
from icl.noise import uniform_noise


def fit_classifier(X, y, estimator=None, seed=0, **arguments):
    return ICLClassifier(estimator or LogisticRegression(), random_state=seed).fit(X, y, **arguments)


class Spy(GaussianNB):
    trainings: ClassVar = []

    def fit(self, X, y):
        Spy.trainings.append((X, y))
        return super().fit(X, y)


@pytest.fixture
def trainings():
    Spy.trainings.clear()
    return Spy.trainings


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [ICLClassifier(LogisticRegression(), method=method) for method in ("default", "paper")],
    expected_failed_checks=lambda estimator: {
        f"check_sample_weight_equivalence_on_{storage}_data": "repeating a row changes the random folds"
        for storage in ("dense", "sparse")
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_finds_the_wrong_labels_and_the_noise_matrix(blobs):
    X, y, y_true = blobs
    clf = fit_classifier(X, y)
    assert f1_score(y != y_true, clf.labels_.flagged) > 0.97
    assert (clf.labels_.suggested == y_true).mean() > 0.99
    assert clf.noise_matrix_.to_numpy() == pytest.approx(0.7 * np.eye(3) + 0.1, abs=0.08)
    assert clf.stages_.stage.tolist() == [0, 1, 2]


def test_beats_plain_training_and_is_calibrated():
    X, y_true = load_digits(return_X_y=True)
    y, tree = uniform_noise(y_true, 0.4, 10, seed=0), DecisionTreeClassifier(random_state=0)
    clf = fit_classifier(X[::2], y[::2], tree)
    assert clf.score(X[1::2], y_true[1::2]) > tree.fit(X[::2], y[::2]).score(X[1::2], y_true[1::2]) + 0.1
    assert fit_classifier(X, y, KNeighborsClassifier(10)).labels_.p_wrong.mean() == pytest.approx(
        (y != y_true).mean(), abs=0.03
    )


def test_leaves_clean_labels_alone(blobs):
    X, _, y_true = blobs
    assert fit_classifier(X, y_true).labels_.flagged.sum() <= 1


@pytest.mark.parametrize("seed", range(4))
def test_renaming_the_classes_only_renames_the_results(seed):
    X, y = make_classification(400, n_informative=5, n_classes=4, flip_y=0.2, class_sep=1.5, random_state=seed)
    names = np.random.default_rng(seed).permutation(["ant", "bee", "cat", "dog"])
    plain, renamed = fit_classifier(X, y, GaussianNB()), fit_classifier(X, names[y], GaussianNB())
    assert (names[plain.labels_.suggested] == renamed.labels_.suggested).all()
    assert (names[plain.predict(X)] == renamed.predict(X)).all()
    assert plain.labels_.p_wrong.to_numpy() == pytest.approx(renamed.labels_.p_wrong.to_numpy(), abs=0.01)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(12))
def test_results_are_consistent_on_any_data(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(12, 300), rng.integers(2, 9)
    y = np.r_[0, 1, rng.choice(classes, rows - 2, p=rng.dirichlet(np.ones(classes)))]
    X, trusted = rng.normal(size=(rows, 3)) + rng.uniform(0, 3) * y[:, None], rng.random(rows) < 0.2
    clf = fit_classifier(X, y, DecisionTreeClassifier(), trusted=trusted)
    labels = clf.labels_
    assert labels.p_wrong.between(0, 1).all() and (labels.p_wrong[trusted] == 0).all()
    assert (labels.flagged == (labels.given != labels.suggested)).all()
    assert clf.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert clf.noise_matrix_.sum(axis=1).to_numpy() == pytest.approx(1)
    pd.testing.assert_frame_equal(labels, clone(clf).fit(X, y, trusted=trusted).labels_)


@pytest.mark.parametrize("names", [["b", "a", "c"], [42, 3, 7], [True, False, False]])
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_results_use_the_users_own_values(blobs, names, container):
    X, y, y_true = blobs
    clf = fit_classifier(X, container([names[code] for code in y]))
    assert (clf.labels_.suggested == np.array(names)[y_true]).mean() > 0.98
    assert set(clf.predict(X).tolist()) == set(clf.noise_matrix_.columns) == set(names)


@pytest.mark.parametrize(("blank", "name"), [(None, str), (np.nan, str), (pd.NA, int), (np.nan, float)])
def test_unlabelled_rows_get_a_suggestion_and_no_flag(blobs, blank, name):
    X, y, y_true = blobs
    labels = fit_classifier(X, [blank] * 200 + list(map(name, y[200:]))).labels_[:200]
    assert labels.given.isna().all() and not labels.flagged.any()
    assert (labels.suggested == list(map(name, y_true[:200]))).mean() > 0.98


def test_a_class_of_one_keeps_its_label_and_its_column(blobs):
    X, y, _ = blobs
    y[0] = 9
    clf = fit_classifier(X, y)
    assert clf.labels_.suggested[0] == 9 and clf.predict_proba(X).shape == (600, 4)


@pytest.mark.filterwarnings("ignore:The classifier predicts")
@pytest.mark.parametrize("separation", [0.3, 1, 2])
def test_a_rare_clean_class_is_not_flagged_wholesale(separation):
    X, y = make_classification(3000, weights=[0.98], flip_y=0, class_sep=separation, random_state=0)
    assert fit_classifier(X, y).labels_.flagged[y == 1].mean() < 0.25


def test_a_class_that_the_estimator_never_predicts_is_not_flagged(blobs):
    X, _, y = blobs
    y[::40] = 3  # spread over the other classes
    clf = ICLClassifier(LogisticRegression(), class_overlap=False, random_state=0).fit(X, y)
    assert clf.has_signal_ and not clf.labels_.flagged[y == 3].any()


def test_trusted_labels_are_always_trained_on_as_given(blobs, trainings):
    X, y, y_true = blobs
    trusted = (y != y_true) & (np.arange(600) < 100)
    assert not fit_classifier(X, y, Spy(), trusted=trusted).labels_.flagged[trusted].any()
    final = dict(zip(trainings[-1][0][:, 0], trainings[-1][1], strict=True))
    assert [final[row] for row in X[trusted, 0]] == list(y[trusted])


@pytest.mark.parametrize("method", ["default", "paper"])
def test_groups_and_duplicates_stay_on_one_side(blobs, trainings, method):
    X, y, _ = blobs
    groups = np.arange(600) // 5
    X = np.c_[X, groups]
    X[1::50], groups[1::50] = X[10::50], -np.arange(1, 13)  # copies of rows of other groups
    ICLClassifier(Spy(), method=method, n_learners=2, random_state=0).fit(X, y, groups=groups)
    assert not set(trainings[0][0][:, -1]) & set(trainings[1][0][:, -1])


def test_a_list_of_estimators(blobs):
    X, y, y_true = blobs
    clf = fit_classifier(X, y, [LogisticRegression(), GaussianNB(), KNeighborsClassifier()])
    assert len({type(model) for model in clf.estimators_}) == 3 and clf.score(X, y_true) > 0.99


def test_a_data_frame_with_text_blanks_and_its_own_index(blobs):
    X, y, y_true = blobs
    table = pd.DataFrame(
        {"x": np.where(X[:, 1] > 6, np.nan, X[:, 0]), "text": [f"class{code} {n}" for n, code in enumerate(y_true)]}
    )
    table.index = [f"id{n}" for n in np.random.default_rng(0).permutation(600)]
    encoder = make_column_transformer((SimpleImputer(), ["x"]), (TfidfVectorizer(), "text"))
    labels = fit_classifier(table, y, make_pipeline(encoder, LogisticRegression())).labels_
    assert labels.index.equals(table.index) and (labels.suggested == y_true).mean() > 0.98


def test_strings_sparse_matrices_and_memory_maps(blobs, tmp_path, trainings):
    X, y, y_true = blobs
    texts = [f"class{code} {n}" for n, code in enumerate(y_true)]
    assert fit_classifier(texts, y, make_pipeline(TfidfVectorizer(), LogisticRegression())).score(texts, y_true) > 0.98
    assert fit_classifier(sparse.coo_matrix(X), y).score(sparse.csc_array(X), y_true) > 0.98
    np.save(tmp_path / "X.npy", (20 * X + 80).astype("uint8"))
    fit_classifier(np.load(tmp_path / "X.npy", mmap_mode="r"), y, Spy())
    assert {X.dtype.name for X, _ in trainings} == {"uint8"}


@pytest.mark.parametrize("estimator", [LinearSVC(), OutputCodeClassifier(GaussianNB(), code_size=8)])
def test_a_classifier_without_probabilities(blobs, estimator):
    X, y, y_true = blobs
    assert f1_score(y != y_true, fit_classifier(X, y, estimator).labels_.flagged) > 0.9


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.eye(2)[np.arange(600) % 2], "one-hot"),
        ([{"a"}, {"a", "b"}] * 300, "several labels"),
        (np.zeros(600), "one class"),
        (np.arange(599) % 2, "inconsistent numbers"),
        (np.linspace(0, 1, 600), "continuous"),
        (["a", 1] * 300, "mixes types"),
    ],
)
def test_bad_labels_are_refused_before_any_training(blobs, trainings, y, cause):
    with pytest.raises(ValueError, match=cause):
        fit_classifier(blobs[0], y, Spy())
    assert not trainings


def test_a_regressor_and_row_numbers_for_a_mask_are_refused(blobs):
    with pytest.raises(TypeError, match="classifier"):
        fit_classifier(*blobs[:2], LinearRegression())
    with pytest.raises(ValueError, match="True or False"):
        fit_classifier(*blobs[:2], trusted=[1, 5])


@pytest.mark.parametrize("estimator", [LogisticRegression(), DecisionTreeClassifier()])
def test_labels_with_no_signal_are_said_to_have_none(blobs, estimator):
    with pytest.warns(UserWarning, match="no better than chance"):
        clf = fit_classifier(blobs[0], np.random.default_rng(0).integers(3, size=600), estimator)
    assert not clf.has_signal_ and clf.labels_.p_wrong.max() <= 0.5


def test_pipeline_grid_search_and_pickle(blobs):
    X, y, y_true = blobs
    pipeline = make_pipeline(StandardScaler(), ICLClassifier(LogisticRegression(), random_state=0))
    search = GridSearchCV(pipeline, {"iclclassifier__estimator__alpha": [0.1, 1]}, cv=2).fit(X, y)
    assert pickle.loads(pickle.dumps(search)).score(X, y_true) > 0.98


def test_two_jobs_in_a_script_with_no_main_guard_match_one(run_python, tmp_path):
    (tmp_path / "script.py").write_text(
        "from sklearn.datasets import load_iris\n"
        "from sklearn.tree import DecisionTreeClassifier\n"
        "from icl import ICLClassifier\n"
        "one, two = (ICLClassifier(DecisionTreeClassifier(), n_jobs=n, random_state=0) for n in (1, 2))\n"
        "data = load_iris(return_X_y=True)\n"
        "print(one.fit(*data).labels_.equals(two.fit(*data).labels_))\n"
    )
    assert run_python("script.py").stdout == "True\n"
