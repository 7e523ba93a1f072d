"""Verdicts without a fingerprint, from icl 0.1.0 or typed by hand, which name their item by `row` or `path`."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from icl.readers.cells import find_column
from icl.utils.errors import InputError


def match_by_position(
    verdicts: pd.DataFrame, path: Path, identity: pd.DataFrame, given: pd.Series
) -> Iterator[tuple[int, int]]:
    """Yield each verdict's row with its item's index. Nothing else verifies them, so any mismatch refuses the file."""
    key = identity.columns[0]
    expected = identity.assign(given=given).astype(str).apply(lambda column: column.str.strip())
    checked_columns = [name for name in expected if name in verdicts and name != key]
    indices_by_name = expected.groupby(key).groups
    for row, name in verdicts[find_column(verdicts, key, path)].items():
        if name not in indices_by_name:
            raise InputError(
                f"{path}, row {row}: the data has no {key} {name!r}. Were these verdicts made on other data?"
            )
        candidates = expected.loc[indices_by_name[name], checked_columns]
        is_equal = candidates == verdicts.loc[row, checked_columns]
        if "given" in is_equal:
            is_equal["given"] |= candidates.given == verdicts.label[row]  # corrected in the data since
        if not is_equal.all(axis=1).any():
            values = ", ".join(f"{column} {value!r}" for column, value in candidates.iloc[0].items())
            raise InputError(
                f"{path}, row {row} does not match the data, where {key} {name} has {values}. Has the data changed?"
            )
        yield from ((row, index) for index in candidates.index[is_equal.all(axis=1)])
