"""The scikit-learn estimator."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import Progress
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import check_consistent_length, check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from icl.estimation import constants
from icl.estimation.label_issues import ClassOverlap, check_class_overlap
from icl.methods.default import DEFAULT_MAX_STAGE, fit_default
from icl.methods.groups import compute_row_groups
from icl.methods.paper import fit_paper
from icl.methods.problem import Problem
from icl.methods.weights import separate_weights
from icl.scoring import build_label_table, get_row_index
from icl.training.executor import JoblibExecutor, uses_keras
from icl.training.task import TrainingResult, TrainingTask, run_task
from icl.utils.errors import InputError
from icl.utils.labels import NO_LABEL, EncodedLabels, encode_labels

METHODS = {"default": fit_default, "paper": fit_paper}


class ICLClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Learn from labels of which some are wrong, and say which.

    Parameters
    ----------
    estimator : classifier, or a list of them
        Any scikit-learn classifier or `KerasLearner`. The folds take the estimators of a list in turn.
    method : {"default", "paper"}
        "paper" is Iterative Cross Learning (Yuan et al.) exactly: Algorithm 1 with a monitoring set, and
        Algorithm 2 without. docs/method.md describes the default.
    class_overlap : "auto", bool or float
        True if the features do not determine the class, as for a credit default, and False if they do, as for a
        photo. A number from 0 to 1 caps the estimated overlap, until `verified` labels say otherwise; "auto" has a cap
        of 0.1 for images and strings. It affects `labels_` and `noise_rate_range_`, and not the predictions.
    n_learners : int, optional
        The number of folds: by default three for small data, two for large data or Keras, or the length of the list.
    max_stage : int, optional
        The last stage, counted from 0. By default 2; for "paper", 10 with a monitoring set and 1 without.
    n_jobs : int, optional
        Trainings to run at once, on joblib's active backend.
    random_state : int, optional
        Fixes the partitions and seeds every estimator.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    labels_ : DataFrame
        On the index of X: `given`, `suggested`, `p_wrong` and `flagged`.
    noise_matrix_ : DataFrame
        The estimate of P(given | true), with a row for each true class.
    noise_rate_range_ : (float, float)
        The fraction of wrong labels, if the classes overlap and if they do not. `verified` narrows it.
    oof_proba_ : ndarray
        The estimator's out-of-fold probabilities for the training rows, averaged over the stages.
    plain_oof_predictions_ : ndarray
        The out-of-fold classes of stage 0, which trains on the labels as given.
    stages_ : DataFrame
        A row for each stage that ran.
    estimators_, weights_ : list
        The fitted models that `predict_proba` averages, and their weights.
    has_signal_ : bool
        False if the labels could not be predicted better than chance. Nothing is flagged then.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = load_iris(return_X_y=True)
    >>> y[0] = 2
    >>> clf = ICLClassifier(LogisticRegression(max_iter=500), random_state=0).fit(X, y)
    >>> int(clf.labels_.p_wrong.idxmax())
    0
    """

    def __init__(
        self,
        estimator: Any,
        *,
        method: str = "default",
        class_overlap: ClassOverlap = "auto",
        n_learners: int | None = None,
        max_stage: int | None = None,
        n_jobs: int | None = None,
        random_state: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.class_overlap = class_overlap
        self.n_learners = n_learners
        self.max_stage = max_stage
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        sample_weight: Any = None,
        trusted: Any = None,
        verified: Any = None,
        groups: Any = None,
        X_monitor: Any = None,
        y_monitor: Any = None,
    ) -> Self:
        """Fit on `y`, where a missing value marks an unlabelled row.

        `trusted` is a boolean mask of labels that are known to be right. `verified` has the true class of reviewed
        rows, and a missing value elsewhere. Rows with equal `groups` stay in one fold. `X_monitor` and `y_monitor` are
        a clean set that selects a `KerasLearner`'s best epoch and, for method="paper", the stage.
        """
        self._check_parameters()
        labels, index = encode_labels(y, trusted, verified=verified), get_row_index(X, y)
        X = _make_indexable(X)
        validate_data(self, X, skip_check_array=True)
        check_consistent_length(X, labels.codes, groups)
        sample_weight = _check_sample_weight(sample_weight, len(labels.codes))
        estimators, monitor = self._get_estimators(), _check_monitoring_set(X_monitor, y_monitor, labels)
        groups = compute_row_groups(X, groups)
        fold_count = self._choose_fold_count(len(labels.codes), len(np.unique(groups[labels.codes != NO_LABEL])))
        stage_count = 1 + (DEFAULT_MAX_STAGE if self.max_stage is None else self.max_stage)
        task_count = stage_count * fold_count + len(estimators) if self.method == "default" else None
        executor = JoblibExecutor(
            self.n_jobs, single_task_in_process=True, defer_workers=len(labels.codes) <= constants.MAX_SMALL_ROW_COUNT
        )
        with Progress(console=Console(stderr=True), disable=not self.verbose, transient=True) as progress:
            advance_progress = partial(progress.advance, progress.add_task("Training", total=task_count))
            problem = Problem(
                estimators,
                X,
                labels,
                groups,
                separate_weights(estimators, labels, sample_weight),
                constants.PERCEPTUAL_CLASS_OVERLAP
                if self.class_overlap == "auto" and _is_image_or_text(X)
                else self.class_overlap,
                fold_count,
                self.max_stage,
                monitor,
                seed=check_random_state(self.random_state).randint(2**31),
                train=partial(_run_tasks, executor, sample_weight, advance_progress),
            )
            solution = METHODS[self.method](problem)

        self.classes_ = labels.classes
        self.ensemble_ = solution.ensemble
        self.estimators_, self.weights_ = self.ensemble_.estimators, self.ensemble_.weights
        self.labels_ = build_label_table(solution.estimate, labels, index)
        self.has_signal_ = solution.estimate.noise_model.has_signal
        self.noise_rate_range_, self.oof_proba_ = solution.estimate.noise_rate_range, solution.oof_proba
        axes = (pd.Index(labels.classes, name=name) for name in ("true", "given"))
        self.noise_matrix_ = pd.DataFrame(solution.estimate.noise_model.anchor_matrix, *axes)
        self.plain_oof_predictions_ = labels.classes[solution.plain_predictions]
        self.stages_ = pd.DataFrame(solution.stage_summaries)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "ensemble_")
        return self.ensemble_.predict_proba(_make_indexable(X))  # the estimators check its shape and its names

    def predict(self, X: Any) -> np.ndarray:
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        input_tags = [get_tags(item).input_tags for item in self._get_estimators() if hasattr(item, "__sklearn_tags__")]
        tags.input_tags.sparse = all(item.sparse for item in input_tags)
        tags.input_tags.allow_nan = all(item.allow_nan for item in input_tags)
        return tags

    def _get_estimators(self) -> Sequence[Any]:
        return self.estimator if isinstance(self.estimator, list | tuple) else [self.estimator]

    def _choose_fold_count(self, row_count: int, labelled_group_count: int) -> int:
        minimum = self.n_learners or max(len(self._get_estimators()), 2)
        if labelled_group_count < minimum:
            raise InputError(
                f"{minimum} folds need as many labelled groups or distinct rows. There are {labelled_group_count}."
            )
        estimator, *others = self._get_estimators()
        if self.n_learners or others or self.method == "paper" or uses_keras(estimator):  # a network is costly
            return minimum
        return min(3, labelled_group_count) if row_count <= constants.MAX_SMALL_ROW_COUNT else minimum

    def _check_parameters(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"`method` must be one of {list(METHODS)}. Received: {self.method!r}")
        check_class_overlap(self.class_overlap)
        for name, minimum in (("n_learners", max(len(self._get_estimators()), 2)), ("max_stage", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= minimum):
                raise InputError(f"`{name}` must be None or an integer of at least {minimum}. Received: {value!r}")
        for estimator in self._get_estimators() or [None]:
            _check_estimator(estimator)


def _run_tasks(
    executor: JoblibExecutor,
    sample_weight: np.ndarray | None,
    advance_progress: Callable[[], None],
    tasks: Sequence[TrainingTask],
) -> list[TrainingResult]:
    if sample_weight is not None:
        tasks = [replace(task, sample_weight=sample_weight[task.features.indices]) for task in tasks]
    results = {}
    for index, result in executor.run_tasks(run_task, tasks):
        results[index] = result
        advance_progress()
    return [results[index] for index in range(len(tasks))]


def _check_estimator(estimator: Any) -> None:
    tags = get_tags(estimator) if hasattr(estimator, "__sklearn_tags__") else None
    if not hasattr(estimator, "get_params") or (tags and tags.estimator_type == "regressor"):
        raise TypeError(
            f"`estimator` must be a scikit-learn classifier. Received: {estimator!r}. "
            "For Keras, pass KerasLearner(factory), where the factory returns a new compiled model."
        )
    if tags and tags.input_tags.pairwise:
        raise InputError("A precomputed kernel or distance matrix cannot be split by rows. Pass features.")


def _make_indexable(X: Any) -> Any:
    if sparse.issparse(X):
        return X.tocsr()
    if isinstance(X, list | tuple):
        return list(X)
    return X if isinstance(X, pd.Series | np.ndarray) or hasattr(X, "columns") else np.asarray(X)


def _is_image_or_text(X: Any) -> bool:
    dimension_count = 1 if isinstance(X, list) else len(getattr(X, "shape", ()))
    return dimension_count > 2 or (dimension_count == 1 and isinstance(next(iter(X)), str))


def _check_sample_weight(sample_weight: Any, row_count: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, float)
    if weights.shape != (row_count,) or not (np.isfinite(weights).all() and weights.min() >= 0):
        raise InputError(f"`sample_weight` needs a finite, non-negative number for each of the {row_count} rows.")
    if not weights.any():
        raise InputError("`sample_weight` is zero for every row.")
    return weights


def _check_monitoring_set(X: Any, y: Any, labels: EncodedLabels) -> tuple[Any, np.ndarray] | None:
    if (X is None) != (y is None):
        raise InputError("Pass X_monitor and y_monitor together, or neither.")
    if X is None:
        return None
    codes = encode_labels(y, classes=labels.classes).codes
    check_consistent_length(X, codes)
    if (codes == NO_LABEL).any():
        raise InputError("y_monitor has missing labels. Every row of a monitoring set needs one.")
    return _make_indexable(X), codes
