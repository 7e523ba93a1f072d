"""A directory of result CSVs, figures and the JSON records of how they were measured."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from icl.utils.errors import InputError
from icl.utils.files import replace_files

RECORD_FORMAT = 2

type Record = dict[str, Any]


@dataclass(frozen=True)
class ResultDirectory:
    path: Path

    @contextmanager
    def stage_changes(self) -> Iterator[ResultDirectory]:
        """Yield a directory to write to. Its files then replace those here together, or not at all."""
        with replace_files(self.path) as staging:
            yield ResultDirectory(staging)

    def has_table(self, name: str) -> bool:
        return (self.path / f"{name}.csv").exists()

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        table.to_csv(self.path / f"{name}.csv", index=False, float_format="%.6g", lineterminator="\n")

    def read_table(self, name: str) -> pd.DataFrame:
        try:
            return pd.read_csv(self._find_file(f"{name}.csv"))
        except (pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeError) as error:
            raise InputError(f"{self.path / name}.csv is damaged: {error}") from error

    def read_summary(self, name: str) -> pd.DataFrame:
        """A table of means over seeds. In format 1, every row has all the seeds of the record."""
        table = self.read_table(name)
        if "seed_count" not in table:
            table["seed_count"] = len(self.read_record(name)["settings"]["seeds"])
        return table

    def write_record(self, name: str, record: Record) -> None:
        text = json.dumps({"format": RECORD_FORMAT} | record, indent=1, ensure_ascii=False)
        (self.path / f"{name}.json").write_text(text + "\n", encoding="utf-8")

    def read_record(self, name: str) -> Record:
        try:
            record = json.loads(self._find_file(f"{name}.json").read_bytes())
        except (json.JSONDecodeError, UnicodeError) as error:
            raise InputError(f"{self.path / name}.json is damaged: {error}") from error
        if record.get("format", 1) > RECORD_FORMAT:
            raise InputError(f"{self.path / name}.json has format {record['format']}. Upgrade icl to read it.")
        return record if "format" in record else _migrate_format_1(record)

    def is_quick(self, name: str) -> bool:
        return bool(self.read_record(name)["settings"].get("quick"))

    def _find_file(self, name: str) -> Path:
        if not (self.path / name).exists():
            raise InputError(f"{name} has not been measured: it is not in {self.path}.")
        return self.path / name


def _migrate_format_1(record: Record) -> Record:
    settings = record.setdefault("settings", {})
    settings["quick"] = record.get("note", "").startswith("Not ")
    if "test_points" in settings:  # it was the sum over the repeats
        settings["test_points"] //= len(settings["seeds"])
    return record | {"format": 1}


COMMITTED = ResultDirectory(Path(__file__).resolve().parents[1] / "results")
