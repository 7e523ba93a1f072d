"""Tables 1 to 4 beside the paper's, and the figure of error by stage."""

from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from icl.reproduce.experiments import reported
from icl.reproduce.runner.markdown import format_mean, format_number, format_percent, format_table
from icl.reproduce.runner.plots import create_figure
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.verdicts import estimate_run_deviation
from icl.utils.errors import InputError

METHOD_TITLES = {
    "base": "Base CNN",
    "true_noise": "True noise",
    "dropout": "Dropout",
    "base_icl": "Base CNN + ICL",
    "dropout_icl": "Dropout + ICL",
    "base_all": "Base CNN, all the data",
}
ICL_MODELS = ("base", "dropout")
RUN_KEY = ["model", "noise", "seed"]


def summarize_stages(stages: pd.DataFrame, table_name: str, test_image_count: int) -> pd.DataFrame:
    """A row for each cell: the mean over its seeds of stage 0, or with ICL of the returned stage."""
    rows = []
    has_icl = stages.groupby(RUN_KEY).stage.transform("max") > 0
    for method in METHOD_TITLES:
        is_selected = stages.returned & has_icl if method.endswith("_icl") else stages.stage == 0
        runs = stages[is_selected & (stages.model == method.removesuffix("_icl"))]
        for noise, errors in runs.groupby("noise").test_error:
            error_count = round(errors.mean() / 100 * test_image_count)
            interval = binomtest(error_count, test_image_count).proportion_ci(method="wilson")
            rows.append(
                {
                    "method": method,
                    "noise": noise,
                    "reported": reported.get_error(table_name, method, noise),
                    "measured": errors.mean(),
                    "spread": errors.std(),
                    "low": 100 * interval.low,
                    "high": 100 * interval.high,
                    "seed_count": len(errors),
                }
            )
    return pd.DataFrame(rows)


def read_cells(directory: ResultDirectory) -> pd.DataFrame:
    """Those of Tables 1 to 4 that are in `directory`, by table, method and noise, with each cell's uncertainty."""
    tables = {}
    for name in filter(directory.has_table, reported.ERRORS):
        cells, test_image_count = directory.read_summary(name), directory.read_record(name)["settings"]["test_images"]
        cells["run_deviation"] = estimate_run_deviation(cells.measured, cells.spread, test_image_count)
        tables[name] = cells.assign(standard_error=cells.run_deviation / cells.seed_count**0.5)
    if not tables:
        raise InputError(f"{directory.path} holds no table. Run table1.py to table4.py with these options first.")
    return pd.concat(tables, names=["table"]).reset_index("table").set_index(["table", "method", "noise"])


def format_cells(directory: ResultDirectory, name: str) -> str:
    cells, record = directory.read_summary(name), directory.read_record(name)
    is_derived = (cells.method == "base") & (cells.noise == 0.7) & (name == "table1")
    table = pd.DataFrame(
        {
            "method": cells.method.map(METHOD_TITLES),
            "noise": cells.noise.map(format_percent),
            "paper": cells.reported.map(format_number) + is_derived.map({True: "*", False: ""}),
            "ours": list(map(format_mean, cells.measured, cells.spread, strict=True)),
            "difference": [format_number(value, "+.2f") for value in cells.measured - cells.reported],
            "seeds": cells.seed_count,
            "95% interval": list(map("{:.2f} to {:.2f}".format, cells.low, cells.high, strict=True)),
        }
    )
    notes = [
        record["note"],
        *(["± is the standard deviation of the seeds."] if cells.spread.notna().any() else []),
        f"The interval covers the sampling error of {record['settings']['test_images']:,} test images.",
        *(["*Derived from the paper's Table 5."] if is_derived.any() else []),
    ]
    return f"{format_table(table)}\n\n" + "\n".join(notes)


def plot_stages(stages: pd.DataFrame, table_name: str, path: Path, title: str, note: str) -> None:
    stages = stages[stages.model.isin(ICL_MODELS)]
    if stages.empty:
        return
    panels, noise_levels = stages.groupby("model"), sorted(set(stages.noise))
    note = f"× marks the returned stage, and ◇ the paper's table. Thin lines are further seeds. {note}"
    with create_figure(path, title, note, (1, len(panels)), (3 + 3.5 * len(panels), 4), sharey=True) as axes:
        for axis, (model, panel) in zip(axes, panels, strict=True):
            for (noise, seed), run in panel.groupby(["noise", "seed"]):
                colour = f"C{noise_levels.index(noise)}"
                if seed:
                    axis.plot(run.stage, run.test_error, color=colour, linewidth=0.7, alpha=0.6)
                    continue
                axis.plot(run.stage, run.test_error, "o-", color=colour, ms=4, label=f"{format_percent(noise)} noise")
                returned = run[run.returned]
                axis.plot(returned.stage, returned.test_error, "x", color="black", ms=11, mew=2)
                for stage, method in {returned.stage.item(): f"{model}_icl", 0: model}.items():
                    axis.plot(stage, reported.get_error(table_name, method, noise), "D", color=colour, mfc="none")
            axis.set(title=METHOD_TITLES[f"{model}_icl"], xlabel="stage", xticks=sorted(set(stages.stage)))
        axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
        axes[0].set_ylabel("test error (%)")
