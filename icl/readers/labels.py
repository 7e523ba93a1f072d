"""A column of labels: spellings of one class, and whether the values are classes at all."""

import unicodedata

import pandas as pd

from icl.readers.cells import normalize_name
from icl.readers.limits import MAX_CLASSES
from icl.utils.errors import InputError


def get_spelling_key(label: str) -> str:
    composed = unicodedata.normalize("NFC", label.strip())
    return composed if len(composed) == 1 else normalize_name(label)


def merge_spellings(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give `Cat`, `cat` and `cat ` their commonest spelling, and say so. `a` and `A` stay apart."""
    spellings: dict[str, list[str]] = {}
    for label in labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        spellings.setdefault(get_spelling_key(label), []).append(label)
    merges = [
        f"Merged the labels {', '.join(map(repr, group))} into {group[0].strip()!r}."
        for key, group in spellings.items()
        if key and len(group) > 1
    ]
    return labels.map({label: group[0].strip() for group in spellings.values() for label in group}), merges


def check_classes(labels: pd.Series, source: object) -> None:
    counts = labels[labels != ""].value_counts()
    if len(counts) < 2:
        found = f"only the class {counts.index[0]!r}" if len(counts) else "no labelled rows or images"
        raise InputError(f"{source} has {found}. At least two classes are needed.")
    if len(counts) > MAX_CLASSES:
        raise InputError(f"{source} has {len(counts):,} classes, over the limit of {MAX_CLASSES:,}. Is --label right?")
    numbers = pd.to_numeric(counts.index.str.replace(",", "."), errors="coerce")
    if (counts.median() < 2 and len(counts) > 10) or (
        len(counts) > 20 and numbers.notna().all() and (numbers % 1).to_numpy().any()
    ):
        raise InputError(
            f"The labels of {source} look like ids or measurements, not classes: {len(counts):,} different values, "
            f"such as {counts.index[0]!r}. Is --label right?"
        )
    if counts.sum() < 10:
        raise InputError(f"{source} has only {counts.sum()} labelled rows or images. At least 10 are needed.")
