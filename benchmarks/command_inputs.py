"""Inputs for timing the command. Each function writes one and returns its true labels, by identity."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from icl.noise import uniform_noise
from icl.reproduce.experiments.datasets import load_tfds


def write_table(path: Path, rows: int) -> pd.Series:
    """An id, 12 numbers, 4 categories, a date and two texts, with blanks; five classes at 20% noise."""
    rng = np.random.default_rng(0)
    y_true, words = rng.integers(5, size=rows), np.array([f"word{number}" for number in range(3_000)])
    numbers = pd.DataFrame(rng.normal(size=(rows, 12)) + rng.normal(size=(5, 12))[y_true]).round(3).add_prefix("x")
    columns = {"id": np.arange(rows)} | dict(numbers.mask(rng.random((rows, 12)) < 0.05).items())
    columns |= {f"category{size}": words[(y_true + rng.integers(size, size=rows))] for size in (3, 10, 50, 500)}
    columns["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1_500, size=rows), "D")
    for name, length in (("title", 4), ("text", 15)):
        columns[name] = list(map(" ".join, words[(rng.zipf(1.3, (rows, length)) + y_true[:, None]) % len(words)]))
    pd.DataFrame(columns).assign(label=uniform_noise(y_true, 0.2, 5, seed=0)).to_csv(path, index=False)
    return pd.Series(y_true, np.arange(1, rows + 1))


def write_digits(directory: Path, count: int) -> pd.Series:
    train = load_tfds("mnist")[0]
    y_true = train["label"][-count:]
    return _write_class_directories(
        directory, train["image"][-count:, ..., 0], uniform_noise(y_true, 0.2, 10, seed=0), y_true
    )


def write_cifar10n(directory: Path, count: int, data: Path) -> pd.Series:
    train = load_tfds("cifar10")[0]
    crowd = pd.read_csv(data / "cifar10n.csv", index_col="id").loc[train["id"][:count].astype(str)]
    return _write_class_directories(
        directory, train["image"][:count], crowd["worst"].to_numpy(), train["label"][:count]
    )


def _write_class_directories(directory: Path, images: np.ndarray, given: np.ndarray, y_true: np.ndarray) -> pd.Series:
    paths = [f"{label}/{number:06}.png" for number, label in enumerate(given)]
    for path, image in zip(paths, images, strict=True):
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(directory / path)
    return pd.Series(y_true, paths)
