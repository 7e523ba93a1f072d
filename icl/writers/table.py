"""A corrected copy of a table, in the table's own format."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from icl.readers.cells import TableLayout, read_cells
from icl.readers.formats import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from icl.utils.errors import InputError
from icl.writers.delimited import write_delimited
from icl.writers.edits import Edits
from icl.writers.parquet import write_parquet
from icl.writers.workbook import write_workbook


def write_table(source: Path, target: Path, layout: TableLayout, column: str, edits: Edits, encoding: str) -> None:
    expected = read_cells(source, [column], encoding)
    edits = replace(edits, given=expected[column])  # so that an example has exactly the class's spelling
    if source.suffix.lower() in PARQUET_SUFFIXES:
        write_parquet(source, target, layout.columns.index(column), edits)
    elif source.suffix.lower() in WORKBOOK_SUFFIXES:
        write_workbook(source, target, layout, layout.columns.index(column), edits)
    else:
        write_delimited(source, target, layout, layout.columns.index(column), edits, encoding)
    expected.loc[edits.labels.index, column] = edits.labels
    if not _have_equal_cells(expected.drop(edits.removed), read_cells(target, [column], encoding)):
        raise InputError(f"Cannot change {source} without affecting other cells. Save it as CSV, and apply to that.")


def _have_equal_cells(expected: pd.DataFrame, written: pd.DataFrame) -> bool:
    """An unnamed column disappears from `written` if its only cells were in removed rows."""
    return expected.reset_index(drop=True).equals(
        written.reindex(columns=expected.columns, fill_value="").astype(str).reset_index(drop=True)
    )
