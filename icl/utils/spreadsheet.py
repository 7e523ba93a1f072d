"""Write CSV in which users' text stays text."""

import re
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[=+\-@]")  # a plain negative number is no formula


def escape_formula(cell: Any) -> Any:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if escape_formula(cell[1:]) == cell else cell


def format_csv(table: pd.DataFrame) -> str:
    escaped = table.map(escape_formula).rename(columns=escape_formula)
    return escaped.to_csv(index=False, float_format="%.4f", lineterminator="\n")
