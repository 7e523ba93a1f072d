"""Decide what each column of text holds, and turn it into numbers, dates, categories or free text."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from icl.readers.options import ReadOptions
from icl.utils.errors import InputError

_MISSING = (
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "?",
    "-",
    "–",
    "—",
    ".",
    "inf",
    "-inf",
    "#div/0!",
    "#value!",
)
_NUMBER = {
    ".": r"[+-]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?)([eE][+-]?\d+)?",
    ",": r"[+-]?(\d+,?\d*|,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d*)?)([eE][+-]?\d+)?",
}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key|index|row|no|nr)\W*$|^unnamed|^column 1$|^__index)|[a-z]I[dD]$")
FEATURE_TYPES = ("number", "date", "category", "text")
MIN_PARSED_FRACTION = 0.9  # the other cells count as blank


def infer_column_types(cells: pd.DataFrame) -> dict[str, str]:
    """For each column: number, date, category, text, id or empty."""
    return {name: _infer_column_type(name, cells[name]) for name in cells}


def parse_columns(cells: pd.DataFrame, column_types: dict[str, str], options: ReadOptions) -> pd.DataFrame:
    numeric = {
        name: _strip_number_formatting(cells[name])
        for name, column_type in column_types.items()
        if column_type == "number"
    }
    marks = {name: _infer_decimal_mark(values) for name, values in numeric.items()}
    typed = {}
    for name, column_type in column_types.items():
        if column_type == "number":
            mark = marks[name] or options.decimal or _resolve_decimal_mark(name, numeric[name], marks, cells)
            typed[name] = _parse_numbers(numeric[name], mark)
        elif column_type == "date":
            dates = _parse_dates(name, _drop_missing(cells[name]), options.dates)
            parts = (
                (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds(),
                dates.dt.month,
                dates.dt.day_of_week,
                dates.dt.hour,
            )
            typed |= {f"{name}\n{index}": part.astype(float) for index, part in enumerate(parts)}
        elif column_type in ("category", "text"):
            typed[name] = cells[name].str.normalize("NFKC").str.replace(r"\s+", " ", regex=True).str.lower()
    return pd.DataFrame(typed, index=cells.index)


def describe_unparsed_cells(cells: pd.DataFrame, typed: pd.DataFrame, column_types: dict[str, str]) -> list[str]:
    """A note for each column of numbers or dates in which some text had to count as blank."""
    notes = []
    for name, column_type in column_types.items():
        if column_type in ("number", "date"):
            unparsed = _drop_missing(cells[name][typed[name if column_type == "number" else f"{name}\n0"].isna()])
            if len(unparsed):
                example = f"such as {unparsed.iloc[0][:40]!r} in row {unparsed.index[0]}"
                notes.append(
                    f"In {name}, cells that are not a {column_type} count as blank: {len(unparsed):,}, {example}."
                )
    return notes


def canonicalize_cells(cells: pd.Series) -> pd.Series:
    """One spelling for what another export of the same table may spell differently.

    Stored fingerprints depend on this function: a change needs a new fingerprint version.
    """
    canonical = (
        cells.str.normalize("NFKC").str.replace("−", "-").str.replace("\r\n", "\n").str.removesuffix(" 00:00:00")
    )
    is_decimal = canonical.str.fullmatch(r"-?(\d*[.,]\d+([eE][+-]?\d+)?|\d+[eE][+-]\d+)")
    numbers = canonical[is_decimal].str.replace(",", ".").astype(float)
    canonical[is_decimal] = [f"{number + 0.0:.{15 if number.is_integer() else 12}g}" for number in numbers]
    lower_case = canonical.str.lower()
    canonical = canonical.mask(lower_case.isin(["true", "false"]), lower_case)
    return canonical.mask(lower_case.isin(["na", "n/a", "#n/a", "nan", "null", "none"]), "")


def _drop_missing(cells: pd.Series) -> pd.Series:
    return cells[~cells.str.lower().isin(_MISSING)]


def _infer_column_type(name: str, cells: pd.Series) -> str:
    values = _drop_missing(cells)
    if cells.nunique() < 2 or values.empty:
        return "empty"
    distinct_fraction = values.nunique() / len(values)
    if _ID_NAME.search(name) and distinct_fraction > 0.5:
        return "id"
    sample = values.iloc[:: len(values) // 2000 + 1]
    stripped = _strip_number_formatting(sample)
    if max(stripped.str.fullmatch(pattern).mean() for pattern in _NUMBER.values()) >= MIN_PARSED_FRACTION:
        return "id" if distinct_fraction > 0.99 and _is_serial(values) else "number"
    if any(
        _apply_date_format(sample, date_format).notna().mean() >= MIN_PARSED_FRACTION
        for date_format in _guess_date_formats(sample)
    ):
        return "date"
    has_several_words = sample.str.count(r"\s+|[⺀-鿿]").mean() >= 1
    if has_several_words and (values.nunique() > 40 or distinct_fraction > 0.5):
        return "text"
    return "id" if distinct_fraction > 0.9 else "category"


def _is_serial(values: pd.Series) -> bool:
    digits = values.str.fullmatch(r"[0-9]+")
    if digits.mean() < MIN_PARSED_FRACTION:
        return False
    numbers = values[digits].astype(float)
    ordered = numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing
    return bool(ordered or values.str.match(r"0\d").any() or numbers.max() - numbers.min() < 2 * len(numbers))


def _strip_number_formatting(cells: pd.Series) -> pd.Series:
    stripped = (
        _drop_missing(cells)
        .str.normalize("NFKC")
        .str.replace("[ \u00a0\u202f'\u2019$€£¥%]", "", regex=True)
        .str.replace("−", "-")
    )
    return stripped.str.replace(r"^\((.*)\)$|^(.*)-$", r"-\1\2", regex=True)  # accounting formats for a negative number


def _infer_decimal_mark(values: pd.Series) -> str | None:
    point, comma = (values.str.fullmatch(_NUMBER[mark]).sum() for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _resolve_decimal_mark(name: str, values: pd.Series, marks: dict[str, str | None], cells: pd.DataFrame) -> str:
    """For a column that reads both ways, such as one that holds only 1.234 and 5."""
    ambiguous, others = values[values.str.contains("[.,]")], set(marks.values()) - {None}
    if len(others) == 1:
        return str(others.pop())
    if ambiguous.empty or (cells.attrs.get("separator") != ";" and not ambiguous.str.contains(",").any()):
        return "."
    raise InputError(
        f"Column {name!r}, row {ambiguous.index[0]}: {ambiguous.iloc[0]} can be read in two ways. "
        "Name the decimal mark with --decimal . or --decimal ,"
    )


def _parse_numbers(values: pd.Series, mark: str) -> pd.Series:
    """A cell that only reads with the other mark, as in a column typed by two people, is read with that one."""

    def parse(values: pd.Series, mark: str) -> pd.Series:
        values = values[values.str.fullmatch(_NUMBER[mark])]
        return values.str.replace("," if mark == "." else ".", "").str.replace(",", ".").astype(float)

    numbers = parse(values, mark)
    others = parse(values.drop(numbers.index), "," if mark == "." else ".")
    return pd.concat([numbers, others]).replace([np.inf, -np.inf], np.nan)


def _guess_date_formats(values: pd.Series) -> list[str]:
    with warnings.catch_warnings(action="ignore"):
        guesses = [
            guess_datetime_format(value, dayfirst=day_first)
            for value in values.iloc[:: len(values) // 10 + 1]
            if 5 < len(value) < 40
            for day_first in (False, True)
        ]
    if values.str.fullmatch(r"\d\d?[./-]\d\d?[./-]\d\d").any():
        guesses += [mark.join(order) for mark in "./-" for order in (("%m", "%d", "%y"), ("%d", "%m", "%y"))]
    date_formats = ["ISO8601" if guess.startswith("%Y-") else guess for guess in guesses if guess]
    return [date_format for date_format in dict.fromkeys(date_formats) if not re.match(r"%Y.%d", date_format)]


def _apply_date_format(values: pd.Series, date_format: str) -> pd.Series:
    return pd.to_datetime(values, format=date_format, errors="coerce", utc=True)


def _parse_dates(name: str, values: pd.Series, order: str | None) -> pd.Series:
    candidates = {
        date_format: _apply_date_format(values, date_format)
        for date_format in _guess_date_formats(values) or ["ISO8601"]
    }
    max_count = max(dates.count() for dates in candidates.values())
    best = {date_format: dates for date_format, dates in candidates.items() if dates.count() == max_count}
    if order:
        best = {
            date_format: dates
            for date_format, dates in best.items()
            if date_format.startswith("%d") == (order == "day-first")
        } or best
    first, *alternatives = best.values()
    for alternative in alternatives:
        if (differs := (alternative != first) & first.notna()).any():
            raise InputError(
                f"Column {name!r}, row {differs.idxmax()}: {values[differs.idxmax()]} can be read in two ways. "
                "Pass --dates day-first or --dates month-first."
            )
    return first
