"""Compare your own results with the committed ones and with the papers, cell by cell.

A cell is a mismatch if it is further from the committed value than the spread between seeds explains. Where there is
no committed value with the same settings, the paper's decides. The exit status is 1 for a mismatch, for reduced
settings, or if nothing has been measured.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from icl.reproduce.experiments import reported, scatter_report
from icl.reproduce.experiments.error_report import METHOD_TITLES, read_cells
from icl.reproduce.runner.markdown import format_number, format_percent, format_table, join_paragraphs
from icl.reproduce.runner.records import describe_differences
from icl.reproduce.runner.results import COMMITTED, ResultDirectory
from icl.utils.errors import InputError
from icl.utils.text import format_list

TOLERANCE_IN_STANDARD_ERRORS = 3.5  # about a hundred cells are compared at once
NAMES = (*reported.ERRORS, scatter_report.DEFAULT_NAME, scatter_report.MILLION_NAME)


def read_values(directory: ResultDirectory, name: str) -> pd.DataFrame:
    """By the cell's title: `measured`, `reported`, `run_deviation` and `seed_count`."""
    if name in reported.ERRORS:
        cells = read_cells(directory).loc[name]
        return cells.set_axis([f"{METHOD_TITLES[method]} at {format_percent(noise)}" for method, noise in cells.index])
    cells = scatter_report.read_cells(directory, name).rename(columns={"accuracy": "measured"})
    titles = [f"{row.classifier}, {row.dims} dimensions, {row.level}" for row in cells.itertuples()]
    return cells.assign(reported=np.nan).set_axis(titles)  # the study's text has no numbers


def compare_values(own: pd.DataFrame, committed: pd.DataFrame) -> pd.DataFrame:
    committed = committed.reindex(own.index)
    deviation = committed.run_deviation.fillna(own.run_deviation)

    def compute_tolerance(other_seed_count: pd.Series | int) -> pd.Series:
        return TOLERANCE_IN_STANDARD_ERRORS * deviation * np.sqrt(1 / own.seed_count + 1 / other_seed_count)

    # The floor of 0.05 points is for accuracies of 100%, whose deviation is zero.
    tolerance = compute_tolerance(committed.seed_count.fillna(1)).clip(lower=0.05)
    differs_from_committed = (own.measured - committed.measured).abs() > tolerance
    differs_from_paper = (own.measured - own.reported).abs() > compute_tolerance(1)
    has_committed = committed.measured.notna()
    status = np.select(
        [
            differs_from_committed | (differs_from_paper & ~has_committed),
            differs_from_paper,
            has_committed | own.reported.notna(),
        ],
        ["MISMATCH", "matches the committed value, not the paper's", "matches"],
        "nothing to compare with",
    )
    values = {"yours": own.measured, "committed": committed.measured, "paper": own.reported, "tolerance": tolerance}
    return pd.DataFrame(values).map(format_number).assign(status=status)


def verify_result(directory: ResultDirectory, name: str) -> tuple[str, bool]:
    """The report on one table or figure, and whether it passes."""
    if directory.is_quick(name):
        return f"{name}: a quick run cannot be compared. Run the script without --quick.", False
    own = read_values(directory, name)
    committed, notes = own.iloc[:0], []
    if COMMITTED.has_table(name):
        settings = directory.read_record(name)["settings"]
        committed_record = COMMITTED.read_record(name)
        shared_settings = {key: value for key, value in settings.items() if key in committed_record["settings"]}
        if differences := describe_differences(committed_record, shared_settings):
            notes.append(f"Not compared with the committed results, which have {'; '.join(differences)}.")
        else:
            committed = read_values(COMMITTED, name)
    comparison = compare_values(own, committed)
    if unmeasured := [title for title in _list_titles(name) if title not in own.index]:
        notes.append(f"Not yet measured: {format_list((f'({title})' for title in unmeasured), max_count=20)}.")
    table = format_table(comparison.reset_index(names="cell"))
    passes = "MISMATCH" not in set(comparison.status) and set(comparison.status) != {"nothing to compare with"}
    return join_paragraphs(f"{name}:", table, *notes), passes


def _list_titles(name: str) -> list[str]:
    if name not in reported.ERRORS:
        return list(read_values(COMMITTED, scatter_report.DEFAULT_NAME).index)
    cells = [(method, noise) for method in METHOD_TITLES for noise in reported.NOISE_LEVELS] + [("base_all", 0)]
    return [f"{METHOD_TITLES[method]} at {format_percent(noise)}" for method, noise in cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=Path("output"), metavar="DIR", help="your results (default: output)"
    )
    directory = ResultDirectory(parser.parse_args().out)
    try:
        outcomes = {name: verify_result(directory, name) for name in filter(directory.has_table, NAMES)}
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    print(join_paragraphs(*(report for report, _ in outcomes.values())))
    if unmeasured := [name for name in NAMES if name not in outcomes]:
        print(f"\nNot yet measured in {directory.path}: {', '.join(unmeasured)}.")
    if failed := [name for name, (_, passes) in outcomes.items() if not passes]:
        sys.exit(f"Not verified: {', '.join(failed)}.")
    if not outcomes:
        sys.exit("Nothing to verify. Run a script such as reproduce/table1.py first.")
    print("\nNo mismatch.")


if __name__ == "__main__":
    main()
