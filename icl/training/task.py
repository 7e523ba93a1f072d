"""One training: its inputs, its result, and the function between the two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn import get_config
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing  # public, despite its name
from sklearn.utils.validation import has_fit_parameter

from icl.utils.errors import InputError


@dataclass(frozen=True)
class IndexedSubset:
    """Some rows of a data set, or all. They are copied only in the process that uses them."""

    X: Any
    indices: np.ndarray | None = None

    def get_rows(self) -> Any:
        return self.X if self.indices is None else _safe_indexing(self.X, self.indices)


@dataclass(frozen=True)
class TrainingTask:
    estimator: Any
    features: IndexedSubset
    labels: np.ndarray  # indices into `classes`, one for each row of `features`
    classes: np.ndarray
    seed: int
    prediction_inputs: dict[str, IndexedSubset] = field(default_factory=dict)
    monitor: tuple[Any, np.ndarray] | None = None  # inputs, and indices into `classes`
    stage: int = 0
    sample_weight: np.ndarray | None = None  # for each row of `features`


@dataclass(frozen=True)
class TrainingResult:
    proba: dict[str, np.ndarray]  # for each of the task's `prediction_inputs`, a column for every class
    estimator: Any


type Train = Callable[[Sequence[TrainingTask]], Sequence[TrainingResult]]


def run_task(task: TrainingTask, **fit_params: Any) -> TrainingResult:
    """Train a seeded clone of the estimator, and predict. It receives those `fit_params` that it accepts."""
    has_one_class = task.labels.min() == task.labels.max()
    estimator = DummyClassifier() if has_one_class else clone_with_seed(task.estimator, task.seed)
    if task.monitor is not None:
        fit_params |= {"X_monitor": task.monitor[0], "y_monitor": task.classes[task.monitor[1]]}
    accepted_params = {name: value for name, value in fit_params.items() if has_fit_parameter(estimator, name)}
    if task.sample_weight is not None:
        accepted_params[find_weight_parameter(estimator)] = task.sample_weight
    estimator.fit(task.features.get_rows(), task.classes[task.labels], **accepted_params)
    return TrainingResult(predict_task_inputs(estimator, task), estimator)


def find_weight_parameter(estimator: Any) -> str:
    """The name under which `estimator.fit` takes sample weights."""
    if isinstance(estimator, Pipeline):
        step_name, last_step = estimator.steps[-1]
        name = find_weight_parameter(last_step)
        return name if get_config()["enable_metadata_routing"] else f"{step_name}__{name}"
    parameters = signature(estimator.fit).parameters.values()
    if not any(item.name == "sample_weight" or item.kind is item.VAR_KEYWORD for item in parameters):
        raise InputError(f"`sample_weight` was passed, and {type(estimator).__name__}.fit does not take it.")
    return "sample_weight"


def predict_task_inputs(estimator: Any, task: TrainingTask) -> dict[str, np.ndarray]:
    return {
        name: predict_class_proba(estimator, subset.get_rows(), task.classes)
        for name, subset in task.prediction_inputs.items()
    }


def predict_class_proba(estimator: Any, X: Any, classes: np.ndarray, dtype: str = "float32") -> np.ndarray:
    """Probabilities for all of `classes`, from an estimator that may know fewer or have no `predict_proba`."""
    if hasattr(estimator, "predict_proba"):
        known_proba = estimator.predict_proba(X)
    elif hasattr(estimator, "decision_function") and "ovo" not in estimator.get_params().values():
        scores = estimator.decision_function(X)
        known_proba = softmax(np.c_[-scores, scores] if scores.ndim == 1 else scores, axis=1)
    else:
        known_proba = estimator.predict(X)[:, None] == estimator.classes_
    if known_proba.shape[1] == len(classes):
        return np.asarray(known_proba, dtype)
    proba = np.zeros((len(known_proba), len(classes)), dtype)
    proba[:, np.searchsorted(classes, estimator.classes_)] = known_proba
    return proba


def clone_with_seed(estimator: Any, seed: int) -> Any:
    estimator = clone(estimator)
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return estimator.set_params(**dict.fromkeys(names, seed))
