"""The worker function of the experiments: a training, with its time, its environment and its per-epoch history."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from icl.keras_learner import KerasLearner
from icl.reproduce.runner.provenance import describe_environment
from icl.training.task import TrainingResult, TrainingTask, predict_task_inputs, run_task
from icl.utils.files import get_cache_directory


@dataclass(frozen=True)
class KeyedTask(TrainingTask):
    key: str = ""


@dataclass(frozen=True)
class RecordedResult(TrainingResult):
    """`estimator` is None unless it is a `KerasLearner` and the run saves models."""

    last_epoch_proba: dict[str, np.ndarray] = field(default_factory=dict)  # for a monitored network of stage 0
    history: dict[str, list[float]] = field(default_factory=dict)
    seconds: float = 0
    cpu_seconds: float = 0
    environment: dict[str, Any] = field(default_factory=dict)

    def select_last_epoch(self) -> Self:
        """The result that the same training gives without a monitoring set."""
        return replace(self, proba=self.last_epoch_proba, estimator=self.estimator and self.estimator.copy_last_epoch())


def run_recorded_task(task: TrainingTask, keep_network: bool) -> RecordedResult:
    assert isinstance(task, KeyedTask)
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    result = run_task(task, checkpoint_path=get_cache_directory() / "checkpoints" / task.key)
    network = result.estimator if isinstance(result.estimator, KerasLearner) else None
    last_epoch_proba = {}
    if network and task.monitor and task.stage == 0:  # then one training serves the runs with and without monitoring
        last_epoch_proba = predict_task_inputs(network.copy_last_epoch(), task)
    return RecordedResult(
        result.proba,
        network if keep_network else None,
        last_epoch_proba,
        network.history_ if network else {},
        time.perf_counter() - start_time,
        time.process_time() - start_cpu_time,
        describe_environment(),
    )
