"""Table 5 of the ICL paper: the fraction of the error that noise adds which ICL removes again.

It trains nothing. It reads those of Tables 1 to 4 that are in the output directory, with their clean-label error.
"""

import pandas as pd

from icl.reproduce.experiments import reported
from icl.reproduce.experiments.error_report import METHOD_TITLES, read_cells
from icl.reproduce.runner.markdown import format_number, format_percent, format_table, join_paragraphs
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, run_script
from icl.utils.errors import InputError


def compute_relative_improvement(error: float, icl_error: float, clean_error: float) -> float:
    return 100 * (error - icl_error) / (error - clean_error) if error > clean_error else float("nan")


def tabulate_improvements(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells of Table 5 whose three errors are among `cells`."""
    rows = []
    for table, models in reported.IMPROVEMENT.items():
        for model, reported_values in models.items():
            for noise, reported_value in zip(reported.NOISE_LEVELS, reported_values, strict=True):
                keys = [(table, model, noise), (table, f"{model}_icl", noise), (table, "base_all", 0)]
                if all(key in cells.index for key in keys):
                    measured = compute_relative_improvement(*cells.measured[keys])
                    rows.append((table, model, noise, reported_value, measured))
    return pd.DataFrame(rows, columns=["table", "method", "noise", "reported", "measured"])


def measure(options: Options, directory: ResultDirectory) -> None:
    improvements = tabulate_improvements(read_cells(directory))
    if improvements.empty:
        raise InputError(
            f"No table in {directory.path} has a model with and without ICL, and the row base_all at noise 0."
        )
    notes = dict.fromkeys(directory.read_record(table)["note"] for table in improvements.table.unique())
    with directory.stage_changes() as staging:
        staging.write_table("table5", improvements)
        staging.write_record("table5", {"note": "\n".join(notes)})


def format_report(directory: ResultDirectory) -> str:
    cells = directory.read_table("table5")
    cells["text"] = [f"{format_number(row.measured, '.1f') or 'none'} ({row.reported})" for row in cells.itertuples()]
    table = cells.pivot(index=["table", "method"], columns="noise", values="text").rename(columns=format_percent)
    table = table.rename(index=METHOD_TITLES).rename(index=lambda name: name.replace("table", "Table "), level="table")
    return join_paragraphs(
        "Table 5: relative improvement in %, by noise level. The paper's is in brackets.",
        format_table(table.reset_index()),
        directory.read_record("table5")["note"],
    )


if __name__ == "__main__":
    run_script(create_parser(__doc__).parse_args(), measure, format_report)
