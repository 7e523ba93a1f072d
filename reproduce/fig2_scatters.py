"""Fig. 2 of the extreme-conditions study: the seven levels of overlap, in three dimensions."""

from typing import Any

import numpy as np
import pandas as pd

from icl.reproduce.experiments.scatter import LEVELS, OVERLAP, Scatter
from icl.reproduce.runner.markdown import format_table
from icl.reproduce.runner.plots import create_figure
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, run_script

NAME = "fig2_scatters"
PER_CLASS, PLOTTED_COUNT = 50_000, 2_000


def measure(options: Options, directory: ResultDirectory) -> None:
    title = "Fig. 2: seven levels of overlap"
    note = f"{PLOTTED_COUNT:,} points each, rotated so that the line between the centres runs from left to right."
    separate = Scatter(3, "separate", 0)
    rotation = np.linalg.svd(separate.centres @ separate.linear_map)[2].T
    with (
        directory.stage_changes() as staging,
        create_figure(
            staging.path / f"{NAME}.png", title, note, (2, 4), (12, 5), subplot_kw={"projection": "3d"}
        ) as axes,
    ):
        rows = []
        for axis, level in zip(axes, LEVELS, strict=False):
            scatter = Scatter(3, level, 0)
            X, y = scatter.draw_sample(PER_CLASS)
            overlap = (scatter.compute_radii(X) <= 1).all(axis=1).mean()
            rows.append({"level": level, "stated": 100 * OVERLAP[level], "counted": 100 * overlap})
            _plot_points(axis, level, X[:PLOTTED_COUNT] @ rotation, y[:PLOTTED_COUNT])
        axes[-1].set_axis_off()
        staging.write_table(NAME, pd.DataFrame(rows))


def _plot_points(axis: Any, title: str, X: np.ndarray, y: np.ndarray) -> None:
    axis.scatter(*X.T, c=[f"C{label}" for label in y], s=2, depthshade=False)
    axis.set(title=title, xlim=(-7, 7), ylim=(-3, 3), zlim=(-3, 3), xticklabels=[], yticklabels=[], zticklabels=[])
    axis.set_box_aspect((7, 3, 3), zoom=1.2)
    axis.view_init(elev=15, azim=-85)


def format_report(directory: ResultDirectory) -> str:
    table = format_table(directory.read_table(NAME).round(1))
    return f"Fig. 2: points inside both ellipsoids, in % of {2 * PER_CLASS:,}.\n\n{table}"


if __name__ == "__main__":
    run_script(create_parser(__doc__).parse_args(), measure, format_report)
