"""The image size for the pretrained backbone: speed against the error of a classifier on its embeddings."""

import argparse
import tempfile
import time

import common
import pandas as pd
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from icl.features.embeddings import embed_images
from icl.reproduce.experiments.datasets import load_tfds
from icl.reproduce.runner.markdown import format_table
from icl.reproduce.runner.results import ResultDirectory

ROWS, WARM_UP = slice(15_000, 15_600), 8


def measure(options: argparse.Namespace) -> pd.DataFrame:
    train, rows = load_tfds("cifar10")[0], []
    with tempfile.TemporaryDirectory() as directory:
        common.use_cache(directory)
        for size in (112, 154, 224):
            embed_images(map(Image.fromarray, train["image"][:WARM_UP]), size)
            started = time.perf_counter()
            X = embed_images(map(Image.fromarray, train["image"][ROWS]), size)
            rate = len(X) / (time.perf_counter() - started)
            accuracy = cross_val_score(LogisticRegression(alpha=100), X, train["label"][ROWS], cv=10).mean()
            rows.append({"pixels": size, "images a second": round(rate), "error %": round(100 * (1 - accuracy), 1)})
    return pd.DataFrame(rows)


def format_report(results: ResultDirectory) -> str:
    return format_table(results.read_table("backbone"))


if __name__ == "__main__":
    common.run_benchmark("backbone", common.create_parser(__doc__), measure, format_report)
