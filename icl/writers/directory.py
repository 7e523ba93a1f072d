"""A corrected copy of a tree of class directories."""

import shutil
from itertools import count
from pathlib import Path, PurePosixPath

from icl.readers.images import list_directory
from icl.utils.errors import InputError
from icl.writers.edits import Edits


def write_directory(source: Path, target: Path, edits: Edits) -> None:
    image_paths, other_paths = list_directory(source)
    paths = dict(enumerate(map(PurePosixPath, image_paths), 1))
    for name in set(edits.labels) - set(edits.examples):
        if name.startswith(".") or set(name) & set('/\\:*?"<>|') or not name.isprintable():
            raise InputError(f"The new class {name!r} cannot be the name of a directory. Rename it.")
    unchanged = [str(path) for index, path in paths.items() if index not in edits.labels and index not in edits.removed]
    for path in [*unchanged, *other_paths]:
        _copy_file(source / path, target / path)
    for index, name in edits.labels.items():
        directory = paths[edits.examples[name]].parts[0] if name in edits.examples else name
        parts = paths[index].parts
        _copy_file(source / paths[index], _find_unused_path(target.joinpath(directory, *(parts[1:] or parts))))


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)


def _find_unused_path(path: Path) -> Path:
    """Two classes often number their files alike."""
    candidates = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())
