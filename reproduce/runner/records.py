"""The JSON record of an experiment: its settings, and for each job its time and what it ran on."""

import json
from collections.abc import Sequence
from typing import Any

from icl.reproduce.runner.job import Job
from icl.reproduce.runner.results import Record
from icl.reproduce.runner.worker import RecordedResult


def create_record(note: str, settings: dict[str, Any]) -> Record:
    settings = json.loads(json.dumps(settings))  # as it will be read back: tuples become lists
    return {"note": note, "settings": settings | {"seeds": []}, "tables": [], "environments": [], "jobs": {}}


def add_job(record: Record, job: Job, results: Sequence[RecordedResult], code_digest: str) -> None:
    environments = record["environments"]
    for result in results:
        if result.environment not in environments:
            environments.append(result.environment)
    record["jobs"][job.name] = {
        "scope": job.scope,
        "code": code_digest,
        "trainings": len(results),
        "seconds": round(sum(result.seconds for result in results)),
        "cpu_seconds": round(sum(result.cpu_seconds for result in results)),
        "environments": sorted({environments.index(result.environment) for result in results}),
    }
    if "seed" in job.key:
        record["settings"]["seeds"] = sorted({*record["settings"]["seeds"], job.key["seed"]})


def describe_differences(saved: Record, settings: dict[str, Any]) -> list[str]:
    """A phrase for each of `settings` that the `saved` record has another value for. Seeds may differ."""
    return [
        f"{name} {saved['settings'].get(name)!r}, not {value!r}"
        for name, value in settings.items()
        if name != "seeds" and saved["settings"].get(name) != value
    ]
