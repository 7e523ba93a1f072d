"""Users' text in messages."""

import re
from collections.abc import Iterable


def format_list(names: Iterable[str], max_count: int = 10) -> str:
    names = list(names)
    return ", ".join(names[:max_count]) + (f" and {len(names) - max_count:,} more" if len(names) > max_count else "")


def escape_control_characters(text: str) -> str:
    """For a terminal, which would act on them."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def escape_surrogates(path: str) -> str:
    """A file name that is not valid UTF-8, as text that can be written."""
    return path.encode(errors="backslashreplace").decode()
