"""Merge finished jobs into an output directory, without losing any that it already holds."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from filelock import FileLock

from icl.reproduce.runner.job import Job, JobOutput
from icl.reproduce.runner.records import add_job, describe_differences
from icl.reproduce.runner.results import RECORD_FORMAT, Record, ResultDirectory
from icl.reproduce.runner.worker import RecordedResult
from icl.utils.errors import InputError
from icl.utils.text import format_list

type Tables = dict[str, pd.DataFrame]
type WriteSummary = Callable[[Tables, ResultDirectory], None]


@dataclass(frozen=True)
class FinishedJob:
    job: Job
    output: JobOutput
    results: Sequence[RecordedResult]


@dataclass
class ExperimentStore:
    directory: ResultDirectory
    name: str
    empty_record: Record
    code_digest: str
    write_summary: WriteSummary
    overwrite: bool  # replace the jobs that are run again, and all results if their settings differ

    def find_unmeasured(self, jobs: Sequence[Job]) -> list[Job]:
        """Raises InputError if the directory holds results that these jobs conflict with."""
        saved_jobs = self._read_record()["jobs"]
        if self.overwrite:
            return list(jobs)
        stale = [
            f"({job.name})"
            for job in jobs
            if job.name in saved_jobs and saved_jobs[job.name]["code"] != self.code_digest
        ]
        if stale:
            names = format_list(stale, max_count=3)
            raise self._build_conflict_error(f"results from other code or library versions for {names}")
        return [job for job in jobs if not _is_covered(job, saved_jobs)]

    def save_jobs(self, finished_jobs: Sequence[FinishedJob]) -> None:
        """Other processes may save to the same directory, so its files are read again under a lock."""
        with FileLock(self.directory.path / ".lock"):
            record = self._read_record()
            tables = {suffix: self.directory.read_table(f"{self.name}_{suffix}") for suffix in record["tables"]}
            for finished in finished_jobs:
                if self.overwrite or not _is_covered(finished.job, record["jobs"]):
                    add_job(record, finished.job, finished.results, self.code_digest)
                    for suffix, rows in finished.output.tables.items():
                        tables[suffix] = _replace_rows(tables.get(suffix), rows, finished.job)
            with self.directory.stage_changes() as staging:
                for suffix, table in tables.items():
                    staging.write_table(f"{self.name}_{suffix}", table)
                staging.write_record(self.name, record | {"tables": sorted(tables)})
                # Read back, so that the summary does not depend on which rows were rounded by an earlier save.
                self.write_summary({suffix: staging.read_table(f"{self.name}_{suffix}") for suffix in tables}, staging)

    def _read_record(self) -> Record:
        if (self.directory.path / f"{self.name}.json").exists():
            record = self.directory.read_record(self.name)
            if record["format"] != RECORD_FORMAT:
                conflict = "results from an earlier version of icl"
            elif differences := describe_differences(record, self.empty_record["settings"]):
                conflict = f"results with other settings: {'; '.join(differences)}"
            else:
                return record
        else:
            conflict = f"{self.name}.csv without {self.name}.json" if self.directory.has_table(self.name) else ""
        if conflict and not self.overwrite:
            raise self._build_conflict_error(conflict)
        return copy.deepcopy(self.empty_record)

    def _build_conflict_error(self, content: str) -> InputError:
        return InputError(
            f"{self.directory.path} already holds {content}. "
            f"Choose another --out, or pass --overwrite to replace those {self.name} results."
        )


def _is_covered(job: Job, saved_jobs: dict[str, Record]) -> bool:
    return job.name in saved_jobs and saved_jobs[job.name]["scope"] >= job.scope


def _replace_rows(table: pd.DataFrame | None, rows: pd.DataFrame, job: Job) -> pd.DataFrame:
    key_columns = list(job.key)
    rows = rows.assign(**job.key)[[*key_columns, *rows.columns]]
    if table is None:
        return rows
    other_rows = table[(table[key_columns] != pd.Series(job.key)).any(axis=1)]
    return pd.concat([other_rows, rows]).sort_values(key_columns, kind="stable", ignore_index=True)
