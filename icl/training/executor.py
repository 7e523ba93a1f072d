"""An executor runs a worker function on each task, and yields `(index, result)` as each one finishes."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import joblib
from joblib.parallel import BACKENDS, get_active_backend

from icl.keras_learner import KerasLearner
from icl.keras_utils.backend import load_keras
from icl.training.task import TrainingTask
from icl.utils.threads import limit_scipy_blas_threads

MIN_PARALLEL_TASK_SECONDS = 0.7  # starting workers takes about two seconds, and a fit has about ten tasks

type Worker[Result] = Callable[[TrainingTask], Result]


class Executor(Protocol):
    def run_tasks[Result](
        self, worker: Worker[Result], tasks: Sequence[TrainingTask]
    ) -> Iterator[tuple[int, Result]]: ...


@dataclass
class JoblibExecutor:
    """joblib's active backend: by default local processes, which map large arrays from one copy."""

    n_jobs: int | None = None
    single_task_in_process: bool = False  # where it has every core
    defer_workers: bool = False  # run tasks in this process until one is slow enough to repay starting workers

    def run_tasks[Result](self, worker: Worker[Result], tasks: Sequence[TrainingTask]) -> Iterator[tuple[int, Result]]:
        is_local = isinstance(get_active_backend()[0], BACKENDS["loky"])
        pending = list(enumerate(tasks))
        while is_local and self.defer_workers and pending and not uses_keras(pending[0][1].estimator):
            (index, task), start_time = pending.pop(0), time.perf_counter()
            with limit_scipy_blas_threads():
                result = worker(task)
            self.defer_workers = time.perf_counter() - start_time < MIN_PARALLEL_TASK_SECONDS
            yield index, result
        if is_local and self.single_task_in_process and len(tasks) == len(pending) == 1:
            # A forest takes its number of threads from joblib.
            with joblib.parallel_config(n_jobs=self.n_jobs), limit_scipy_blas_threads():
                result = worker(tasks[0])
            yield 0, result
            return
        if not pending:
            return
        options: dict[str, Any] = {"return_as": "generator_unordered", "batch_size": 1}
        if is_local and os.name == "posix":
            options |= {"initializer": _exit_with_parent, "initargs": (os.getpid(),)}
        yield from joblib.Parallel(self.n_jobs, **options)(
            joblib.delayed(_run_indexed)(
                _KerasLoader() if is_local and uses_keras(task.estimator) else None, worker, index, task
            )
            for index, task in pending
        )


class _KerasLoader:
    """Unpickling this calls `load_keras`, before unpickling a factory imports Keras with its log lines."""

    def __reduce__(self) -> tuple[object, ...]:
        return load_keras, ()


def uses_keras(estimator: Any) -> bool:
    return any(isinstance(item, KerasLearner) for item in (estimator, *estimator.get_params().values()))


def _run_indexed[Result](loader: object, worker: Worker[Result], index: int, task: TrainingTask) -> tuple[int, Result]:
    return index, worker(task)


def _exit_with_parent(parent_pid: int) -> None:
    def poll_parent() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=poll_parent, daemon=True).start()
