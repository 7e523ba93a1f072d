"""How much of a CIFAR-10 epoch goes to augmentation and to monitoring. Run it with nothing else running."""

import argparse
import os
import timeit
from collections.abc import Callable
from dataclasses import replace
from statistics import median

import common
import numpy as np
import pandas as pd

from icl.keras_utils.batches import build_fit_input
from icl.reproduce.experiments.datasets import load_splits
from icl.reproduce.experiments.protocols import CIFAR
from icl.reproduce.runner.markdown import format_table
from icl.reproduce.runner.results import ResultDirectory


def measure_seconds(action: Callable[[], object]) -> float:
    """The median of three calls, after one that builds the graph."""
    return median(timeit.repeat(action, number=1, repeat=4)[1:])


def measure(options: argparse.Namespace) -> pd.DataFrame:
    os.environ["OMP_NUM_THREADS"] = "1"  # as in a worker of the table scripts
    data = load_splits(CIFAR.data)
    import tensorflow as tf

    X, y = (array[: options.images] for array in data.train)
    estimator = replace(CIFAR, epochs=1).build_estimator().fit(X[:1_000], y[:1_000])
    fit_input = build_fit_input((X, y), CIFAR.batch_size, seed=0)
    training = measure_seconds(lambda: estimator.model_.fit(**fit_input, verbose=0))
    monitoring = measure_seconds(lambda: estimator.score(*data.monitor))
    augment = tf.function(lambda images: estimator.model_.layers[0](images, training=True))
    batches = np.resize(X, (-(-len(X) // CIFAR.batch_size), CIFAR.batch_size, *X.shape[1:]))
    augmentation = measure_seconds(lambda: [augment(batch).shape for batch in batches])
    parts = pd.Series({"network": training - augmentation, "augmentation": augmentation, "monitoring": monitoring})
    return pd.DataFrame({"part": parts.index, "seconds": parts, "% of the epoch": 100 * parts / parts.sum()}).round(2)


def format_report(results: ResultDirectory) -> str:
    return format_table(results.read_table("epoch_parts"))


if __name__ == "__main__":
    parser = common.create_parser(__doc__)
    parser.add_argument("--images", type=int, default=25_000, help="default: what one of ICL's two networks trains on")
    common.run_benchmark("epoch_parts", parser, measure, format_report)
