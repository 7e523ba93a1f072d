from dataclasses import replace
from pathlib import Path

import keras
import pandas as pd
import pytest

from icl.reproduce import table1, table5
from icl.reproduce.experiments import protocols, reported
from icl.reproduce.experiments.datasets import load_splits
from icl.reproduce.runner.results import COMMITTED, ResultDirectory
from icl.utils.files import get_cache_directory

QUICK = ("--quick", "--jobs", "1", "--out", ".")


def list_cache_entries():
    return {path: path.stat().st_mtime_ns for path in get_cache_directory().rglob("*.pickle")}


def test_the_formula_gives_the_papers_table_5_but_for_one_erratum():
    mismatches = {}
    for table, models in reported.IMPROVEMENT.items():
        for model, printed_values in models.items():
            for noise, printed in zip(reported.NOISE_LEVELS, printed_values, strict=True):
                keys = [(model, noise), (f"{model}_icl", noise), ("base_all", 0)]
                computed = table5.compute_relative_improvement(*(reported.get_error(table, *key) for key in keys))
                if abs(computed - printed) > 0.1:
                    mismatches[table, model, noise] = round(computed, 1)
    assert mismatches == {("table4", "base", 0.5): 20.7}


def test_tables_1_2_and_5_and_figure_4_share_their_trainings(run_script, monkeypatch):
    options = protocols.QUICK_MNIST.network_options | {"learning_rate": 2e-3}  # enough to learn in two epochs
    short = replace(protocols.QUICK_MNIST, epochs=2, max_stage=1, network_options=options)
    monkeypatch.setattr(protocols, "QUICK_MNIST", short)
    output = run_script("table1", *QUICK, "--noise", "0.7", "--rows", "base_icl")
    errors = pd.read_csv("table1.csv").set_index("method")
    assert errors.measured["base_icl"] < errors.measured["base"] < 30 and errors.reported["base_icl"] == 2.54
    assert "paper's settings" not in output.out and "left" in output.err and Path("fig3.png").exists()
    before, after = pd.read_csv("table1_stages.csv").itertuples()
    randomly_wrong = 0.9 * (100 - before.agreed)
    assert after.wrong_labels == pytest.approx(before.agreed_and_wrong + randomly_wrong, abs=0.5)
    assert before.averaged_test_error < before.test_error + 2
    assert pd.read_csv("table1_epochs.csv").query("stage == 1").monitor_error.min() == after.monitor_error

    entries = list_cache_entries()
    run_script("fig4_confusion", *QUICK)
    run_script("table2", *QUICK, "--noise", "0.7", "--rows", "base")
    run_script("table1", *QUICK, "--noise", "0.7", "--rows", "base_icl", "--overwrite")
    assert len(entries) == 4 and list_cache_entries() == entries
    wrong_after_stage_0 = pd.read_csv("fig4_confusion.csv").query("after_stage == 0 and true != label").percent.sum()
    assert wrong_after_stage_0 / 10 == pytest.approx(after.wrong_labels, abs=0.5)

    run_script("table1", *QUICK, "--noise", "0.7", "0", "--rows", "base", "base_all")  # the cell with ICL stays
    cells = pd.read_csv("table1.csv").set_index("method")
    assert list(cells.index) == ["base", "base_icl", "base_all", "base_all"] and cells[:2].equals(errors)
    record = ResultDirectory(Path()).read_record("table1")
    assert (
        len(record["jobs"]) == 3 and record["settings"]["checksums"] == load_splits("mnist_sample").compute_checksums()
    )
    run_script("table5", *QUICK)
    assert 0 < pd.read_csv("table5.csv").measured.item() < 100
    assert "too small for verdicts" in run_script("claims", *QUICK).out


def test_only_seed_0_runs_past_the_stop_rule_and_stop_gives_the_same_table(run_script, monkeypatch):
    small = replace(protocols.QUICK_MNIST, epochs=1, batch_size=500, max_stage=1)
    table = replace(table1.TABLE, protocol=small, figure_last_stage=2, default_seed_count=2)
    tables, last_stages = [], []
    for options in (["--stop"], []):
        monkeypatch.setattr("sys.argv", ["table1", "--jobs", "1", "--noise", "0.4", "--rows", "base_icl", *options])
        table.main()
        tables.append(pd.read_csv("output/table1.csv"))
        last_stages.append(pd.read_csv("output/table1_stages.csv").groupby("seed").stage.max().tolist())
    assert last_stages == [[1, 1], [2, 1]] and tables[0].equals(tables[1])
    assert tables[0].seed_count.tolist() == [2, 2] and tables[0].reported.isna().all()


@pytest.mark.filterwarnings("error:Skipping variable loading")
def test_a_saved_model_has_the_error_in_the_table(run_script, monkeypatch):
    monkeypatch.setattr(protocols, "QUICK_MNIST", replace(protocols.QUICK_MNIST, epochs=2, batch_size=200))
    run_script("table2", *QUICK, "--noise", "0.7", "--rows", "dropout", "--save-models")
    [path] = Path("models").iterdir()
    X, y = load_splits("mnist_sample").test
    error = 100 * (keras.saving.load_model(path).predict(X, verbose=0).argmax(axis=1) != y).mean()
    assert error == pytest.approx(pd.read_csv("table2.csv").measured.item(), abs=0.06)


@pytest.mark.parametrize("name", ["table1", "table2"])
def test_the_committed_mnist_tables_have_the_default_settings(name):
    assert protocols.MNIST.get_settings().items() <= COMMITTED.read_record(name)["settings"].items()


@pytest.mark.parametrize("name", ["table1", "table3"])
def test_a_failed_download_names_both_alternatives(run_python, root, name):
    result = run_python(root / "reproduce" / f"{name}.py")  # its proxy is a closed loopback port
    assert result.returncode == 1 and "--quick" in result.stderr and "TFDS_DATA_DIR" in result.stderr
    assert "Traceback" not in result.stderr
