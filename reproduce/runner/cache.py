"""Finished trainings on disk, so that a run resumes and scripts share their trainings."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path

import joblib

from icl.reproduce.runner.code_digest import compute_code_digest
from icl.reproduce.runner.provenance import get_library_versions
from icl.reproduce.runner.worker import RecordedResult, run_recorded_task
from icl.training.task import IndexedSubset, TrainingTask
from icl.utils.files import get_cache_directory, replace_file


def compute_task_key(task: TrainingTask) -> str:
    """A digest of everything that determines the result: every field of `task`, the code and the libraries."""
    code_digest = compute_code_digest(run_recorded_task, task.estimator)
    return joblib.hash([_hash_value(vars(task)), code_digest, get_library_versions()])


def _hash_value(value: object) -> str:
    """Each array is hashed alone. Pickled together, equal arrays would hash differently when they are one object."""
    if isinstance(value, IndexedSubset):
        value = vars(value)
    if isinstance(value, dict):
        value = tuple(sorted(value.items()))
    return joblib.hash("".join(map(_hash_value, value)) if isinstance(value, tuple) else value)


@dataclass(frozen=True)
class TrainingCache:
    directory: Path = field(default_factory=lambda: get_cache_directory() / "trainings")

    def load(self, key: str) -> RecordedResult | None:
        """None if the entry is missing or damaged, so that it is trained again."""
        try:
            return pickle.loads((self.directory / f"{key}.pickle").read_bytes())
        except OSError, EOFError, ValueError, pickle.UnpicklingError:
            return None

    def save(self, key: str, result: RecordedResult) -> None:
        with replace_file(self.directory / f"{key}.pickle") as temporary:
            temporary.write_bytes(pickle.dumps(result))
