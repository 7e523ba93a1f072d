import shutil

import pytest

from icl.reproduce import verify
from icl.reproduce.runner.results import COMMITTED

CELL = ("table1", "base", 0.7)


@pytest.fixture
def run_verify(write_papers_tables, monkeypatch, capsys):
    def run(own_error, committed_error, **own_settings):
        committed = write_papers_tables({CELL: committed_error}, "committed", 5_000, epochs=20)
        own = write_papers_tables({CELL: own_error}, "own", 5_000, **({"epochs": 20} | own_settings))
        own.write_table("table2", own.read_table("table2").iloc[1:])
        monkeypatch.setattr(verify, "COMMITTED", committed)
        monkeypatch.setattr("sys.argv", ["verify", "--out", str(own.path)])
        verify.main()
        return capsys.readouterr().out

    return run


def test_a_difference_within_the_spread_passes_and_missing_cells_are_listed(run_verify):
    output = run_verify(6.1, 5.74)
    assert "No mismatch" in output and "Not yet measured: (Base CNN at 30%)" in output and "fig5_scatter" in output


def test_a_published_miss_passes_and_is_marked(run_verify):
    assert "matches the committed value, not the paper's" in run_verify(3.1, 3.0)


@pytest.mark.parametrize(
    ("own_error", "committed_error", "settings"),
    [(3.0, 5.74, {}), (8.0, 5.74, {}), (5.74, 3.0, {}), (3.0, 3.0, {"epochs": 5}), (5.74, 5.74, {"quick": True})],
)
def test_a_mismatch_or_a_reduced_run_fails(run_verify, own_error, committed_error, settings):
    with pytest.raises(SystemExit, match="Not verified: table1"):
        run_verify(own_error, committed_error, **settings)


def test_the_committed_results_pass_and_an_empty_directory_fails(run_script):
    with pytest.raises(SystemExit, match="Nothing to verify"):
        run_script("verify")
    shutil.copytree(COMMITTED.path, "output")
    assert "No mismatch" in run_script("verify").out
