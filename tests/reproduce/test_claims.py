import re

import pandas as pd
import pytest

from icl.reproduce import claims, table5
from icl.reproduce.experiments import reported
from icl.reproduce.experiments.error_report import read_cells
from icl.reproduce.runner.results import COMMITTED, ResultDirectory
from icl.utils.errors import InputError


def get_verdicts(directory, claim):
    return re.findall(rf"\*\*(.*):\*\* {re.escape(claim)}", claims.format_report(directory))


def test_the_papers_claims_hold_on_its_own_numbers(write_papers_tables):
    assert get_verdicts(write_papers_tables(), "") == ["Holds"] * 12


@pytest.mark.parametrize(
    ("key", "error", "claim"),
    [
        (("table4", "dropout_icl", 0.5), 28.9, "ICL helps in every cell"),
        (("table3", "dropout", 0.3), 25.5, "the dropout model beats"),
        (("table3", "base_icl", 0.7), 29.0, "Dropout + ICL is the best"),
    ],
)
def test_one_cell_refutes_a_claim_about_every_cell(write_papers_tables, key, error, claim):
    assert get_verdicts(write_papers_tables({key: error}), claim) == ["Holds", "Does not hold"]


def test_a_margin_within_the_uncertainty_is_inconclusive(write_papers_tables):
    directory = write_papers_tables({("table4", "dropout_icl", 0.5): 28.9}, test_images=5_000)
    assert get_verdicts(directory, "ICL helps in every cell") == ["Inconclusive"] * 2


def test_a_relative_improvement_that_falls_with_the_noise_is_refuted(write_papers_tables):
    changes = {
        (table, f"{model}_icl", 0.7): reported.get_error(table, model, 0.7)
        for table in ("table1", "table2")
        for model in ("base", "dropout")
    }
    assert get_verdicts(write_papers_tables(changes), "ICL's relative improvement") == ["Does not hold", "Holds"]


@pytest.mark.parametrize(("curve", "verdict"), [([9, 5, 4, 4.5], "Holds"), ([9, 8.5, 7, 4], "Does not hold")])
def test_the_claims_on_stages(write_papers_tables, curve, verdict):
    directory = write_papers_tables()
    rows = [
        {"model": "base", "noise": 0.3, "seed": seed, "stage": stage, "test_error": error * (1 + seed / 50)}
        for seed in range(3)
        for stage, error in enumerate(curve)
    ]
    directory.write_table("table1_stages", pd.DataFrame(rows))
    assert get_verdicts(directory, "the first stage gains") == get_verdicts(directory, "each curve is") == [verdict]


def test_a_claim_without_its_cells_gets_no_verdict(write_papers_tables, tmp_path):
    with pytest.raises(InputError, match="holds no table"):
        claims.format_report(ResultDirectory(tmp_path))
    directory = write_papers_tables()
    for name in reported.ERRORS:
        directory.write_table(name, directory.read_table(name).query("method == 'base'"))
    assert get_verdicts(directory, "") == []


def test_two_small_gains_are_not_enough_for_a_claim(write_papers_tables):
    changes = {("table3", "base_icl", 0.7): 33.5, ("table3", "dropout_icl", 0.7): 30.1}
    directory = write_papers_tables(changes)
    directory.write_table("table3", directory.read_table("table3").query("noise == 0.7"))
    assert get_verdicts(directory, "a monitoring set helps") == ["Holds", "Inconclusive"]


def test_table_5_pairs_each_error_with_its_own_model_table_and_noise(write_papers_tables):
    improvements = table5.tabulate_improvements(read_cells(write_papers_tables()))
    assert len(improvements) == 24 and ((improvements.measured - improvements.reported).abs() > 0.1).sum() == 1


def test_the_committed_table_5_is_that_of_the_committed_tables():
    expected = table5.tabulate_improvements(read_cells(COMMITTED))
    pd.testing.assert_frame_equal(COMMITTED.read_table("table5"), expected, rtol=1e-5)
