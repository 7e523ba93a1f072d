"""Fig. 5 of the extreme-conditions study: VGG-6 against three shallow classifiers as two classes overlap.

Each repeat draws new ellipsoids and points. The validation tenth selects hyper-parameters and the stopping epoch.
"""

from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from icl.baselines import shallow
from icl.reproduce.experiments import scatter_report, study
from icl.reproduce.experiments.scatter import LEVELS, Scatter, get_bayes_accuracy
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.job import Job, JobOutput, tabulate_history
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_integer_type, create_parser, get_seeds, get_size, run_script
from icl.reproduce.runner.trainer import RecordedTrain
from icl.utils.errors import InputError

PAPER_POINTS = 1_000_000
POINTS_PER_CLASS = {"quick": 1_000, "default": 25_000, "full": PAPER_POINTS}
MIN_POINTS = 250  # k-NN tries up to 255 neighbours among the 60% that are training points
MAX_SMALL_POINTS = 100_000
RANDOM_LABEL_POINTS = (100, 1_000, 10_000, 100_000, 1_000_000)
KNN_PAIRS_PER_SECOND = 2e8  # on one core, for the time estimate


def compare_classifiers(estimators: dict[str, Any], scatter: Scatter, points: int, train: RecordedTrain) -> JobOutput:
    split = study.ScatterSplit(scatter, points)
    results = dict(zip(estimators, train([split.create_task(item) for item in estimators.values()]), strict=True))
    runs = pd.DataFrame({"classifier": name} | split.compute_scores(result) for name, result in results.items())
    runs["bayes"] = 100 * get_bayes_accuracy(scatter.level)
    return JobOutput({"runs": runs, "epochs": tabulate_history(results["VGG-6"])}, {"vgg6": results["VGG-6"].estimator})


def fit_random_labels(estimator: Any, points: int, train: RecordedTrain) -> JobOutput:
    split = study.ScatterSplit(Scatter(100, "random", 0), points)
    [result] = train([split.create_task(estimator, validate=False)])
    run = pd.DataFrame([{"epochs": estimator.epochs} | split.compute_scores(result)])
    return JobOutput({"random_runs": run, "random_epochs": tabulate_history(result)}, {"vgg6": result.estimator})


def create_random_label_jobs(options: Options, max_points: int) -> list[Job]:
    estimator = study.build_vgg6_estimator(options.full, epochs=30 if options.quick else 100)
    return [
        Job(
            {"points": round(2 * points * study.TRAIN_FRACTION)},
            partial(fit_random_labels, estimator, points),
            training_count=1,
            training_seconds=study.estimate_training_seconds(estimator, points),
        )
        for points in ((100, 500) if options.quick else RANDOM_LABEL_POINTS)
        if points <= max_points
    ]


def measure(options: Options, directory: ResultDirectory) -> None:
    points = PAPER_POINTS if options.million else options.points or POINTS_PER_CLASS[get_size(options)]
    if options.svm == "rbf" and points > MAX_SMALL_POINTS:
        raise InputError(f"An RBF SVM cannot train on {points:,} points a class. Use --points {MAX_SMALL_POINTS}.")
    cnn = study.build_scatter_estimator(options.full, points)
    shallow_estimators = (
        shallow.build_svm(options.svm, points),
        shallow.build_nearest_neighbours(),
        shallow.build_naive_bayes(),
    )
    estimators = dict(zip(scatter_report.CLASSIFIERS, (cnn, *shallow_estimators), strict=True))
    test_point_count = round(2 * points * study.TEST_FRACTION)
    cell_seconds = study.estimate_training_seconds(cnn, points) + 2 * test_point_count**2 / KNN_PAIRS_PER_SECOND
    levels = [level for level in LEVELS if level in options.levels]
    jobs = [
        Job(
            {"dims": dims, "level": level, "seed": seed},
            partial(compare_classifiers, estimators, Scatter(dims, level, seed), points),
            training_count=len(estimators),
            training_seconds=cell_seconds / len(estimators),
        )
        for seed, dims, level in product(get_seeds(options), dict.fromkeys(options.dims), levels)
    ]
    if "random" in levels:
        jobs += create_random_label_jobs(options, points)
    dense = 4096 if options.full else 256
    size = "as in the paper" if points == PAPER_POINTS else "the paper has a million"
    note = f"{points:,} points a class ({size}), dense layers of {dense:,} units, SVM kernel: {options.svm}."
    settings = {"test_points": test_point_count, "dense": dense, "epochs": cnn.epochs, "svm": options.svm}
    name = get_name(options)
    write_summary = partial(scatter_report.write_summary, name, note)
    sequential = points > MAX_SMALL_POINTS
    experiment = Experiment(name, note, settings, [measure, *estimators.values()], jobs, write_summary, sequential)
    measure_experiment(experiment, options, directory)


def get_name(options: Options) -> str:
    return scatter_report.MILLION_NAME if options.million else scatter_report.DEFAULT_NAME


def main() -> None:
    parser = create_parser(__doc__, default_seed_count=10)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--points", type=create_integer_type(MIN_POINTS), metavar="N", help="points a class")
    size.add_argument("--million", action="store_true", help="one repeat with a million, as fig5_scatter_million.csv")
    parser.add_argument("--dims", type=create_integer_type(1), nargs="+", default=[50, 100])
    level_help = ", ".join(LEVELS).replace("%", "%%")
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS, metavar="LEVEL", help=level_help)
    parser.add_argument("--svm", choices=["linear", "rbf"], default="linear")
    options = parser.parse_args()
    if options.million:
        options.default_seed_count = 1
    run_script(options, measure, partial(scatter_report.format_report, name=get_name(options)))


if __name__ == "__main__":
    main()
