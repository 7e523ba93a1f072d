"""Read verdict files, attach each verdict to its item, and merge the reviewers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from icl.modalities.base import ContentDescription
from icl.modalities.dataset import Dataset
from icl.readers.cells import find_column, normalize_name, read_cells
from icl.readers.labels import get_spelling_key
from icl.review.fingerprints import Fingerprint
from icl.review.matching import REMOVED, Match, Query, match_queries
from icl.review.positional import match_by_position
from icl.utils.errors import InputError
from icl.utils.spreadsheet import unescape_formula
from icl.utils.text import format_list

NEW_CLASS, NOT_SURE, REMOVE = "new class", "not sure", "remove"
FIELDS = ["given", "label", "action", "original", "label_column", "fingerprint"]


@dataclass(frozen=True)
class Verdict:
    label: str  # empty for NOT_SURE and REMOVE
    action: str
    original: str  # the item's label when it was first reviewed
    location: str = field(compare=False)


@dataclass
class Review:
    verdicts: dict[int, Verdict] = field(default_factory=dict)  # by the item's index
    unmatched: list[dict[str, str]] = field(default_factory=list)  # rows of the files, which the next download keeps
    notes: list[str] = field(default_factory=list)

    def get_labels(self) -> pd.Series:
        return pd.Series({index: item.label for index, item in self.verdicts.items() if item.label}, dtype=str)

    def get_original_labels(self) -> pd.Series:
        return pd.Series({index: item.original for index, item in self.verdicts.items() if item.label}, dtype=str)

    def list_items(self, action: str) -> pd.Index:
        return pd.Index([index for index, item in self.verdicts.items() if item.action == action], int)

    def add_verdict(self, index: int, verdict: Verdict) -> None:
        earlier = self.verdicts.get(index)
        if earlier is None or earlier.action == NOT_SURE:
            self.verdicts[index] = verdict
        elif verdict.action != NOT_SURE and verdict.label != earlier.label:
            sides = (f"{item.location} says {item.label or item.action!r}" for item in (earlier, verdict))
            raise InputError(f"One item has two different verdicts: {' and '.join(sides)}. Delete one of them.")


def read_review(paths: Sequence[Path], dataset: Dataset, content: ContentDescription, encoding: str) -> Review:
    review = Review()
    for path in paths:
        add_verdict_table(review, read_verdict_table(path, "label", encoding), path, dataset, content)
    return review


def read_verdict_table(path: Path, label_field: str, encoding: str) -> pd.DataFrame:
    table = read_cells(path, ["row", "path", label_field, "fingerprint"], encoding).map(unescape_formula)
    table = table.rename(
        columns={name: key for name in table if (key := normalize_name(name)) in {*FIELDS, "row", "path"} - set(table)}
    )
    if label_field != "label":
        table = table.drop(columns="label", errors="ignore")
    return table.rename(columns={find_column(table, label_field, path): "label"})


def add_verdict_table(
    review: Review, table: pd.DataFrame, path: Path, dataset: Dataset, content: ContentDescription
) -> None:
    fields = table.reindex(columns=[*FIELDS, "path"], fill_value="").astype(str)
    fields["action"] = fields.action.map(normalize_name)
    fields = _respell_classes(fields[(fields.label != "") | (fields.action != "")], dataset.given, path)
    matches = list(_match_fingerprints(fields[fields.fingerprint != ""], path, dataset, content))
    failures = [f"row {row} ({match})" for row, match in matches if isinstance(match, str) and match != REMOVED]
    if failures and len(failures) == len(matches):
        raise InputError(f"No verdict of {path} matches the data: {format_list(failures, 3)}. Is it the right file?")
    if failures:
        review.notes.append(f"Not used from {path}, {len(failures):,} in all: {format_list(failures, 100)}.")
    if len(rows := fields.index[fields.fingerprint == ""]):
        key = dataset.items.identity.columns[0]
        positional = table.loc[rows].assign(**{name: fields[name] for name in ("label", "given") if name in table})
        matches += match_by_position(positional, path, dataset.items.identity, dataset.given)
        review.notes.append(
            f"{len(rows):,} verdicts of {path} have no fingerprint. They were matched by {key}, and cannot be checked "
            "against the content: they are right only if the data has not been reordered or edited since."
        )
    for row, match in matches:
        if isinstance(match, str):
            review.unmatched.append(table.loc[row].to_dict())
            continue
        given, label, action, original = fields.loc[row, FIELDS[:4]]
        verdict = Verdict(label, action, original or given or dataset.given[match], f"{path}, row {row}")
        review.add_verdict(match, replace(verdict, label="") if action in (NOT_SURE, REMOVE) else verdict)


def _respell_classes(fields: pd.DataFrame, given: pd.Series, path: Path) -> pd.DataFrame:
    """Spell each class as the data does, and refuse what may be a typing error."""
    classes = sorted(set(given) - {""})
    declared = [*fields.label[fields.action == NEW_CLASS], *fields.given[fields.fingerprint != ""]]
    spellings = {get_spelling_key(name): name for name in [*declared, *classes]}
    for row, label, action in fields[["label", "action"]].itertuples():
        if action not in ("", NEW_CLASS, NOT_SURE, REMOVE) or (action == NEW_CLASS and not label):
            raise InputError(
                f"{path}, row {row}: the action must be empty, {NOT_SURE!r}, {REMOVE!r}, or {NEW_CLASS!r} with a "
                f"label. Received: {action!r}"
            )
        if label and get_spelling_key(label) not in spellings:
            raise InputError(
                f"{path}, row {row}: {label!r} is not one of the classes: {format_list(classes, 30)}. "
                f"To add it, write {NEW_CLASS!r} in a column named action."
            )
    columns = fields[["given", "label", "original"]].map(lambda name: spellings.get(get_spelling_key(name), name))
    return fields.assign(**columns)


def _match_fingerprints(
    fields: pd.DataFrame, path: Path, dataset: Dataset, content: ContentDescription
) -> Iterator[tuple[int, Match]]:
    queries = []
    for row in fields.itertuples():
        if not (fingerprint := Fingerprint.parse(row.fingerprint)):
            raise InputError(f"{path}, row {row.Index}: the fingerprint is damaged, or is from a later version of icl.")
        label = {REMOVE: None, NOT_SURE: row.given}.get(row.action, row.label)
        queries.append(Query(fingerprint, row.given, label, row.path))
    paths = dataset.items.identity.get("path", dataset.given.str[:0])
    return zip(fields.index, match_queries(queries, content, dataset.given, paths), strict=True)
