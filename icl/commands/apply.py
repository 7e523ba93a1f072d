"""`icl apply`: write a corrected copy of the data."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from icl.modalities.base import ContentDescription
from icl.modalities.dataset import Dataset, read_dataset
from icl.readers.options import ReadOptions
from icl.review.verdicts import NEW_CLASS, REMOVE, Review, add_verdict_table, read_review, read_verdict_table
from icl.utils.errors import InputError
from icl.utils.text import format_list
from icl.writers.directory import write_directory
from icl.writers.edits import Edits
from icl.writers.table import write_table


@dataclass(frozen=True)
class ApplyOptions:
    verdict_paths: Sequence[Path]
    accept_threshold: float | None
    run: Path | None
    label_column: str | None
    read: ReadOptions


def apply_verdicts(source: Path, target: Path, options: ApplyOptions) -> str:
    """Returns the list of changes."""
    _check_target(source, target)
    flagged = _read_flagged(options.run) if options.run else None
    dataset = read_dataset(source, options.label_column or _find_label_column(options, flagged), (), options.read)
    content = dataset.modality.describe_content(dataset.items)
    review = read_review(options.verdict_paths, dataset, content, options.read.encoding)
    accepted = Review()
    if options.run and flagged is not None:
        accepted = _accept_suggestions(flagged, options.run, options.accept_threshold, dataset, content)
    suggestions = accepted.get_labels().drop(list(review.verdicts), errors="ignore")  # a verdict overrides it
    labels = pd.concat([review.get_labels(), suggestions]).sort_index()
    edits = Edits(labels[labels != dataset.given[labels.index]], review.list_items(REMOVE), dataset.given)

    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".icl-", dir=target.parent) as staging:
        temporary = Path(staging, target.name)
        if dataset.layout:
            write_table(source, temporary, dataset.layout, dataset.label_column, edits, options.read.encoding)
            temporary.chmod(source.stat().st_mode | 0o600)  # as private as the input
        else:
            write_directory(source, temporary, edits)
        _check_target(source, target)
        temporary.rename(target)
    return "\n".join([*_describe_edits(dataset, edits, suggestions.index, target), *review.notes, *accepted.notes])


def _check_target(source: Path, target: Path) -> None:
    if target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--out {target} is the input, or lies inside it. The input is never changed.")
    if target.exists(follow_symlinks=False):
        raise InputError(f"--out {target} already exists. Move it, or choose another path.")
    if source.is_file() and target.suffix.lower() != source.suffix.lower():
        raise InputError(f"The copy has the format of {source}, so --out must end in {source.suffix!r}: {target}")


def _read_flagged(run: Path) -> pd.DataFrame:
    if not (run / "flagged.csv").exists():
        raise InputError(f"{run} has no flagged.csv. Name the --out directory of `icl clean`, or run that again.")
    return read_verdict_table(run / "flagged.csv", "suggested", "utf-8")


def _find_label_column(options: ApplyOptions, flagged: pd.DataFrame | None) -> str | None:
    tables = [*(read_verdict_table(path, "label", options.read.encoding) for path in options.verdict_paths), flagged]
    names = {name for table in tables if table is not None for name in table.get("label_column", ())} - {""}
    if len(names) > 1:
        raise InputError(f"The verdicts are on different columns: {sorted(names)}. Name one with --label.")
    return names.pop() if names else None


def _accept_suggestions(
    flagged: pd.DataFrame, run: Path, threshold: float | None, dataset: Dataset, content: ContentDescription
) -> Review:
    review, rows = Review(), flagged[pd.to_numeric(flagged.p_wrong, errors="coerce") >= threshold]
    add_verdict_table(review, rows.assign(action=NEW_CLASS), run / "flagged.csv", dataset, content)
    return review


def _describe_edits(dataset: Dataset, edits: Edits, unreviewed: pd.Index, target: Path) -> list[str]:
    names = dataset.name_items(edits.labels.index.union(edits.removed))
    lines = [
        f"{name}: {dataset.given[index] or '(no label)'} → {edits.labels.get(index, '(removed)')}"
        + (" (not reviewed)" if index in unreviewed else "")
        for index, name in names.items()
    ]
    if copies := dataset.modality.list_label_copies():
        lines.append(
            f"Not changed, so they still hold the old labels: {format_list(copies)}. Correct or --ignore them."
        )
    noun = dataset.modality.item_noun
    return [*lines, f"Wrote {target}: changed {len(edits.labels):,} labels and removed {len(edits.removed):,} {noun}."]
