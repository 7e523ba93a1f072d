import os
import signal
from pathlib import Path

import pytest

from icl.utils.files import replace_files


def write_new_files(directory):
    with replace_files(directory) as staging:
        for name in "abc":
            (staging / name).write_text("new")


def read_contents(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}


@pytest.fixture
def directory(tmp_path):
    for name in "ac":
        (tmp_path / name).write_text("old")
    return tmp_path


@pytest.mark.parametrize("failing_rename", range(5))
def test_a_failed_rename_restores_every_file(directory, monkeypatch, failing_rename):
    rename, targets = Path.replace, []

    def rename_or_fail(source, target):
        targets.append(target)
        if len(targets) == failing_rename + 1:
            raise PermissionError("open in another program")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", rename_or_fail)
    with pytest.raises(PermissionError):
        write_new_files(directory)
    assert read_contents(directory) == dict.fromkeys("ac", "old")


def test_an_interrupt_waits_for_the_last_rename_and_modes_are_kept(directory, monkeypatch):
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (os.kill(os.getpid(), signal.SIGINT), rename(*paths))[1])
    (directory / "a").chmod(0o600)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write_new_files(directory)
    signal.signal(signal.SIGINT, handler)
    assert read_contents(directory) == dict.fromkeys("abc", "new") and (directory / "a").stat().st_mode & 0o777 == 0o600
