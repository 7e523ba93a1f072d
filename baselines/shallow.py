"""SVM, k-NN and naive Bayes, each with one hyper-parameter that the validation set selects."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import gen_batches

MAX_VALIDATION_ROWS = 20_000  # enough to select a value; k-NN's time is proportional to it


class ValidationSearch(ClassifierMixin, BaseEstimator):
    """Fit `estimator` with each of `values` for `parameter`, and keep the best on the monitoring set."""

    def __init__(self, estimator: Any, parameter: str, values: Sequence[Any]) -> None:
        self.estimator = estimator
        self.parameter = parameter
        self.values = values

    def fit(self, X: np.ndarray, y: np.ndarray, X_monitor: np.ndarray, y_monitor: np.ndarray) -> Self:
        fitted = (clone(self.estimator).set_params(**{self.parameter: value}).fit(X, y) for value in self.values)
        self.best_ = max(
            fitted, key=lambda model: model.score(X_monitor[:MAX_VALIDATION_ROWS], y_monitor[:MAX_VALIDATION_ROWS])
        )
        self.classes_ = self.best_.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        blocks = gen_batches(len(X), 20_000)  # k-NN holds the neighbours of every row that it is given
        return np.concatenate([self.best_.predict(X[rows]) for rows in blocks])


def build_svm(kernel: str, row_count: int) -> ValidationSearch:
    if kernel == "rbf":
        return ValidationSearch(SVC(), "C", (0.1, 1, 10))
    if row_count > 100_000:  # the same objective, without liblinear's sixfold copy of the data
        return ValidationSearch(
            SGDClassifier(loss="hinge", average=True, max_iter=5, tol=None), "alpha", (1e-5, 1e-4, 1e-3)
        )
    return ValidationSearch(LinearSVC(), "C", (0.01, 1, 100))


def build_nearest_neighbours() -> ValidationSearch:
    return ValidationSearch(KNeighborsClassifier(algorithm="brute"), "n_neighbors", (1, 15, 75, 255))


def build_naive_bayes() -> ValidationSearch:
    return ValidationSearch(GaussianNB(), "var_smoothing", (1e-9, 1e-2, 1))
