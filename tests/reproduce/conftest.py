import runpy
import sys
from importlib import import_module

import pandas as pd
import pytest

from icl.reproduce.experiments import reported
from icl.reproduce.runner import script
from icl.reproduce.runner.results import ResultDirectory


@pytest.fixture
def run_script(tmp_path, monkeypatch, capsys):
    """Run a script in this process, in an empty directory. Returns what it prints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(script, "exit_immediately", lambda message, status: sys.exit(message))

    def run(name, *arguments):
        path = import_module(f"icl.reproduce.{name}").__file__
        monkeypatch.setattr(sys, "argv", [path, *map(str, arguments)])
        runpy.run_path(path, run_name="__main__")
        return capsys.readouterr()

    return run


@pytest.fixture
def write_papers_tables(tmp_path):
    """Write the paper's numbers as if measured, except for `changes`: errors by table, method and noise."""

    def write(changes=(), name="papers", test_images=10**7, **settings):
        directory = ResultDirectory(tmp_path / name)
        directory.path.mkdir()
        for table, methods in reported.ERRORS.items():
            keys = [*((method, noise) for method in methods for noise in reported.NOISE_LEVELS), ("base_all", 0)]
            cells = pd.DataFrame(keys, columns=["method", "noise"]).assign(spread=0.0, seed_count=3)
            cells["reported"] = [reported.get_error(table, *key) for key in keys]
            cells["measured"] = [dict(changes).get((table, *key), reported.get_error(table, *key)) for key in keys]
            directory.write_table(table, cells)
            directory.write_record(table, {"note": "", "settings": {"test_images": test_images} | settings})
        return directory

    return write
