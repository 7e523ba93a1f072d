"""Find the item that each verdict was given on, or the reason why that is not certain."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from icl.modalities.base import ContentDescription
from icl.review.fingerprints import Fingerprint, hash_values, resolve_slots

GONE, CHANGED = "its item is gone or has changed", "its item has another label now"
AMBIGUOUS, TOO_FEW_COLUMNS = "several items match it", "too few of its columns remain to identify it"
REMOVED = "removed"
MAX_REPEATED_FRACTION = 0.01  # without some of its columns, a match needs the others to be nearly unique

type Match = int | str  # the item's index, or one of the reasons above


@dataclass(frozen=True)
class Query:
    fingerprint: Fingerprint
    given: str  # the item's label when it was reviewed
    label: str | None  # after the verdict is applied; None if that removes it
    path: str  # among copies of an image, the reviewed one


def match_queries(
    queries: Sequence[Query], content: ContentDescription, given: pd.Series, paths: pd.Series
) -> list[Match]:
    matches = _match_on_columns(queries, content, given, paths)
    # An export may number its rows anew. That shows as a failure of most verdicts, and not of single ones.
    counters = [name for name in content.values if _is_row_counter(content.values[name])]
    if counters and _count_found(matches) < len(matches) / 2:
        without_counters = ContentDescription(content.values.drop(columns=counters), content.private_columns)
        return max(matches, _match_on_columns(queries, without_counters, given, paths), key=_count_found)
    return matches


def _match_on_columns(
    queries: Sequence[Query], content: ContentDescription, given: pd.Series, paths: pd.Series
) -> list[Match]:
    by_names = defaultdict(list)
    for query in dict.fromkeys(queries):
        by_names[query.fingerprint.names].append(query)
    matches: dict[Query, Match] = {}
    for names, group in by_names.items():
        slots = resolve_slots(names, content)
        compared = content.values[[column for columns in slots.values() for column in columns]]
        if len(slots) < len(names) and (not slots or compared.duplicated().mean() > MAX_REPEATED_FRACTION):
            matches |= dict.fromkeys(group, TOO_FEW_COLUMNS)
            continue
        keys = [tuple(query.fingerprint.values[names.index(name)] for name in slots) for query in group]
        candidates = _find_candidates(compared, list(slots.values()), keys)
        claimed: set[int] = set()
        for query, key in sorted(zip(group, keys, strict=True), key=lambda pair: pair[0].fingerprint.occurrence):
            matches[query] = match = _select_item(query, candidates.get(key, []), claimed, content.values, given, paths)
            claimed |= {match} if isinstance(match, int) else set()
    return [matches[query] for query in queries]


def _find_candidates(
    values: pd.DataFrame, slots: list[list[str]], keys: list[tuple[str, ...]]
) -> dict[tuple, list[int]]:
    """The items that have each key. Only those that match the earlier slots are hashed for a later one."""
    hashes = values[[]].copy()
    for position, columns in enumerate(slots):
        hashes[position] = hash_values(values.loc[hashes.index, columns])
        hashes = hashes[hashes[position].isin({key[position] for key in keys})]
    candidates = defaultdict(list)
    for index, *key in hashes.itertuples():
        candidates[tuple(key)].append(int(index))
    return candidates


def _select_item(
    query: Query, candidates: list[int], claimed: set[int], values: pd.DataFrame, given: pd.Series, paths: pd.Series
) -> Match:
    """Matching is idempotent: after `icl apply`, a verdict finds the item that it changed and not another copy."""
    labels, copy_count = given[candidates], query.fingerprint.copy_count
    unchanged = labels.index[labels == query.given].tolist()
    if same_path := [index for index in unchanged if query.path and paths[index] == query.path]:
        return same_path[0]
    if len(unchanged) >= copy_count:
        return _select_copy(unchanged, unchanged[query.fingerprint.occurrence - 1], values)
    if query.label is None:
        return REMOVED
    corrected = labels.index[labels == query.label].tolist()
    if unclaimed := [index for index in corrected if index not in claimed]:
        return _select_copy(corrected, unclaimed[0], values)
    return CHANGED if candidates and not unchanged else GONE


def _select_copy(copies: list[int], selected: int, values: pd.DataFrame) -> Match:
    """Copies are interchangeable only if no column distinguishes them."""
    return selected if len(copies) == 1 or len(values.loc[copies].drop_duplicates()) == 1 else AMBIGUOUS


def _is_row_counter(values: pd.Series) -> bool:
    if len(values) < 2 or values.iloc[0] not in ("0", "1"):
        return False
    return values.tolist() == (np.arange(len(values)) + int(values.iloc[0])).astype(str).tolist()


def _count_found(matches: list[Match]) -> int:
    return sum(isinstance(match, int) for match in matches)
