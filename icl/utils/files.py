"""The cache directory, and writes that are never seen half-done."""

import hashlib
import os
import shutil
import signal
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from icl.utils.exits import list_termination_signals


def get_cache_directory() -> Path:
    return user_cache_path("icl")


@contextmanager
def replace_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        _flush_to_disk(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def replace_files(directory: Path) -> Iterator[Path]:
    """Yield a staging directory. If the block succeeds, all its files replace those in `directory`, or none does."""
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".icl-", dir=directory) as temporary:
        staging, backup = Path(temporary, "new"), Path(temporary, "old")
        staging.mkdir()
        backup.mkdir()
        yield staging
        paths = sorted(staging.iterdir())
        for path in paths:
            _flush_to_disk(path)
        with _defer_termination_signals():
            _move_with_rollback(paths, directory, backup)


def _move_with_rollback(paths: list[Path], directory: Path, backup: Path) -> None:
    moves: list[tuple[Path, Path]] = []
    try:
        for path in paths:
            target = directory / path.name
            if target.is_file():
                shutil.copymode(target, path)
                moves.append((target, target.replace(backup / path.name)))
            moves.append((path, path.replace(target)))
    except OSError:
        for source, destination in reversed(moves):
            destination.replace(source)
        raise


@contextmanager
def _defer_termination_signals() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only the main thread may set handlers
        yield
        return
    received: list[int] = []
    numbers = list_termination_signals()
    handlers = {number: signal.signal(number, lambda number, frame: received.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
