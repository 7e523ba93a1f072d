"""Progress and the remaining time, on stderr."""

import threading
import time
from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

from icl.reproduce.runner.job import Job
from icl.reproduce.runner.worker import RecordedResult
from icl.training.task import TrainingTask

MIN_PRINT_INTERVAL_SECONDS = 2


class ProgressDisplay:
    """The remaining time starts from the jobs' expected times, and is rescaled by the measured ones."""

    def __init__(self, jobs: Sequence[Job], concurrency: int) -> None:
        self.unfinished = {job.name: job for job in jobs}
        self.concurrency = concurrency
        self.training_counts: Counter[str] = Counter()
        self.expected_seconds = self.measured_seconds = self.next_print_time = 0.0
        self.lock = threading.Lock()
        self.console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        columns = (SpinnerColumn(), BarColumn(), TimeElapsedColumn(), "{task.description}")
        self.bar = Progress(
            *columns, console=self.console, transient=True, refresh_per_second=2, disable=not self.console.is_terminal
        )
        self.bar_id = self.bar.add_task(f"about {self.format_remaining_time()} left", total=1)

    def format_remaining_time(self) -> str:
        scale = self.measured_seconds / self.expected_seconds if self.expected_seconds else 1
        return _format_duration(scale * self._sum_remaining_seconds() / self.concurrency)

    def add_result(self, job: Job, task: TrainingTask, result: RecordedResult, cached: bool) -> None:
        with self.lock:
            self.training_counts[job.name] += 1
            self.expected_seconds += job.training_seconds
            self.measured_seconds += result.seconds
            estimate = f"about {self.format_remaining_time()} left"
            completed = self.expected_seconds / (self.expected_seconds + self._sum_remaining_seconds())
            self.bar.update(self.bar_id, completed=completed, description=estimate)
            if not cached and time.monotonic() > self.next_print_time:
                self.next_print_time = time.monotonic() + MIN_PRINT_INTERVAL_SECONDS
                name = f"{job.name}, stage {task.stage}" if task.stage else job.name
                self.console.print(f"{name}: trained in {_format_duration(result.seconds)}; {estimate}")

    def finish_job(self, job: Job) -> None:
        with self.lock:
            del self.unfinished[job.name]

    def _sum_remaining_seconds(self) -> float:
        return sum(
            job.training_seconds * max(job.training_count - self.training_counts[name], 1)
            for name, job in self.unfinished.items()
        )


def _format_duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
