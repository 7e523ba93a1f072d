"""Fig. 4 of the ICL paper: how the training labels differ from the true ones after each stage.

The base CNN on MNIST at 70% noise, with a monitoring set. These are Table 1's trainings, so the cache serves both.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from icl.reproduce.experiments.cells import Cell
from icl.reproduce.experiments.datasets import load_splits
from icl.reproduce.experiments.protocols import CLASS_COUNT, MNIST, QUICK_MNIST
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.job import JobOutput
from icl.reproduce.runner.markdown import format_table, join_paragraphs
from icl.reproduce.runner.plots import create_figure
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, get_seeds, run_script
from icl.reproduce.runner.store import Tables
from icl.reproduce.runner.trainer import RecordedTrain
from icl.reproduce.table1 import TABLE

NAME = "fig4_confusion"
PANELS_PER_ROW = 3


def count_confusions(cell: Cell, train: RecordedTrain) -> JobOutput:
    """The labels after a stage are those that the next stage trains on."""
    rows = [
        (stage.number - 1, *classes, 100 * fraction)
        for stage in cell.run_stages(train)[0][1:]
        for classes, fraction in np.ndenumerate(confusion_matrix(cell.data.train[1], stage.labels, normalize="true"))
    ]
    return JobOutput({"runs": pd.DataFrame(rows, columns=["after_stage", "true", "label", "percent"])})


def measure(options: Options, directory: ResultDirectory) -> None:
    protocol, min_last_stage = (QUICK_MNIST, 0) if options.quick else (MNIST, TABLE.figure_last_stage)
    data = load_splits(protocol.data)
    cells = [Cell(protocol, data, "base", 0.7, seed, min_last_stage=min_last_stage) for seed in get_seeds(options)]
    jobs = [replace(cell.create_job(), key={"seed": cell.seed}, run=partial(count_confusions, cell)) for cell in cells]
    settings = protocol.get_settings() | {"checksums": data.compute_checksums()}
    estimators, write = [protocol.build_estimator()], partial(write_summary, protocol.note)
    measure_experiment(Experiment(NAME, protocol.note, settings, estimators, jobs, write), options, directory)


def write_summary(note: str, tables: Tables, directory: ResultDirectory) -> None:
    means = tables["runs"].groupby(["after_stage", "true", "label"], as_index=False).percent.mean()
    directory.write_table(NAME, means)
    panels = means.groupby("after_stage")
    row_count = -(-len(panels) // PANELS_PER_ROW)
    path, title = directory.path / f"{NAME}.png", "Fig. 4: the labels after each stage, in % of the true class"
    note = f"The diagonal is masked, and each panel has its own scale. {note}"
    with create_figure(path, title, note, (row_count, PANELS_PER_ROW), (10.5, 0.8 + 2.8 * row_count)) as axes:
        for axis, (stage, panel) in zip(axes, panels, strict=False):
            matrix = np.ma.masked_array(
                panel.percent.to_numpy().reshape(CLASS_COUNT, -1), np.eye(CLASS_COUNT, dtype=bool)
            )
            axis.figure.colorbar(axis.imshow(matrix, vmin=0, cmap="magma"), shrink=0.85)
            ticks = range(CLASS_COUNT)
            axis.set(title=f"stage {stage}", xlabel="label", ylabel="true class", xticks=ticks, yticks=ticks)
        for axis in axes[len(panels) :]:
            axis.set_axis_off()


def format_report(directory: ResultDirectory) -> str:
    cells, record = directory.read_table(NAME), directory.read_record(NAME)
    if record["format"] == 1:  # it has the labels before each stage
        cells = cells.assign(after_stage=cells.stage - 1, percent=cells.share)
    wrong = cells.query("true != label").groupby("after_stage").percent
    table = pd.DataFrame({"wrong labels": wrong.sum() / CLASS_COUNT, "largest confusion": wrong.max()})
    shown = table.round(2).reset_index(names="after stage")
    return join_paragraphs("Fig. 4: training labels, in % of a class.", format_table(shown), record["note"])


if __name__ == "__main__":
    run_script(create_parser(__doc__).parse_args(), measure, format_report)
