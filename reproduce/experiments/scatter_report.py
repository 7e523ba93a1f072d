"""Fig. 5 of the extreme-conditions study: its table, its plot and a verdict on each claim."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from icl.reproduce.experiments.scatter import LEVELS
from icl.reproduce.experiments.study import TRAIN_ACCURACY_ROWS
from icl.reproduce.runner.markdown import format_mean, format_table, join_paragraphs
from icl.reproduce.runner.plots import create_figure
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.store import Tables
from icl.reproduce.runner.verdicts import (
    assess_every_margin,
    compute_binomial_deviation,
    estimate_run_deviation,
    format_verdict,
    join_verdicts,
)

DEFAULT_NAME, MILLION_NAME = "fig5_scatter", "fig5_scatter_million"
RANDOM_LABEL_TABLES = {DEFAULT_NAME: "fig5_random_labels", MILLION_NAME: "fig5_random_labels_million"}
CLASSIFIERS = ("VGG-6", "SVM", "k-NN", "naive Bayes")
MAX_BARELY_FITTING_ACCURACY = 60  # our threshold for "barely fits", where chance is 50
MAX_DISTANCE_FROM_CHANCE = 2  # points; our threshold for "near 50%"


def write_summary(name: str, note: str, tables: Tables, directory: ResultDirectory) -> None:
    fits = tables.get("random_runs", pd.DataFrame()).reindex(columns=["points", "epochs", "accuracy", "train_accuracy"])
    directory.write_table(RANDOM_LABEL_TABLES[name], fits)
    runs = tables["runs"].astype({"level": pd.CategoricalDtype(LEVELS), "classifier": pd.CategoricalDtype(CLASSIFIERS)})
    cells = runs.groupby(["dims", "level", "classifier"], as_index=False).agg(
        accuracy=("accuracy", "mean"),
        std=("accuracy", "std"),
        train_accuracy=("train_accuracy", "mean"),
        bayes=("bayes", "first"),
        seed_count=("accuracy", "size"),
    )
    directory.write_table(name, cells)
    _plot_cells(cells, directory, name, note)


def read_cells(directory: ResultDirectory, name: str) -> pd.DataFrame:
    cells, test_point_count = directory.read_summary(name), directory.read_record(name)["settings"]["test_points"]
    cells["run_deviation"] = estimate_run_deviation(cells.accuracy, cells["std"], test_point_count)
    return cells.assign(standard_error=cells.run_deviation / cells.seed_count**0.5)


def format_accuracies(directory: ResultDirectory, name: str = DEFAULT_NAME) -> str:
    cells = read_cells(directory, name)
    cells["text"] = [format_mean(row.accuracy, row.std, ".1f") for row in cells.itertuples()]
    table = cells.pivot_table("text", ["dims", "level", "bayes"], "classifier", aggfunc="first", sort=False)
    repeats = " to ".join(map(str, sorted({cells.seed_count.min(), cells.seed_count.max()})))
    spread = ", mean ± standard deviation" if cells["std"].notna().any() else ""
    return join_paragraphs(
        f"Fig. 5: test accuracy in %{spread}. Repeats: {repeats}.",
        format_table(table.reset_index().rename(columns={"bayes": "ceiling"})),
        directory.read_record(name)["note"],
    )


def format_report(directory: ResultDirectory, name: str = DEFAULT_NAME) -> str:
    paragraphs = [format_accuracies(directory, name)]
    if len(fits := directory.read_table(RANDOM_LABEL_TABLES[name])):
        paragraphs += ["VGG-6 on random labels, without early stopping: accuracy in %.", format_table(fits.round(1))]
    verdicts = (*_assess_random_labels(fits), *_assess_overlap(read_cells(directory, name)))
    return join_paragraphs(*paragraphs, join_verdicts(verdicts, directory.is_quick(name)))


def _assess_random_labels(fits: pd.DataFrame) -> Iterator[str]:
    """The answer depends on the size of the training set, so sizes with one verdict share a line."""
    deviations = compute_binomial_deviation(fits.train_accuracy, np.minimum(fits.points, TRAIN_ACCURACY_ROWS))
    verdicts = list(
        map(assess_every_margin, MAX_BARELY_FITTING_ACCURACY - fits.train_accuracy, deviations, strict=True)
    )
    for verdict in dict.fromkeys(verdicts):
        rows = fits[[other == verdict for other in verdicts]]
        sizes = " to ".join(f"{size:,}" for size in sorted({rows.points.min(), rows.points.max()}))
        curve = "; ".join(f"{row.train_accuracy:.1f}% of {row.points:,}" for row in rows.itertuples())
        evidence = f"Our threshold is {MAX_BARELY_FITTING_ACCURACY}%. It fits {curve}."
        yield format_verdict(verdict, f"a CNN barely fits random labels, on {sizes} training points.", evidence)


def _assess_overlap(cells: pd.DataFrame) -> Iterator[str]:
    overlapping = cells[~cells.level.isin(["separate", "random"])].groupby(["dims", "classifier"])
    if len(drops := -overlapping.accuracy.diff().dropna()):
        errors = np.hypot(cells.standard_error, overlapping.standard_error.shift())[drops.index]
        evidence = f"From one level to the next it falls by {drops.min():.1f} to {drops.max():.1f} points."
        yield format_verdict(assess_every_margin(drops, errors), "accuracy falls steadily with overlap.", evidence)

    if len(no_signal := cells[cells.level.isin(["complete", "random"])]):
        distances = (no_signal.accuracy - 50).abs()
        yield format_verdict(
            assess_every_margin(MAX_DISTANCE_FROM_CHANCE - distances, no_signal.standard_error),
            "all four are near 50% at complete overlap and with random labels.",
            f"Our threshold is {MAX_DISTANCE_FROM_CHANCE} points. The farthest is {distances.max():.1f} away.",
        )

    if len(low_overlap := cells[cells.level.isin(["25%", "50%"])].set_index(["classifier", "dims", "level"])):
        cnn, knn = low_overlap.loc["VGG-6"], low_overlap.loc["k-NN"]
        leads = cnn.accuracy - knn.accuracy
        yield format_verdict(
            assess_every_margin(leads, np.hypot(cnn.standard_error, knn.standard_error)),
            "k-NN trails the CNN at low overlap.",
            f"At 25% and 50% the CNN leads by {leads.min():.1f} to {leads.max():.1f} points.",
        )


def _plot_cells(cells: pd.DataFrame, directory: ResultDirectory, name: str, note: str) -> None:
    path, panels = directory.path / f"{name}.png", cells.groupby("dims")
    title = "Fig. 5: accuracy as two classes overlap"
    note = f"Bars are standard deviations. {note}" if cells["std"].notna().any() else note
    with create_figure(path, title, note, (1, len(panels)), (11, 4.5), sharey=True) as axes:
        for axis, (dims, panel) in zip(axes, panels, strict=True):
            for index, (classifier, curve) in enumerate(panel.groupby("classifier")):
                x = curve.level.cat.codes
                offset = 0.05 * (index - 1.5)
                axis.errorbar(x + offset, curve.accuracy, curve["std"].fillna(0), fmt="o-", ms=4, label=classifier)
            axis.plot(x, curve.bayes, "k--", label="Bayes ceiling")
            axis.set(title=f"{dims} dimensions", xlabel="overlap", xticks=range(len(LEVELS)), xticklabels=LEVELS)
        axes[0].set(ylabel="test accuracy (%)")
        axes[0].legend()
