"""A CSV, TSV, xlsx or Parquet file as a table of text. Typing it here would change labels such as 007 and NA."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from icl.readers import formats
from icl.readers.limits import check_row_count
from icl.utils.errors import InputError

MAX_HEADER_ROW = 50


@dataclass(frozen=True)
class TableLayout:
    """Where the cells are in their file."""

    grid_name: str  # the separator, or the sheet's name
    columns: list[str]  # by position, with those that hold nothing
    lines: pd.DataFrame  # for each row, `line` and `last_line`; Parquet has neither


def read_cells(path: Path, expected_columns: Iterable[str], encoding: str = "utf-8") -> pd.DataFrame:
    return read_table(path, expected_columns, encoding)[0]


def read_table(path: Path, expected_columns: Iterable[str], encoding: str) -> tuple[pd.DataFrame, TableLayout]:
    """The rows under the header, which is the first row that names the most of `expected_columns`.

    The index counts rows from 1, skipping empty ones. `attrs["separator"]` is the file's, if it has one.
    """
    if path.suffix.lower() in formats.PARQUET_SUFFIXES:
        table = formats.read_parquet(path)
        return table, TableLayout("", list(table), table[[]])
    expected_columns = {normalize_name(name) for name in expected_columns}
    is_workbook = path.suffix.lower() in formats.WORKBOOK_SUFFIXES
    grids = formats.open_sheets(path) if is_workbook else formats.open_delimited(path, encoding)
    candidates = []
    for name, grid in grids.items():
        rows = _read_first_rows(grid)
        candidates += [(_score_header(rows, index, expected_columns), name, index) for index in range(len(rows))]
    if not candidates:
        raise InputError(f"{path} is empty.")
    _, name, header_index = max(candidates, key=lambda candidate: candidate[0])
    table, layout = _build_table(islice(grids[name](), header_index, None), name, path)
    table.attrs["separator"] = None if is_workbook else name
    return table, layout


def normalize_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def find_column(table: pd.DataFrame, name: str, path: Path) -> str:
    """The table's own spelling of a column's name."""
    matches = (
        [name]
        if name in table
        else [candidate for candidate in table if normalize_name(candidate) == normalize_name(name)]
    )
    if len(matches) != 1:
        raise InputError(f"{path} has no column {name!r}. Its columns are: {', '.join(table.columns)}.")
    return matches[0]


def _score_header(rows: list[list[str]], index: int, expected_columns: set[str]) -> tuple[int, ...]:
    """A sort key under which the likeliest header row is the greatest."""
    row = rows[index]
    filled_count = sum(map(bool, row))
    could_be_header = filled_count > 1 or len(row) == len(rows[-1]) == 1
    match_count = len(expected_columns & set(map(normalize_name, row))) if could_be_header else 0
    same_width_count = sum(len(other) == len(row) > 1 for other in rows)
    return match_count, same_width_count > 1, filled_count > 1, -index if match_count else filled_count, -index


def _read_first_rows(grid: formats.Grid) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(record.cells for record in islice(grid(), MAX_HEADER_ROW))
    except InputError:  # quotes break under the wrong separator; under the right one, the full read says so
        return rows or [[]]
    return rows


def _build_table(records: Iterator[formats.Record], grid_name: str, path: Path) -> tuple[pd.DataFrame, TableLayout]:
    header = next((record.cells for record in records), None)
    if not header:
        raise InputError(f"{path} has no header row.")
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{path} has two columns named {repeated[0]!r}. Rename one.")
    named_count = max((index + 1 for index, name in enumerate(header) if name), default=0)
    body, lines = [], []
    for line, last_line, row in records:
        if not any(row) or row == header:
            continue
        if len(row) < named_count or any(row[len(header) :]):
            raise InputError(
                f"{path}, row {line}: {len(row)} cells under a header of {len(header)}, starting {row[0][:40]!r}. "
                "Remove the row, or put quotation marks around a cell that holds the separator."
            )
        body.append((row + [""] * len(header))[: len(header)])
        lines.append((line, last_line))
        check_row_count(len(body), path)
    names = [name or f"column {index}" for index, name in enumerate(header, 1)]
    table = pd.DataFrame(body, columns=names, index=range(1, len(body) + 1), dtype=str)
    is_used = [bool(own_name) or (table[name] != "").any() for own_name, name in zip(header, names, strict=True)]
    layout = TableLayout(grid_name, names, pd.DataFrame(lines, table.index, ["line", "last_line"]))
    return table.loc[:, is_used], layout
