"""Read the user's labelled data, and select its modality."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from icl.modalities.base import Items, Modality
from icl.modalities.image import ImageModality, build_image_items
from icl.modalities.table import TableModality
from icl.readers import images
from icl.readers.cells import TableLayout, find_column, normalize_name, read_table
from icl.readers.columns import FEATURE_TYPES, infer_column_types
from icl.readers.labels import check_classes, merge_spellings
from icl.readers.options import ReadOptions
from icl.utils.errors import InputError
from icl.utils.text import escape_surrogates, format_list

MODALITIES: tuple[type[Modality], ...] = (TableModality, ImageModality)
_SPLIT_NAMES = {"train", "training", "test", "testing", "val", "valid", "validation"}
_UNUSED_COLUMN_REASONS = {
    "id": "as they look like ids",
    "empty": "as they never vary",
    "copy": "as they restate the label",
}


@dataclass(frozen=True)
class Dataset:
    modality: Modality
    items: Items
    given: pd.Series  # on the index of `items`; "" where there is no label
    notes: list[str]
    label_column: str = ""  # these two are for labels that come from a table
    layout: TableLayout | None = None

    def get_lines(self) -> pd.Series:
        """The number that an editor or a spreadsheet shows for each item, if there is one."""
        lines = self.layout.lines.get("line") if self.layout else None
        return pd.Series(lines, self.given.index, "Int64")

    def name_items(self, index: pd.Index) -> pd.Series:
        """By what a reader would look for: the path of an image, or else the line, or else the row."""
        identity, lines = self.items.identity.loc[index], self.get_lines()[index]
        if identity.columns[0] == "path":
            return identity.path
        return ("line " + lines.astype(str)).where(lines.notna(), "row " + identity.row.astype(str))


def read_dataset(source: Path, label_column: str | None, ignored: Sequence[str], options: ReadOptions) -> Dataset:
    if source.is_dir():
        return _read_class_directories(source)
    cells, layout = read_table(source, [label_column or "label"], options.encoding)
    label_column, notes = _find_label_column(cells, label_column, source), []
    if len(cells) and _ends_with_totals(cells):
        cells, notes = cells.iloc[:-1].copy(), ["Skipped the last row, which holds totals."]
    given, merge_notes = merge_spellings(cells.pop(label_column))
    check_classes(given, source)
    notes += merge_notes
    ignored = [find_column(cells, name, source) for name in ignored]
    if path_column := images.find_path_column(cells.drop(columns=ignored), source):
        items = build_image_items(list(cells[path_column]), images.resolve_paths(cells[path_column], source))
        if unused := [name for name in cells if name != path_column]:
            notes.append(f"Learned from the images alone, and not from: {format_list(unused)}.")
        return Dataset(ImageModality(), items, given, notes, label_column, layout)
    modality = _build_table_modality(cells, given, ignored, notes, source)
    return Dataset(modality, modality.build_items(cells), given, notes, label_column, layout)


def _read_class_directories(directory: Path) -> Dataset:
    paths, other_paths = images.list_directory(directory)
    items = build_image_items(paths, [directory / path for path in paths])
    # macOS and other systems compose accents differently.
    given = items.identity.path.map(
        lambda path: unicodedata.normalize("NFC", path.split("/")[0]) if "/" in path else ""
    )
    if set(given.str.lower()) - {""} <= _SPLIT_NAMES and (items.identity.path.str.count("/") > 1).any():
        raise InputError(f"{directory} holds splits, not classes. Name one of them, such as {directory / given.max()}.")
    check_classes(given, directory)
    notes = []
    if other_paths:
        names = format_list(map(escape_surrogates, other_paths))
        notes.append(f"Skipped {len(other_paths):,} files that are not images: {names}.")
    return Dataset(ImageModality(), items, given, notes)


def _build_table_modality(
    cells: pd.DataFrame, given: pd.Series, ignored: Sequence[str], notes: list[str], source: Path
) -> TableModality:
    column_types = infer_column_types(cells) | dict.fromkeys(ignored, "ignored")
    for name, column_type in column_types.items():
        if column_type in ("number", "category", "text") and _restates_label(cells[name], given):
            column_types[name] = "copy"
    for column_type, reason in _UNUSED_COLUMN_REASONS.items():
        if names := [name for name in column_types if column_types[name] == column_type]:
            notes.append(f"Columns not used as features, {reason}: {format_list(names)}.")
    if not set(column_types.values()) & set(FEATURE_TYPES):
        raise InputError(" ".join([f"{source} has no column to learn from.", *notes]))
    return TableModality(column_types)


def _find_label_column(cells: pd.DataFrame, name: str | None, source: Path) -> str:
    if name is not None or "label" in map(normalize_name, cells.columns):
        return find_column(cells, name or "label", source)
    if len(cells.columns) == 2 and (path_column := images.find_path_column(cells, source)):
        return cells.columns.drop(path_column)[0]
    raise InputError(
        f"Name the column of labels with --label. The columns of {source} are: {', '.join(cells.columns)}."
    )


def _ends_with_totals(cells: pd.DataFrame) -> bool:
    filled = ((name, cell) for name, cell in cells.iloc[-1].items() if cell)
    name, first_cell = next(filled, (cells.columns[0], ""))
    is_total = normalize_name(first_cell).rstrip(":") in ("total", "totals", "grand total", "sum")
    return is_total and (cells[name] == first_cell).sum() == 1


def _restates_label(cells: pd.Series, given: pd.Series) -> bool:
    """A class code beside the class name would confirm every wrong label."""
    cells, given = cells[given != ""], given[given != ""]
    return cells.nunique() == given.nunique() == len(pd.DataFrame({"cell": cells, "given": given}).drop_duplicates())
