"""A job: trainings that depend on each other, and the rows that they add to the result tables."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from icl.reproduce.runner.trainer import RecordedTrain
from icl.reproduce.runner.worker import RecordedResult


@dataclass(frozen=True)
class JobOutput:
    tables: dict[str, pd.DataFrame]  # by the suffix of the file's name, such as "stages"
    networks: dict[str, Any] = field(default_factory=dict)  # the estimators that --save-models keeps, by name


@dataclass(frozen=True)
class Job:
    key: dict[str, Any]  # becomes the first columns of its rows, and identifies them in a later run
    run: Callable[[RecordedTrain], JobOutput]
    training_count: int  # expected
    training_seconds: float  # expected, for one training on one core
    scope: int = 0  # a job measures all that a job with the same key and a lower scope does

    @property
    def name(self) -> str:
        return ", ".join(f"{column} {value}" for column, value in self.key.items())


def tabulate_history(result: RecordedResult, **columns: Any) -> pd.DataFrame:
    """A row for each epoch: the training loss and, with a monitoring set, the error on it in %."""
    # A training on one class has no epochs, and so no columns.
    names = ("loss", "monitor_accuracy")
    history = pd.DataFrame({name: pd.Series(result.history.get(name, []), dtype=float) for name in names})
    monitor_error = 100 * (1 - history.monitor_accuracy)
    return pd.DataFrame(columns | {"epoch": history.index + 1, "loss": history.loss, "monitor_error": monitor_error})
