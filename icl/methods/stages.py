"""The stage loop that every method shares. It knows nothing of Keras, files or printing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, cycle
from typing import Any

import numpy as np

from icl.training.task import IndexedSubset, Train, TrainingResult, TrainingTask
from icl.utils.labels import NO_LABEL, compute_accuracy
from icl.utils.seeds import derive_seed


@dataclass(frozen=True)
class Fold:
    """The rows that one estimator trains on, and those that it then predicts (None for all)."""

    train_indices: np.ndarray
    predict_indices: np.ndarray | None = None


@dataclass(frozen=True)
class Stage:
    number: int
    labels: np.ndarray  # what it trained on; rows with NO_LABEL were excluded
    folds: Sequence[Fold]
    results: Sequence[TrainingResult]  # `proba["fold"]` is for the fold's `predict_indices`
    monitor_accuracies: Sequence[float]  # of each estimator; empty without a monitoring set


type Partition = Callable[[int], Sequence[Fold]]
type Relabel = Callable[[Stage, np.random.Generator], np.ndarray]


def iterate_stages(
    estimators: Sequence[Any],
    X: Any,
    labels: np.ndarray,
    classes: np.ndarray,
    *,
    partition: Partition,
    relabel: Relabel,
    train: Train,
    seed: int,
    monitor: tuple[Any, np.ndarray] | None = None,
) -> Iterator[Stage]:
    """Yield stage 0, 1, 2 … until the caller stops. Line numbers are those of the paper's Algorithm 1."""
    monitor_input = {"monitor": IndexedSubset(monitor[0])} if monitor else {}
    for number in count():  # line 6
        folds = partition(number)
        tasks = []
        for index, (estimator, fold) in enumerate(zip(cycle(estimators), folds)):
            rows = fold.train_indices[labels[fold.train_indices] != NO_LABEL]
            inputs = {"fold": IndexedSubset(X, fold.predict_indices)} | monitor_input  # lines 19-20
            task_seed = derive_seed(seed, number, index)  # line 7
            features = IndexedSubset(X, rows)
            tasks.append(TrainingTask(estimator, features, labels[rows], classes, task_seed, inputs, monitor, number))
        results = train(tasks)  # lines 8-9
        accuracies = [compute_accuracy(result.proba["monitor"], monitor[1]) for result in results] if monitor else []
        stage = Stage(number, labels, folds, results, accuracies)  # lines 10-11
        yield stage
        labels = relabel(stage, np.random.default_rng(derive_seed(seed, number)))  # lines 21-27
