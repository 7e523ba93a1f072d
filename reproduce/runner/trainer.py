"""Load the tasks that are in the cache, and run and save the others."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from icl.keras_learner import KerasLearner
from icl.reproduce.runner.cache import TrainingCache, compute_task_key
from icl.reproduce.runner.provenance import get_commit
from icl.reproduce.runner.worker import KeyedTask, RecordedResult, run_recorded_task
from icl.training.executor import Executor
from icl.training.task import TrainingTask

type RecordedTrain = Callable[[Sequence[TrainingTask]], list[RecordedResult]]


@dataclass(frozen=True)
class CachingTrainer:
    executor: Executor
    on_result: Callable[[TrainingTask, RecordedResult, bool], None]  # the flag is true for a result from the cache
    keep_networks: bool = False
    cache: TrainingCache = field(default_factory=TrainingCache)

    def train(self, tasks: Sequence[TrainingTask]) -> list[RecordedResult]:
        commit = get_commit()
        keyed_tasks = [KeyedTask(**vars(task), key=compute_task_key(task)) for task in tasks]
        results: dict[str, RecordedResult] = {}
        for task in keyed_tasks:
            if result := self._load_result(task):
                results[task.key] = result
                self.on_result(task, result, True)
        missing = [task for task in keyed_tasks if task.key not in results]
        worker = partial(run_recorded_task, keep_network=self.keep_networks)
        for index, result in self.executor.run_tasks(worker, missing) if missing else ():
            result.environment["commit"] = commit
            results[missing[index].key] = result
            self._save_result(missing[index].key, result)
            self.on_result(missing[index], result, False)
        return [results[task.key] for task in keyed_tasks]

    def _load_result(self, task: KeyedTask) -> RecordedResult | None:
        result = self.cache.load(task.key)
        needs_network = self.keep_networks and isinstance(task.estimator, KerasLearner)
        return None if result and needs_network and result.estimator is None else result

    def _save_result(self, key: str, result: RecordedResult) -> None:
        try:
            self.cache.save(key, result)
        except OSError as error:  # the run can still finish from memory
            warnings.warn(f"Cannot save a training in {self.cache.directory}: {error}", stacklevel=1)
