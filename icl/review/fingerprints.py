"""A fingerprint identifies an item by its content, so that a verdict follows it through edits of the data set.

It reads `f1:SLOT.SLOT…:K/N`. A slot is a hash of a column's name and a hash of the item's value there. Beyond
MAX_OWN_SLOTS, the remaining columns share one slot. The item is the Kth of N with this content and this label.
"""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from icl.modalities.base import ContentDescription
from icl.readers.cells import normalize_name

MAX_OWN_SLOTS = 64
_NAME_LENGTH, _VALUE_LENGTH = 4, 8
_SLOT = rf"[\w-]{{{_NAME_LENGTH + _VALUE_LENGTH}}}"
_PATTERN = re.compile(rf"f1:({_SLOT}(?:\.{_SLOT})*):([1-9]\d*)/([1-9]\d*)")


@dataclass(frozen=True)
class Fingerprint:
    names: tuple[str, ...]
    values: tuple[str, ...]
    occurrence: int
    copy_count: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not (match := _PATTERN.fullmatch(text)) or int(match[2]) > int(match[3]):
            return None
        slots = match[1].split(".")
        names, values = tuple(slot[:_NAME_LENGTH] for slot in slots), tuple(slot[_NAME_LENGTH:] for slot in slots)
        return cls(names, values, int(match[2]), int(match[3]))


def compute_fingerprints(content: ContentDescription, given: pd.Series, index: pd.Index) -> pd.Series:
    """For the items in `index`."""
    public = content.values.drop(columns=list(content.private_columns))
    by_distinctness = list(public.nunique().sort_index().sort_values(ascending=False, kind="stable").index)
    slots = [[name] for name in sorted(by_distinctness[:MAX_OWN_SLOTS])]
    slots += [sorted(by_distinctness[MAX_OWN_SLOTS:])] if len(by_distinctness) > MAX_OWN_SLOTS else []
    texts = pd.Series("f1:", index, str) + _format_slots(content.values.loc[index], slots)
    if content.private_columns:
        is_ambiguous = public.duplicated(keep=False)[index]
        rows = content.values.loc[index[is_ambiguous]]
        texts[is_ambiguous] += "." + _format_slots(rows, [[name] for name in sorted(content.private_columns)])
    copies = given.groupby([given, *(content.values[name] for name in content.values)])
    occurrences, copy_counts = (copies.cumcount() + 1)[index], copies.transform("size")[index]
    return texts + ":" + occurrences.astype(str) + "/" + copy_counts.astype(str)


def resolve_slots(names: Sequence[str], content: ContentDescription) -> dict[str, list[str]]:
    """The columns of those slots among `names` that the data still has."""
    columns = pd.Series({column: _hash_names([column]) for column in content.values}).drop_duplicates(keep=False)
    slots = {name: [column] for column, name in columns.items() if name in names}
    remaining = sorted(set(content.values).difference(*slots.values()))
    for candidate in (remaining, [name for name in remaining if name not in content.private_columns]):
        if _hash_names(candidate) in names:
            slots[_hash_names(candidate)] = candidate
    return slots


def hash_values(values: pd.DataFrame) -> pd.Series:
    rows = values.to_numpy().tolist()
    return pd.Series([_hash_texts(row, _VALUE_LENGTH) for row in rows], values.index, str)


def _format_slots(values: pd.DataFrame, slots: list[list[str]]) -> pd.Series:
    texts = [_hash_names(columns) + hash_values(values[columns]) for columns in slots]
    return texts[0].str.cat(texts[1:], sep=".") if len(texts) > 1 else texts[0]


def _hash_names(columns: Sequence[str]) -> str:
    return _hash_texts([normalize_name(name) for name in columns], _NAME_LENGTH)


def _hash_texts(texts: Sequence[str], length: int) -> str:
    digest = hashlib.blake2b("\0".join(texts).encode(), digest_size=6).digest()
    return base64.urlsafe_b64encode(digest).decode()[:length]
