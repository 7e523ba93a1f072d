"""The two papers together: ICL with VGG-6 on the scatter data, with some training labels redrawn at random.

No method sees a clean label. Where the classes are separable, ICL should move back toward the ceiling; where
there is no signal, everything should stay at 50%. One VGG-6 trains long enough to learn the wrong labels, and the
other has the schedule of Fig. 5.
"""

from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from icl.classifier import ICLClassifier
from icl.noise import uniform_noise
from icl.reproduce.experiments import study
from icl.reproduce.experiments.scatter import LEVELS, Scatter, get_bayes_accuracy
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.job import Job, JobOutput
from icl.reproduce.runner.markdown import format_table, join_paragraphs
from icl.reproduce.runner.plots import create_figure
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, get_seeds, get_size, run_script
from icl.reproduce.runner.store import Tables
from icl.reproduce.runner.trainer import RecordedTrain

NAME = "icl_on_scatter"
DIMS, NOISE = 50, 0.5
POINTS_PER_CLASS = {"quick": 1_000, "default": 10_000, "full": 100_000}
MEAN_COST_IN_PLAIN_TRAININGS = 4  # of the three methods, for the time estimate


def compare_methods(cnn: Any, points_per_class: int, scatter: Scatter, train: RecordedTrain) -> JobOutput:
    methods = {"plain": cnn, "ICL, paper": ICLClassifier(cnn, method="paper"), "ICL, default": ICLClassifier(cnn)}
    split = study.ScatterSplit(scatter, points_per_class)
    labels = uniform_noise(split.y[split.train], NOISE, 2, scatter.seed)
    results = train([split.create_task(method, labels, validate=False) for method in methods.values()])
    accuracies = {name: split.compute_scores(result)["accuracy"] for name, result in zip(methods, results, strict=True)}
    return JobOutput({"runs": pd.DataFrame([{"ceiling": 100 * get_bayes_accuracy(scatter.level)} | accuracies])})


def measure(options: Options, directory: ResultDirectory) -> None:
    large_size = POINTS_PER_CLASS[get_size(options)]
    small_size = large_size // 10
    networks = {
        "overfitting": (study.build_vgg6_estimator(full=False, epochs=40, learning_rate=1e-3), small_size),
        "regularised": (study.build_scatter_estimator(full=False, points_per_class=large_size), large_size),
    }
    levels = ("separate", "50%", "random") if options.quick else LEVELS
    jobs = [
        Job(
            {"network": name, "level": level, "seed": seed},
            partial(compare_methods, *networks[name], Scatter(DIMS, level, seed)),
            training_count=3,
            training_seconds=MEAN_COST_IN_PLAIN_TRAININGS * study.estimate_training_seconds(*networks[name]),
        )
        for name, seed, level in product(networks, get_seeds(options), levels)
    ]
    note = (
        f"{DIMS} dimensions, {NOISE:.0%} noise. Overfitting: 40 epochs on {small_size:,} points a class, "
        f"no weight decay. Regularised: Fig. 5's, on {large_size:,}."
    )
    settings = {"dims": DIMS, "noise": NOISE, "points_per_class": large_size}
    experiment = Experiment(NAME, note, settings, [], jobs, partial(write_summary, note))
    measure_experiment(experiment, options, directory)


def write_summary(note: str, tables: Tables, directory: ResultDirectory) -> None:
    cells = (
        tables["runs"].drop(columns="seed").astype({"level": pd.CategoricalDtype(LEVELS)}).groupby(["network", "level"])
    )
    means = cells.mean()
    directory.write_table(NAME, means.assign(seed_count=cells.size()).reset_index())
    path, title = directory.path / f"{NAME}.png", "ICL on the scatter data"
    with create_figure(path, title, note, (1, 2), (11, 4.5), sharey=True) as axes:
        for axis, (network, panel) in zip(axes, means.reset_index().groupby("network"), strict=False):
            for method in means.columns.drop("ceiling"):
                axis.plot(panel.level.astype(str), panel[method], "o-", markersize=4, label=method)
            axis.plot(panel.level.astype(str), panel.ceiling, "k--", label="Bayes ceiling")
            axis.set(title=f"{network} VGG-6", xlabel="overlap")
        axes[0].set(ylabel="test accuracy (%)")
        axes[0].legend()


def format_report(directory: ResultDirectory) -> str:
    table = format_table(directory.read_summary(NAME).round(1).rename(columns={"seed_count": "seeds"}))
    return join_paragraphs("ICL on the scatter data: test accuracy in %.", table, directory.read_record(NAME)["note"])


if __name__ == "__main__":
    run_script(create_parser(__doc__).parse_args(), measure, format_report)
