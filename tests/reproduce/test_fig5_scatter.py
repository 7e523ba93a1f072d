import pandas as pd
import pytest

from icl.reproduce.fig5_scatter import MIN_POINTS


def test_the_smallest_size_runs_and_a_quick_run_has_no_verdicts(run_script):
    output = run_script(
        "fig5_scatter", "--quick", "--jobs", 1, "--points", MIN_POINTS, "--dims", 5, "--levels", "separate"
    )
    cells = pd.read_csv("output/quick/fig5_scatter.csv")
    assert len(cells) == 4 and cells.accuracy.min() > 95 and "too small for verdicts" in output.out


@pytest.mark.parametrize("points", [1, 100])
def test_too_few_points_name_the_minimum(run_script, capsys, points):
    with pytest.raises(SystemExit):
        run_script("fig5_scatter", "--points", points)
    assert f"the minimum is {MIN_POINTS}" in capsys.readouterr().err
