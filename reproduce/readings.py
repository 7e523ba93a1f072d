"""Variants of the settings that the ICL paper leaves open, compared at stage 0 on the monitoring set.

A variant is scored by its distance from the paper's values: the best epoch from the table with monitoring, and the
last epoch from the table without.
"""

from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import pandas as pd

from icl.reproduce.experiments import reported
from icl.reproduce.experiments.cells import Cell
from icl.reproduce.experiments.datasets import load_splits
from icl.reproduce.experiments.protocols import CIFAR, MNIST, QUICK_CIFAR, QUICK_MNIST, Protocol
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.job import Job, JobOutput
from icl.reproduce.runner.markdown import format_number, format_percent, format_table, join_paragraphs
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, get_seeds, run_script
from icl.reproduce.runner.store import Tables
from icl.reproduce.runner.trainer import RecordedTrain
from icl.utils.errors import InputError

NAME = "readings"
MODELS, NOISE = ("base", "dropout"), 0.5
TUTORIAL_WEIGHTS = {"weight_scale": 0.05, "dense_weight_scale": 0.04}
DATA_SETS = {
    "mnist": ("MNIST", "table1", "table2", QUICK_MNIST.data),
    "cifar10": ("CIFAR-10", "table3", "table4", QUICK_CIFAR.data),
}


def _vary_cifar(batch_size: int, **network_options: Any) -> Protocol:
    return replace(CIFAR, batch_size=batch_size, network_options=network_options)


VARIANTS = {
    "σ 0.1, batch 50": MNIST,
    "σ 0.1, batch 100": replace(MNIST, batch_size=100),
    "Keras's weights, batch 50": replace(MNIST, network_options={}),
    "σ 0.1, batch 50, dropout before the map": replace(MNIST, dropout_noise={"rate": 0.1, "drop_first": True}),
    "σ 0.1, batch 50, dropout 0.9": replace(MNIST, dropout_noise={"rate": 0.9, "drop_first": False}),
    "crop 24, tutorial's weights and decay, batch 128": _vary_cifar(
        128, crop=24, weight_decay=0.004, **TUTORIAL_WEIGHTS
    ),
    "crop 24, tutorial's weights and decay, batch 50": _vary_cifar(50, crop=24, weight_decay=0.004, **TUTORIAL_WEIGHTS),
    "crop 24, σ 0.1, batch 50": _vary_cifar(50, crop=24, weight_scale=0.1),
    "crop 24, Keras's weights, batch 50": _vary_cifar(50, crop=24),
    "crop 28, tutorial's weights and decay, batch 50": _vary_cifar(50, crop=28, weight_decay=0.004, **TUTORIAL_WEIGHTS),
    "crop 28, σ 0.1, batch 50": _vary_cifar(50, crop=28, weight_scale=0.1),
    "crop 28, Keras's weights, batch 50": _vary_cifar(50, crop=28),
}


def measure_networks(cell: Cell, tables: list[str], train: RecordedTrain) -> JobOutput:
    """A row for each of the two networks. The test errors of the cell are discarded."""
    epochs = cell.measure_errors(train).tables["epochs"]
    errors = epochs.set_index("epoch").groupby("network").monitor_error
    reported_best, reported_last = (reported.get_error(table, cell.model, cell.noise) for table in tables)
    networks = pd.DataFrame({"best": errors.min(), "epoch": errors.idxmin(), "last": errors.last()})
    networks = networks.assign(reported_best=reported_best, reported_last=reported_last)
    return JobOutput({"networks": networks, "epochs": epochs.drop(columns="stage")})


def create_jobs(variants: dict[str, Protocol], options: Options) -> list[Job]:
    jobs, load_once = [], cache(load_splits)
    for seed, (variant, protocol), model in product(get_seeds(options), variants.items(), MODELS):
        title, *tables, quick_data = DATA_SETS[protocol.data]
        if options.quick:
            protocol = replace(protocol, epochs=1, data=quick_data)
        cell = Cell(protocol, load_once(protocol.data), model, NOISE, seed, cross_learn=False)
        key = {"trial": f"{title}, {model} model, {format_percent(NOISE)} noise", "reading": variant, "seed": seed}
        if model == "dropout" or protocol.dropout_noise == MNIST.dropout_noise:  # or it repeats another variant
            jobs.append(replace(cell.create_job(), key=key, run=partial(measure_networks, cell, tables)))
    return jobs


def measure(options: Options, directory: ResultDirectory) -> None:
    variants = {name: protocol for name, protocol in VARIANTS.items() if options.only in name}
    if not variants:
        raise InputError(f"No variant has {options.only!r} in its name. The names are: {'; '.join(VARIANTS)}.")
    note = "A reduced run: one epoch on the MNIST sample." if options.quick else "50,000 training images."
    settings = {name: protocol.get_settings() for name, protocol in VARIANTS.items()}
    jobs = create_jobs(variants, options)
    experiment = Experiment(NAME, note, settings, [MNIST.build_estimator()], jobs, write_summary)
    measure_experiment(experiment, options, directory)


def write_summary(tables: Tables, directory: ResultDirectory) -> None:
    directory.write_table(NAME, tables["networks"])


def format_report(directory: ResultDirectory) -> str:
    networks = directory.read_table(NAME)
    values = ["best", "epoch", "last", "reported_best", "reported_last"]  # format 1 lacks the last two
    paragraphs = ["Error on the monitoring set in %, as the mean of the networks."]
    for trial, rows in networks.reindex(columns=["trial", "reading", *values]).groupby("trial"):
        means = rows.groupby("reading")[values].mean()
        distance = ((means.best - means.reported_best).abs() + (means["last"] - means.reported_last).abs()) / 2
        table = pd.DataFrame(
            {
                "best epoch": means.epoch.map("{:g}".format),
                "best error": means.best.map(format_number),
                "paper": means.reported_best.map(format_number),
                "last error": means["last"].map(format_number),
                "paper, last": means.reported_last.map(format_number),
                "distance": distance.map(format_number),
            }
        )
        paragraphs.append(format_table(table.loc[distance.sort_values().index].reset_index(names=trial)))
    return join_paragraphs(*paragraphs, directory.read_record(NAME)["note"])


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="measure the variants with this in their name")
    run_script(parser.parse_args(), measure, format_report)


if __name__ == "__main__":
    main()
