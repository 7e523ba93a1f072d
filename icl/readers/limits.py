"""The largest input that the command takes."""

from icl.utils.errors import InputError

MAX_ROWS = 2_000_000
MAX_CLASSES = 5_000
MAX_PIXELS = 250_000_000


def check_row_count(row_count: int, source: object) -> None:
    if row_count > MAX_ROWS:
        raise InputError(f"{source} has more than the limit of {MAX_ROWS:,} rows or images. Split it, or use Python.")
