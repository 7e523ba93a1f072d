import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from icl.reproduce.runner import experiment, plots, script
from icl.reproduce.runner.results import COMMITTED, ResultDirectory

FORMAT_1 = Path(__file__).parents[1] / "format1.zip"
NAME = "fig1_bias_variance"
QUICK = (NAME, "--quick", "--jobs", "1", "--out", "out")


def read_files(directory="out"):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


def test_more_seeds_merge_and_fewer_lose_nothing(run_script):
    run_script(*QUICK)
    first_seed = pd.read_csv(f"out/{NAME}_runs.csv")
    assert "Keeping 9 of the 18 runs" in run_script(*QUICK, "--seeds", "2").out
    files = read_files()
    run_script(*QUICK)
    runs = pd.read_csv(f"out/{NAME}_runs.csv")
    assert read_files() == files and runs[runs.seed == 0].reset_index(drop=True).equals(first_seed)
    assert ResultDirectory(Path("out")).read_record(NAME)["settings"]["seeds"] == [0, 1]
    run_script(*QUICK, "--overwrite")  # it replaces only the runs that it repeats
    assert pd.read_csv(f"out/{NAME}_runs.csv").equals(runs)


def test_other_settings_or_code_stop_the_run_before_training(run_script, monkeypatch):
    run_script(*QUICK)
    files = read_files()
    with monkeypatch.context() as patch:
        patch.setattr(experiment, "_run_jobs", None)
        with pytest.raises(SystemExit, match=r"sample_count 11, not 51.*--overwrite"):
            run_script(NAME, "--out", "out")
        patch.setattr(experiment, "compute_code_digest", lambda *objects: "edited")
        with pytest.raises(SystemExit, match=r"other code.*depth 1, seed 0"):
            run_script(*QUICK)
    assert read_files() == files
    run_script(NAME, "--jobs", "1", "--out", "out", "--overwrite")
    assert "51 samples" in run_script(NAME, "--show", "--out", "out").out


def test_a_failed_write_changes_no_file(run_script, monkeypatch):
    def raise_disk_full(*arguments):
        raise OSError(28, "No space left on device")

    run_script(*QUICK)
    files = read_files()
    monkeypatch.setattr(plots, "fill", raise_disk_full)  # the figure is written after the tables and the record
    with pytest.raises(SystemExit, match="No space left"):
        run_script(*QUICK, "--seeds", "2")
    assert read_files() == files


def test_a_run_never_writes_over_the_committed_results(run_script, tmp_path, monkeypatch):
    copy = ResultDirectory(Path(shutil.copytree(COMMITTED.path, tmp_path / "out")))
    monkeypatch.setattr(script, "COMMITTED", copy)
    with pytest.raises(SystemExit, match="committed results"):
        run_script(*QUICK, "--overwrite")
    assert read_files() == read_files(COMMITTED.path)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("table1", "2.96"),
        ("table2", "4.12"),
        ("table3", "39.42"),
        ("table4", "39.26"),
        ("table5", "32.7 (64.8)"),
        ("claims", "On CIFAR-10"),
        ("ablation", "2.92 ± 0.24"),
        ("readings", "28.93"),
        ("fig4_confusion", "62.94"),
        ("fig1_bias_variance", "27.8"),
        ("fig2_scatters", "49.9"),
        ("fig5_scatter", "72.8 ± 0.5"),
        ("fig6_chars74k", "86.6"),
        ("icl_on_scatter", "82.2"),
    ],
)
def test_results_of_format_1_are_shown(run_script, name, expected):
    zipfile.ZipFile(FORMAT_1).extractall("out")
    assert expected in run_script(name, "--show", "--out", "out").out


def test_results_of_format_1_are_not_overwritten(run_script):
    zipfile.ZipFile(FORMAT_1).extractall("out")
    files = read_files()
    with pytest.raises(SystemExit, match="earlier version"):
        run_script(*QUICK)
    assert read_files() == files
