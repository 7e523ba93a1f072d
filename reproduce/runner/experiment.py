"""Run an experiment's jobs concurrently on one executor, and save each as it finishes."""

import re
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from icl.keras_utils.backend import load_keras
from icl.reproduce.runner.code_digest import compute_code_digest
from icl.reproduce.runner.job import Job
from icl.reproduce.runner.progress import ProgressDisplay
from icl.reproduce.runner.records import create_record
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options
from icl.reproduce.runner.store import ExperimentStore, FinishedJob, WriteSummary
from icl.reproduce.runner.trainer import CachingTrainer
from icl.reproduce.runner.worker import RecordedResult
from icl.training.executor import Executor, JoblibExecutor
from icl.training.task import TrainingTask
from icl.utils.files import replace_file

MIN_SAVE_INTERVAL_SECONDS = 20  # each save redraws the figures


@dataclass(frozen=True)
class Experiment:
    name: str  # of its files
    note: str  # shown beside every result
    settings: dict[str, Any]  # results merge only if these are equal
    estimators: Sequence[Any]  # their code is part of the results' provenance
    jobs: Sequence[Job]
    write_summary: WriteSummary
    sequential: bool = False  # one job at a time, for large data or a long training that should have every core


def measure_experiment(experiment: Experiment, options: Options, directory: ResultDirectory) -> None:
    record = create_record(experiment.note, experiment.settings | {"quick": options.quick})
    code_digest = compute_code_digest(experiment.write_summary, *experiment.estimators)
    store = ExperimentStore(
        directory, experiment.name, record, code_digest, experiment.write_summary, options.overwrite
    )
    jobs = store.find_unmeasured(experiment.jobs)
    if options.save_models:
        jobs = list(experiment.jobs)
    _print_settings(experiment, len(experiment.jobs) - len(jobs), directory)

    unsaved: list[FinishedJob] = []
    next_save_time = time.monotonic() + MIN_SAVE_INTERVAL_SECONDS
    try:
        for finished in _run_jobs(jobs, options, experiment.sequential) if jobs else ():
            unsaved.append(replace(finished, output=replace(finished.output, networks={})))
            if options.save_models:
                _save_networks(finished, directory.path / "models", experiment.name)
            if time.monotonic() > next_save_time:
                store.save_jobs(unsaved)
                unsaved, next_save_time = [], time.monotonic() + MIN_SAVE_INTERVAL_SECONDS
    finally:
        if unsaved or not jobs:
            store.save_jobs(unsaved)


def _print_settings(experiment: Experiment, kept_count: int, directory: ResultDirectory) -> None:
    settings = (f"  {name}: {value}" for name, value in experiment.settings.items() if name != "checksums")
    print(f"{experiment.name}. {experiment.note}", *settings, sep="\n", flush=True)
    if kept_count:
        print(f"Keeping {kept_count} of the {len(experiment.jobs)} runs, which {directory.path} already holds.")


def _run_jobs(jobs: Sequence[Job], options: Options, sequential: bool) -> Iterator[FinishedJob]:
    warnings.filterwarnings("ignore", "A worker stopped while")  # joblib restarts a worker whose memory has grown
    executor, concurrency = _create_executor(options, sequential)
    display = ProgressDisplay(jobs, concurrency)
    print(
        f"About {sum(job.training_count for job in jobs):,} trainings, {concurrency} at a time. Estimated time: "
        f"{display.format_remaining_time()} on a CPU without AVX-512, less what is in the cache.\n",
        flush=True,
    )

    def run_job(job: Job) -> FinishedJob:
        results = []

        def record_result(task: TrainingTask, result: RecordedResult, cached: bool) -> None:
            results.append(replace(result, proba={}, last_epoch_proba={}, estimator=None))
            display.add_result(job, task, result, cached)

        output = job.run(CachingTrainer(executor, record_result, options.save_models).train)
        display.finish_job(job)
        return FinishedJob(job, output, results)

    with display.bar:
        if sequential:
            yield from map(run_job, jobs)
            return
        threads = ThreadPoolExecutor(concurrency)  # they only wait for the executor
        try:
            for future in as_completed([threads.submit(run_job, job) for job in jobs]):
                yield future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _create_executor(options: Options, sequential: bool) -> tuple[Executor, int]:
    if not options.scheduler:
        return JoblibExecutor(options.jobs, single_task_in_process=sequential), options.jobs
    from icl.reproduce.runner.dask_executor import DaskExecutor

    executor = DaskExecutor(options.scheduler)
    return executor, max(executor.thread_count, options.jobs)


def _save_networks(finished: FinishedJob, directory: Path, experiment_name: str) -> None:
    for name, estimator in finished.output.networks.items():
        stem = re.sub(r"[^\w.]+", "_", f"{experiment_name} {finished.job.name} {name}")
        model = load_keras().models.clone_model(estimator.model_, recursive=True)  # without the optimizers
        model.set_weights(estimator.weights_)
        with replace_file(directory / f"{stem}.keras") as temporary:
            model.save(temporary)
