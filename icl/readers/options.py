"""What the user says about a file's format, where its content does not show it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    decimal: str | None = None
    dates: str | None = None  # "day-first" or "month-first"
