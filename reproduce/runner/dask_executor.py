"""An executor that sends trainings to a Dask cluster. Workers need the package, and no shared disk."""

import pickle
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any

import cloudpickle

from icl.training.executor import Worker
from icl.training.task import IndexedSubset, TrainingTask
from icl.utils.errors import InputError

WORKER_TIMEOUT_SECONDS = 30


class DaskExecutor:
    def __init__(self, address: str, timeout: float = 5) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from error
        try:
            self.client = Client(address, timeout=timeout, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            self.client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from error
        self.address = address
        self.thread_count = sum(self.client.nthreads().values())
        self._lock = threading.Lock()
        self._future_by_array_id: dict[int, Any] = {}

    def run_tasks[Result](self, worker: Worker[Result], tasks: Sequence[TrainingTask]) -> Iterator[tuple[int, Result]]:
        from distributed import KilledWorker, as_completed

        try:
            index_by_future = {self._submit_task(worker, task): index for index, task in enumerate(tasks)}
            for future in as_completed(index_by_future, loop=self.client.loop):
                yield index_by_future[future], future.result()
        except KilledWorker as error:
            raise InputError(f"A training killed several workers in turn; they may lack memory. {error}") from error
        except Exception as error:  # Dask raises several types, depending on when the connection is lost
            if self.client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise InputError(
                f"Lost the connection to the Dask scheduler at {self.address}. Finished trainings are saved. "
                "Restart the scheduler, or omit --scheduler, and run the same command to continue."
            ) from error

    def _submit_task(self, worker: Worker[Any], task: TrainingTask) -> Any:
        array_futures: list[Any] = []

        def replace_with_index(X: Any) -> int:
            array_futures.append(self._send_once(X))
            return len(array_futures) - 1

        payload = cloudpickle.dumps((worker, _map_arrays(task, replace_with_index)))
        return self.client.submit(_run_on_worker, payload, array_futures, pure=False)

    def _send_once(self, X: Any) -> Any:
        """Send an array once, for as long as this process references it.

        It goes as a task, which the scheduler can run again. Scattered data would be lost with its worker.
        """
        with self._lock, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if id(X) not in self._future_by_array_id:
                self._future_by_array_id[id(X)] = self.client.submit(pickle.loads, pickle.dumps(X), pure=False)
                weakref.finalize(X, self._future_by_array_id.pop, id(X))
            return self._future_by_array_id[id(X)]


def _map_arrays(task: TrainingTask, function: Callable[[Any], Any]) -> TrainingTask:
    def map_subset(subset: IndexedSubset) -> IndexedSubset:
        return IndexedSubset(function(subset.X), subset.indices)

    return replace(
        task,
        features=map_subset(task.features),
        prediction_inputs={name: map_subset(subset) for name, subset in task.prediction_inputs.items()},
        monitor=task.monitor and (function(task.monitor[0]), task.monitor[1]),
    )


def _run_on_worker(payload: bytes, arrays: list[Any]) -> Any:
    worker, task = cloudpickle.loads(payload)
    return worker(_map_arrays(task, arrays.__getitem__))
