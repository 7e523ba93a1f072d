"""The output directory. Only files that `icl clean` wrote, and that nobody has edited since, are replaced."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from icl.utils.errors import InputError
from icl.utils.files import compute_checksum, replace_files

OUTPUT_NAMES = ("labels.csv", "flagged.csv", "report.html", "model")
MANIFEST_NAME = ".icl-checksums"


def check_output_directory(directory: Path, source: Path) -> None:
    if directory.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--out {directory} is the input, or lies inside it. Choose another directory.")
    manifest = directory / MANIFEST_NAME
    known_checksums = manifest.read_text().split() if manifest.exists() else []
    for path in (directory / name for name in OUTPUT_NAMES):
        is_foreign = path.is_dir() or (path.exists() and compute_checksum(path) not in known_checksums)
        if is_foreign or path.resolve() == source.resolve():
            raise InputError(f"{path} is your own file, or has been edited. Move it, or choose another --out.")
    existing = next(path for path in (directory, *directory.resolve().parents) if path.exists())
    tempfile.TemporaryFile(dir=existing).close()  # fails before training if it is not writable


def check_verdicts_are_kept(directory: Path) -> None:
    """For a run without --verified."""
    labels = directory / "labels.csv"
    if labels.exists() and re.search(rb",(verified|to be removed)$", labels.read_bytes(), re.MULTILINE):
        raise InputError(
            f"The results in {directory} include verdicts, which this run would drop. "
            "Pass them again with --verified, or choose another --out."
        )


@contextmanager
def write_output(directory: Path, source: Path) -> Iterator[Path]:
    """Yield a staging directory for the files in OUTPUT_NAMES, which then replace the earlier ones together."""
    with replace_files(directory) as staging:
        yield staging
        check_output_directory(directory, source)  # the user may have edited a file during training
        # The earlier checksums stay valid, in case the process is killed between two renames.
        paths = [parent / name for parent in (directory, staging) for name in OUTPUT_NAMES]
        (staging / MANIFEST_NAME).write_text("\n".join(compute_checksum(path) for path in paths if path.exists()))
