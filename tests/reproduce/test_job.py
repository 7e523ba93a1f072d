from types import SimpleNamespace

import pytest

from reproduce.runner.job import tabulate_history


def test_history_has_a_row_for_each_epoch():
    result = SimpleNamespace(history={"loss": [2.0, 1.0], "monitor_accuracy": [0.5, 0.75]})
    table = tabulate_history(result, stage=3)
    assert table.to_dict("list") == {"stage": [3, 3], "epoch": [1, 2], "loss": [2, 1], "monitor_error": [50, 25]}


@pytest.mark.parametrize(("history", "row_count"), [({"loss": [2.0, 1.0]}, 2), ({}, 0)])
def test_history_without_monitoring_or_epochs(history, row_count):
    table = tabulate_history(SimpleNamespace(history=history), stage=0)
    assert len(table) == row_count
    assert table.monitor_error.isna().all()
