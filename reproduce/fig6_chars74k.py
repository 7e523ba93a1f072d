"""Figs. 3, 4 and 6 of the extreme-conditions study: VGG-6 and HOG + SVM on noisy characters.

The paper trains on all the clean images and tests on noisy copies of the same ones. Two more experiments test on
held-out fonts, after training on clean images and on noisy ones.
"""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from icl.baselines.hog_svm import build_hog_svm
from icl.reproduce.experiments import chars74k
from icl.reproduce.experiments.chars74k_report import (
    CURVE_VARIANCE,
    HELD_OUT,
    NAME,
    NOISE_TRAINED,
    PAPER,
    VARIANCES,
    format_report,
    plot_curves,
    plot_samples,
)
from icl.reproduce.experiments.study import build_vgg6_estimator
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.job import Job, JobOutput, tabulate_history
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, get_seeds, get_size, run_script
from icl.reproduce.runner.store import Tables
from icl.reproduce.runner.trainer import RecordedTrain
from icl.training.task import IndexedSubset, TrainingTask
from icl.utils.labels import compute_accuracy

EPOCHS = {"quick": 8, "default": 400, "full": 400}
HELD_OUT_EPOCHS = {"quick": 8, "default": 30, "full": 400}
TRAINING_VARIANCES = [variance for variance in VARIANCES if variance <= 1]
IMAGES_PER_SECOND = 400  # on one core without AVX-512, for the time estimate


def run_trial(data: chars74k.Characters, cnn: Any, tested_on: str, seed: int, train: RecordedTrain) -> JobOutput:
    held_out = data.select_held_out(seed)
    train_rows, test_rows = (slice(None), slice(None)) if tested_on == PAPER else (~held_out, held_out)
    X, y, y_test = data.images[train_rows], data.labels[train_rows], data.labels[test_rows]
    if tested_on == NOISE_TRAINED:
        X = chars74k.add_noise(X, np.random.default_rng(seed).choice(TRAINING_VARIANCES, len(X)), 2 * seed)
    noisy = {
        str(variance): IndexedSubset(chars74k.add_noise(data.images[test_rows], variance, 2 * seed + 1))
        for variance in VARIANCES
    }
    arguments = (IndexedSubset(X), y, np.unique(data.labels), seed, noisy)
    # The monitor only draws Fig. 6A: the accuracies of 6B come from the last epoch.
    [cnn_result] = train([TrainingTask(cnn, *arguments, monitor=(noisy[str(CURVE_VARIANCE)].X, y_test))])
    [hog_result] = train([TrainingTask(build_hog_svm(), *arguments)])
    results = {"VGG-6": cnn_result.select_last_epoch(), "HOG + SVM": hog_result}
    runs = pd.DataFrame(
        {
            "classifier": name,
            "variance": variance,
            "accuracy": 100 * compute_accuracy(result.proba[str(variance)], y_test),
        }
        for (name, result), variance in product(results.items(), VARIANCES)
    )
    return JobOutput({"runs": runs, "epochs": tabulate_history(cnn_result)}, {"vgg6": results["VGG-6"].estimator})


def measure(options: Options, directory: ResultDirectory) -> None:
    if options.quick:
        data = chars74k.render_characters()
        source = f"A reduced run: {len(data.labels):,} characters rendered from matplotlib's fonts"
    else:
        data = chars74k.load_characters(options.data, subset=not options.full)
        prefix = "Chars74K" if len(data.labels) == chars74k.IMAGE_COUNT else "A subset of Chars74K"
        source = f"{prefix}, {len(data.labels):,} of {chars74k.IMAGE_COUNT:,} images"
    epochs, held_out_epochs = EPOCHS[get_size(options)], HELD_OUT_EPOCHS[get_size(options)]
    learning_rate = 1e-3 if options.quick else 3e-4
    build_cnn = partial(build_vgg6_estimator, options.full, learning_rate=learning_rate)
    cnns = {HELD_OUT: build_cnn(held_out_epochs), NOISE_TRAINED: build_cnn(held_out_epochs), PAPER: build_cnn(epochs)}
    jobs = [
        Job(
            {"tested_on": tested_on, "seed": seed},
            partial(run_trial, data, cnn, tested_on, seed),
            training_count=2,
            training_seconds=cnn.epochs * len(data.labels) / IMAGES_PER_SECOND / 2,
        )
        for seed, (tested_on, cnn) in product(get_seeds(options), cnns.items())
    ]
    note = f"{source}, at {chars74k.SIDE} pixels; {epochs} epochs, and {held_out_epochs} for the held-out fonts."
    settings: dict[str, Any] = {"epochs": epochs, "held_out_epochs": held_out_epochs, "learning_rate": learning_rate}
    settings |= {"dense": 4096 if options.full else 256, "checksums": {"images": joblib.hash(data.images.tobytes())}}
    write = partial(write_summary, data, note)
    experiment = Experiment(NAME, note, settings, [cnns[PAPER]], jobs, write, sequential=not options.quick)
    measure_experiment(experiment, options, directory)


def write_summary(data: chars74k.Characters, note: str, tables: Tables, directory: ResultDirectory) -> None:
    runs = tables["runs"].astype({"tested_on": pd.CategoricalDtype([PAPER, HELD_OUT, NOISE_TRAINED])})
    curves = runs.groupby(["tested_on", "classifier", "variance"], as_index=False).accuracy.mean()
    epochs = tables["epochs"].groupby(["tested_on", "epoch"], as_index=False).monitor_error.mean()
    directory.write_table(NAME, curves)
    plot_curves(curves, epochs.assign(accuracy=100 - epochs.monitor_error), directory, note)
    plot_samples(data, directory, note)


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("--data", type=Path, help="EnglishFnt.tgz or its directory (default: download it)")
    run_script(parser.parse_args(), measure, format_report)
