"""The default method on the ICL paper's own task: 50,000 images, 70% noise, and no monitoring set."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import common
import numpy as np
import pandas as pd
import suites
from sklearn.metrics import f1_score

from icl import ICLClassifier, KerasLearner
from icl.modalities.image import build_embedding_estimator
from icl.noise import uniform_noise
from icl.reproduce.experiments.datasets import load_splits
from icl.reproduce.runner.markdown import format_table
from icl.reproduce.runner.results import ResultDirectory


def fit_and_score(clf: ICLClassifier, data: suites.Dataset, y: np.ndarray) -> dict[str, Any]:
    started = time.perf_counter()
    clf.fit(data.X, y)
    return {
        "fit seconds": round(time.perf_counter() - started),
        "test error %": round(100 * (1 - clf.score(data.X_test, data.y_test)), 2),
        "detection F1": round(f1_score(y != data.y, clf.labels_.flagged, zero_division=np.nan), 3),
    }


def measure_mnist(directory: Path) -> Iterator[dict[str, Any]]:
    splits = load_splits("mnist")
    from icl.models import compact_cnn

    data = suites.Dataset(*splits.train, *map(np.concatenate, zip(splits.monitor, splits.test, strict=True)))
    estimator = KerasLearner(compact_cnn, epochs=24, batch_size=128, anneal=True)
    clf = ICLClassifier(estimator, n_jobs=2, random_state=0)
    names = {"labels": "MNIST, 70% noise", "estimator": "compact CNN, from scratch"}
    yield names | fit_and_score(clf, data, uniform_noise(data.y, 0.7, 10, seed=0))


def measure_cifar(directory: Path) -> Iterator[dict[str, Any]]:
    data = suites.load_cifar10n(directory, slice(50_000), slice(None))
    noisy = {
        "CIFAR-10, 70% noise": uniform_noise(data.y, 0.7, 10, seed=0),
        "CIFAR-10N worst": data.human_labels["worst"],
    }
    for name, y in (noisy | {"CIFAR-10, clean": data.y}).items():
        names = {"labels": name, "estimator": "logistic regression on pretrained DINOv2-small"}
        yield names | fit_and_score(ICLClassifier(build_embedding_estimator(), n_jobs=2, random_state=0), data, y)


def measure(options: argparse.Namespace) -> pd.DataFrame:
    rows = [
        row for name in options.only for row in {"mnist": measure_mnist, "cifar": measure_cifar}[name](options.data)
    ]
    return pd.DataFrame(rows)


def format_report(results: ResultDirectory) -> str:
    return format_table(results.read_table("paper_ground"))


if __name__ == "__main__":
    parser = common.create_parser(__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the directory with cifar10n.csv")
    parser.add_argument("--only", nargs="+", choices=["mnist", "cifar"], default=["mnist", "cifar"])
    common.run_benchmark("paper_ground", parser, measure, format_report, merge_key="labels")
