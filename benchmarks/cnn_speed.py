"""Training speed of the papers' networks: `KerasLearner` beside a stock Keras script, in float32."""

import argparse
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import common
import joblib
import numpy as np
import pandas as pd

from icl import KerasLearner
from icl.keras_utils.backend import load_keras
from icl.reproduce.runner.markdown import format_table
from icl.reproduce.runner.results import ResultDirectory

# The factory, its options, the input shape, the batch size and the number of timed steps.
NETWORKS = {
    "mnist": ("mnist_cnn", {}, (28, 28, 1), 50, 100),
    "cifar": ("cifar_cnn", {"crop": 28}, (32, 32, 3), 50, 120),
    "vgg6_vectors": ("vgg6", {}, (100,), 128, 400),
    "vgg6_images": ("vgg6", {}, (32, 32, 1), 64, 30),
}


def measure_stock(network: str, onednn: bool) -> float:
    environment = {name: value for name, value in os.environ.items() if name != "TF_ENABLE_ONEDNN_OPTS"}
    environment |= {"TF_ENABLE_ONEDNN_OPTS": "1"} if onednn else {}
    command = [sys.executable, Path(__file__).with_name("stock_keras.py"), network, *map(str, NETWORKS[network][3:])]
    return float(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def measure_keras_learner(network: str) -> float:
    """A long fit less a short one, which excludes building the model, as the stock script's figure does."""
    load_keras()
    from icl import models

    factory_name, options, input_shape, batch_size, step_count = NETWORKS[network]
    estimator = KerasLearner(partial(getattr(models, factory_name), **options), epochs=1, batch_size=batch_size)
    rng = np.random.default_rng(0)

    def time_fit(row_count: int) -> float:
        X = rng.random((row_count, *input_shape), "float32")
        start_time = time.perf_counter()
        estimator.fit(X, np.arange(row_count) % 10)
        return time.perf_counter() - start_time

    time_fit(batch_size)
    return 2 * step_count * batch_size / (time_fit((2 * step_count + 1) * batch_size) - time_fit(batch_size))


def measure(options: argparse.Namespace) -> pd.DataFrame:
    rows = []
    for network in NETWORKS:
        rates = {
            "stock Keras": measure_stock(network, onednn=False),
            "stock, oneDNN on": measure_stock(network, onednn=True),
            "icl, one process": measure_keras_learner(network),
            "icl, two processes": sum(joblib.Parallel(2)([joblib.delayed(measure_keras_learner)(network)] * 2)),
        }
        ratio = round(rates["icl, two processes"] / rates["stock Keras"], 1)
        rows.append({"network": network} | {name: round(rate) for name, rate in rates.items()} | {"ratio": ratio})
    return pd.DataFrame(rows)


def format_report(results: ResultDirectory) -> str:
    hardware = results.read_record("cnn_speed")["hardware"]
    return f"Inputs a second on an {hardware}:\n\n{format_table(results.read_table('cnn_speed'))}"


if __name__ == "__main__":
    common.run_benchmark("cnn_speed", common.create_parser(__doc__), measure, format_report)
