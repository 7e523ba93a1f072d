import io
import os
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.ensemble import HistGradientBoostingClassifier

from icl.commands.model_file import SavedModel
from icl.modalities.table import TableModality

CLEAN = ("clean", "animals.csv", "--label", "species", "--out", "run")


@pytest.fixture(autouse=True)
def write_table(animals, tmp_path):
    animals.to_csv(tmp_path / "animals.csv", index=False)


def read_contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_a_table_from_clean_to_predict_without_tensorflow(run_python, animals, tmp_path, read_labels):
    cleaned = run_python("-X", "importtime", "-m", "icl", *CLEAN)
    assert "gradient boosting" in cleaned.stdout and "look like ids: tag" in cleaned.stdout
    assert " tensorflow\n" not in cleaned.stderr and " sklearn\n" in cleaned.stderr
    labels = read_labels()
    assert labels.tag.equals(animals.tag) and labels.given.equals(animals.species)
    assert list(labels.index[labels.flagged == "True"]) == list(range(0, 300, 15))

    animals.drop(columns="species").assign(coat="unseen").iloc[:, ::-1].to_csv(
        tmp_path / "new.csv", sep=";", index=False
    )
    predicted = pd.read_csv(io.StringIO(run_python("-m", "icl", "predict", "run", "new.csv").stdout), dtype=str)
    assert predicted.tag.equals(animals.tag) and predicted.predicted.equals(labels.suggested)


def test_help_imports_nothing_heavy(run_python):
    result = run_python("-X", "importtime", "-m", "icl", "--help")
    assert "clean" in result.stdout and "numpy" not in result.stderr


def test_formulas_stay_text_and_blank_labels_get_suggestions(run_icl, animals, read_labels):
    species = animals.species.map({"cat": "=1+1", "dog": "@dog", "owl": "-1"}).mask(animals.index == 1, "")
    animals.assign(species=species).to_csv("animals.csv", index=False)
    run_icl(*CLEAN)
    labels = read_labels()
    assert set(labels.suggested) == {"'=1+1", "'@dog", "-1"}
    assert labels.loc[1, ["given", "suggested", "flagged"]].tolist() == ["", "'=1+1", "False"]


def test_a_misspelt_label_lists_the_columns(run_icl):
    assert "tag, weight, coat, seen, remark, species" in run_icl(
        "clean", "animals.csv", "--label", "specis", "--out", "run", fails=True
    )


def test_the_users_files_are_never_overwritten(run_icl, tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    (run / "notes.txt").write_text("mine")
    run_icl(*CLEAN)
    run_icl(*CLEAN, "--seed", "1")
    with (run / "labels.csv").open("a") as labels:
        labels.write("my edit")
    before = read_contents(run)
    assert "has been edited" in run_icl(*CLEAN, fails=True)
    assert "is the input" in run_icl("clean", "run", "--out", "run/inside", fails=True)
    assert read_contents(run) == before and before["notes.txt"] == b"mine"


def test_a_full_disk_leaves_the_earlier_output_whole(run_icl, tmp_path, monkeypatch):
    def fail(self, path):
        path.write_text("half")
        raise OSError(28, os.strerror(28))

    run_icl(*CLEAN)
    before = read_contents(tmp_path / "run")
    monkeypatch.setattr(SavedModel, "save", fail)
    assert "No space left" in run_icl(*CLEAN, "--seed", "1", fails=True)
    assert read_contents(tmp_path / "run") == before


@pytest.mark.parametrize(
    ("header", "cause"),
    [('{"format": 1, "inputs": {"columns": {}}}', "never writes"), ('{"format": 2}', "Upgrade"), ("{", "damaged")],
)
def test_a_foreign_newer_or_damaged_model_is_refused(run_icl, header, cause):
    with zipfile.ZipFile("model", "w") as archive:
        archive.writestr("header.json", header)
        archive.writestr("estimators.skops", skops.io.dumps([os.getcwd, [], None]))
    assert cause in run_icl("predict", "model", "animals.csv", fails=True)


@pytest.mark.parametrize(
    ("verdict", "cause"),
    [
        ("999,cat,dog", "other data"),
        ("1,owl,dog", "does not match"),
        ("1,cat,dgo", "not one of"),
        ("1,cat,dog\n1,cat,owl", "two different"),
    ],
)
def test_verdicts_that_do_not_fit_are_refused(run_icl, tmp_path, verdict, cause):
    (tmp_path / "verdicts.csv").write_text(f"row,given,label\n{verdict}\n")
    assert cause in run_icl(*CLEAN, "--verified", "verdicts.csv", fails=True)


def test_sparse_and_dirty_columns_train_and_a_blank_row_predicts(run_icl, animals):
    animals.loc[5, "weight"] = "about 12"
    animals.assign(rare=["3.5"] + [""] * 299).to_csv("animals.csv", index=False)
    assert "'about 12' in row 6" in run_icl(*CLEAN)
    animals.assign(rare="", weight="", seen="", coat="").tail(1).to_csv("new.csv", index=False)
    assert ",owl," in run_icl("predict", "run", "new.csv")


def test_a_value_error_inside_a_fit_is_an_internal_error(run_icl, monkeypatch):
    build_estimator = TableModality.build_estimator

    def build_invalid_estimator(*arguments):
        estimator, description = build_estimator(*arguments)
        return estimator.set_params(learning_rate=-1), description

    monkeypatch.setattr(TableModality, "build_estimator", build_invalid_estimator)
    message = run_icl(*CLEAN, fails=True)
    assert message.startswith("70Traceback") and "Internal error" in message


def test_a_warning_from_a_fit_reaches_the_user(run_icl, monkeypatch):
    fit = HistGradientBoostingClassifier.fit

    def warn_and_fit(self, X, y):
        warnings.warn("did not converge", stacklevel=1)
        return fit(self, X, y)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", warn_and_fit)
    with pytest.warns(UserWarning, match="did not converge"):
        run_icl(*CLEAN)


def test_the_summary_says_how_good_the_model_is_and_against_what(run_icl, animals):
    summary = run_icl(*CLEAN)
    assert "against your labels, whose own errors count against both models: 93.3%" in summary
    animals[animals.index % 15 > 0].assign(species=animals.species.str.upper()).to_csv("test.csv", index=False)
    assert "on the 280 labels of test.csv: 100.0%" in run_icl(*CLEAN, "--test-data", "test.csv")
    animals.assign(species=animals.species.replace("cat", "fox")).to_csv("test.csv", index=False)
    assert "classes that the data lacks: fox" in run_icl(*CLEAN, "--test-data", "test.csv", fails=True)


def test_verdicts_give_the_errors_left_and_are_never_dropped_silently(run_icl, read_labels):
    run_icl(*CLEAN)
    flagged = read_labels("flagged.csv")
    flagged[:12].assign(label=flagged.suggested).to_csv("verdicts.csv", index=False)
    summary = run_icl(*CLEAN, "--verified", "verdicts.csv")
    assert "12 were wrong (100%)" in summary and "About 8 wrong labels are likely left" in summary
    assert "on the 12 verified labels" in summary and "--verified" in run_icl(*CLEAN, fails=True)


def test_predict_can_give_every_probability(run_icl):
    run_icl(*CLEAN)
    predicted = pd.read_csv(io.StringIO(run_icl("predict", "run", "animals.csv", "--probabilities")))
    proba = predicted[["p(cat)", "p(dog)", "p(owl)"]]
    assert proba.max(axis=1).equals(predicted.confidence) and proba.sum(axis=1).tolist() == pytest.approx(
        [1] * 300, abs=1e-3
    )


def test_class_overlap_is_passed_on(run_icl, read_labels):
    rng = np.random.default_rng(0)
    x = rng.normal(size=1_000)
    pd.DataFrame({"x": x, "species": np.where(x + rng.logistic(size=1_000) / 2 > 0, "a", "b")}).to_csv(
        "animals.csv", index=False
    )
    counts = []
    for answer in ("yes", "no"):
        run_icl(*CLEAN, "--class-overlap", answer)
        counts.append(len(read_labels("flagged.csv")))
    assert counts[0] < 50 and counts[1] > 200
