"""Fig. 1 and section 3 of the extreme-conditions study, measured: bias, variance and noise under 0/1 loss.

Decision trees of growing depth learn many samples of the 3-D scatter at 50% overlap, where the noise is known
exactly. Domingos's decomposition then splits their test error into three terms that add up to it.
"""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from icl.reproduce.experiments.scatter import Scatter
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.job import Job, JobOutput
from icl.reproduce.runner.markdown import format_table, join_paragraphs
from icl.reproduce.runner.plots import create_figure
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, get_seeds, run_script
from icl.reproduce.runner.store import Tables
from icl.reproduce.runner.trainer import RecordedTrain
from icl.reproduce.runner.verdicts import assess_every_margin, compute_binomial_deviation, format_verdict, join_verdicts
from icl.training.task import IndexedSubset, TrainingTask

NAME = "fig1_bias_variance"
MIN_NEAR_CHANCE_ERROR = 45  # our threshold for "tends to 50%"
TRAINING_SECONDS = 0.02
DEPTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24)
PER_CLASS, TEST_PER_CLASS = 500, 5_000


def decompose_error(predictions: np.ndarray, optimal: np.ndarray, noise: np.ndarray) -> dict[str, float]:
    """`predictions` has a row for each training set; `noise` is the probability that a label is not `optimal`."""
    main = predictions.mean(axis=0) > 0.5
    optimal = np.where(noise == 0.5, main, optimal)  # where both classes are as likely, either answer is optimal
    bias, variance = main != optimal, (predictions != main).mean(axis=0)
    optimal_fraction = (predictions == optimal).mean(axis=0)
    terms = {
        "error": optimal_fraction * noise + (1 - optimal_fraction) * (1 - noise),
        "bias": bias,
        "net_variance": np.where(bias, -variance, variance),  # variance helps where the main prediction is wrong
        "noise_term": (2 * optimal_fraction - 1) * noise,
        "noise": noise,
    }
    return {name: 100 * term.mean() for name, term in terms.items()}


def measure_depth(scatter: Scatter, depth: int, sample_count: int, train: RecordedTrain) -> JobOutput:
    X_test, tree = scatter.draw_sample(TEST_PER_CLASS)[0], DecisionTreeClassifier(max_depth=depth)
    samples = (scatter.draw_sample(PER_CLASS, 1 + index) for index in range(sample_count))
    inputs = {"test": IndexedSubset(X_test)}
    results = train([TrainingTask(tree, IndexedSubset(X), y, np.arange(2), scatter.seed, inputs) for X, y in samples])
    predictions = np.array([result.proba["test"].argmax(axis=1) for result in results])
    radii = scatter.compute_radii(X_test)
    terms = decompose_error(predictions, radii.argmin(axis=1), np.where(radii.max(axis=1) <= 1, 0.5, 0))
    return JobOutput({"runs": pd.DataFrame([terms])})


def measure(options: Options, directory: ResultDirectory) -> None:
    sample_count = 11 if options.quick else 51
    jobs = [
        Job(
            {"depth": depth, "seed": seed},
            partial(measure_depth, Scatter(3, "50%", seed), depth, sample_count),
            sample_count,
            TRAINING_SECONDS,
        )
        for seed, depth in product(get_seeds(options), DEPTHS)
    ]
    note = f"Decision trees on {sample_count} samples of {2 * PER_CLASS:,} points, in 3 dimensions at 50% overlap."
    experiment = Experiment(NAME, note, {"sample_count": sample_count}, [], jobs, partial(write_summary, note))
    measure_experiment(experiment, options, directory)


def write_summary(note: str, tables: Tables, directory: ResultDirectory) -> None:
    terms = tables["runs"].drop(columns="seed").groupby("depth", as_index=False).mean()
    directory.write_table(NAME, terms)
    title = "Fig. 1: error = bias + net variance + noise term"
    with create_figure(directory.path / f"{NAME}.png", title, note, (1, 1), (7.5, 4.5)) as [axis]:
        for name in ("error", "bias", "net_variance", "noise_term"):
            axis.plot(terms.depth, terms[name], "o-", markersize=4, label=name.replace("_", " "))
        axis.plot(terms.depth, terms.noise, "k--", label="noise (Bayes error)")
        axis.set(xlabel="depth of the tree", ylabel="0/1 loss (%)", ylim=(None, 40))
        axis.legend(ncols=3, loc="upper center")


def format_report(directory: ResultDirectory) -> str:
    terms = directory.read_table(NAME)
    deepest = terms.iloc[-1]
    deviation = compute_binomial_deviation(deepest.error, 2 * TEST_PER_CLASS)
    verdict = format_verdict(
        assess_every_margin(deepest.error - MIN_NEAR_CHANCE_ERROR, deviation),
        "test error tends to 50% as complexity grows.",
        f"Our threshold is {MIN_NEAR_CHANCE_ERROR}%. The error goes from {terms.error.iloc[0]:.1f}% to "
        f"{deepest.error:.1f}% at depth {deepest.depth:g}, against a Bayes error of {deepest.noise:.1f}%.",
    )
    return join_paragraphs(
        "Fig. 1: 0/1 loss in %.",
        format_table(terms.round(1)),
        directory.read_record(NAME)["note"],
        join_verdicts([verdict], directory.is_quick(NAME)),
    )


if __name__ == "__main__":
    run_script(create_parser(__doc__).parse_args(), measure, format_report)
