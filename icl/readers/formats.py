"""CSV, workbooks and Parquet as rows of text."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import webencodings

from icl.readers.limits import check_row_count
from icl.utils.errors import InputError

PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = ",;\t|"


class Record(NamedTuple):
    line: int  # as an editor or a spreadsheet counts; a quoted cell may continue on further lines
    last_line: int
    cells: list[str]


type Grid = Callable[[], Iterator[Record]]  # each call starts again at the first row


def decode_text(path: Path, encoding: str) -> tuple[str, webencodings.Encoding]:
    try:
        text, used_encoding = webencodings.decode(path.read_bytes(), encoding, errors="strict")  # a BOM overrides it
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding} text. Save it as CSV UTF-8, or pass its encoding: --encoding windows-1252."
        ) from error
    except LookupError as error:
        raise InputError(f"Unknown --encoding {encoding!r}. Try windows-1252, utf-16 or shift_jis.") from error
    if "\0" in text:
        raise InputError(
            f"{path} is not {encoding} text: it holds zero bytes. Save it as CSV UTF-8, or pass --encoding."
        )
    return text, used_encoding


def open_delimited(path: Path, encoding: str) -> dict[str, Grid]:
    """A grid for each separator."""
    text, _ = decode_text(path, encoding)
    csv.field_size_limit(2**30)

    def split_rows(separator: str) -> Iterator[Record]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        line = 1
        try:
            for row in reader:
                yield Record(line, reader.line_num, [cell.strip() for cell in row])
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: a quotation mark is not closed or doubled ({error}).") from error

    return {separator: partial(split_rows, separator) for separator in SEPARATORS}


def open_sheets(path: Path) -> dict[str, Grid]:
    """A grid for each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def iterate_rows(rows: Sequence[Sequence[object]]) -> Iterator[Record]:
        return (Record(line, line, list(map(format_cell, row))) for line, row in enumerate(rows, 1))

    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            return {sheet.name: partial(iterate_rows, sheet.to_python(skip_empty_area=False)) for sheet in sheets}
    except CalamineError as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}") from error


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(path)
        check_row_count(file.metadata.num_rows, path)
        stored = file.read()
    except ArrowException as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error
    cells = {name.strip(): list(map(format_cell, stored[name].to_pylist())) for name in stored.column_names}
    return pd.DataFrame(cells, index=range(1, len(stored) + 1), dtype=str)


def format_cell(value: object) -> str:
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
