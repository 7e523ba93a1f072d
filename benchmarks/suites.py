"""The data sets, estimators and noise models of the accuracy benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from icl.estimation.constants import PERCEPTUAL_CLASS_OVERLAP
from icl.features.embeddings import embed_images
from icl.noise import uniform_noise
from icl.reproduce.experiments.datasets import load_tfds

ESTIMATORS = {
    "logistic": LogisticRegression(),
    "extra trees": ExtraTreesClassifier(30),
    "10-NN": KNeighborsClassifier(10),
}
TEXT_ESTIMATORS = {"logistic": LogisticRegression(alpha=0.3, tol=1e-3)}
NOISES = ("none", "uniform 0.12", "uniform 0.45", "pairs 0.25", "hard 0.15")
HELD_OUT_NOISE = "guessed 0.3"
MAX_DESIGN_ROWS, MAX_TEST_ROWS, IMAGE_COUNT = 1_200, 3_000, 10_000


@dataclass
class Dataset:
    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray
    human_labels: dict[str, np.ndarray] = field(default_factory=dict)
    class_overlap: str | float = "auto"  # what ICLClassifier would select from the raw input


type Case = tuple[str, Dataset, dict[str, Any], tuple[str, ...]]  # with its name, estimators and noise models


def iterate_cases(suite: str, directory: Path, seed: int) -> Iterator[Case]:
    """No choice in the method may rest on the suites "held-out tables" and "held-out text"."""
    if suite == "tables":
        for path in sorted((directory / "tables").glob("*.csv")):
            yield path.stem, load_table(path, seed, MAX_DESIGN_ROWS), ESTIMATORS, NOISES
    elif suite == "held-out tables":
        for path in sorted((directory / "tables-test").glob("*.csv")):
            yield path.stem, load_table(path, seed), ESTIMATORS, (*NOISES, HELD_OUT_NOISE)
    elif suite == "text":
        yield "agnews", load_text(directory / "text/agnews_human.csv.gz", seed), TEXT_ESTIMATORS, ("human",)
        yield "banking77", load_text(directory / "text/banking77.csv", seed), TEXT_ESTIMATORS, ("uniform 0.12",)
    elif suite == "held-out text":
        yield "sentiment", load_text(directory / "text/sentiment_human.csv", seed), TEXT_ESTIMATORS, ("human",)
    elif suite == "MNIST":
        train, test = (split | {"image": split["image"].reshape(-1, 784) / 255} for split in load_tfds("mnist"))
        arrays = (split[name][:IMAGE_COUNT] for split in (train, test) for name in ("image", "label"))
        yield suite, _reduce_images(Dataset(*arrays)), ESTIMATORS, NOISES
    else:
        dataset = load_cifar10n(directory, slice(IMAGE_COUNT), slice(5_000))
        yield suite, _reduce_images(dataset), ESTIMATORS, ("none", "aggregate", "worst")


def load_table(path: Path, seed: int, max_rows: int | None = None) -> Dataset:
    table = pd.read_csv(path)
    y = pd.factorize(table.pop("label"), sort=True)[0]
    X = pd.get_dummies(table.fillna(table.median(numeric_only=True)), dummy_na=True).to_numpy(float)
    train_size = min(int(0.7 * len(y)), max_rows or len(y))
    sizes = {"train_size": train_size, "test_size": min(len(y) - train_size, MAX_TEST_ROWS)}
    X, X_test, y, y_test = train_test_split(X, y, **sizes, stratify=y, random_state=seed)
    scaler = StandardScaler().fit(X)
    return Dataset(scaler.transform(X), y, scaler.transform(X_test), y_test)


def load_text(path: Path, seed: int) -> Dataset:
    table = pd.read_csv(path)
    train, test = train_test_split(table, test_size=0.3, stratify=table.clean, random_state=seed)
    encode, vectorizer = pd.Index(sorted(set(table.clean))).get_indexer, TfidfVectorizer(sublinear_tf=True, min_df=2)
    arrays = (
        vectorizer.fit_transform(train.text),
        encode(train.clean),
        vectorizer.transform(test.text),
        encode(test.clean),
    )
    return Dataset(*arrays, {"human": encode(train.label)}, PERCEPTUAL_CLASS_OVERLAP)


def load_cifar10n(directory: Path, rows: slice, test_rows: slice) -> Dataset:
    train, test = load_tfds("cifar10")
    crowd = pd.read_csv(directory / "cifar10n.csv", index_col="id").loc[train["id"][rows].astype(str)]
    assert (crowd["clean"] == train["label"][rows]).all()
    X, X_test = (
        embed_images(map(Image.fromarray, images)) for images in (train["image"][rows], test["image"][test_rows])
    )
    human_labels = {name: crowd[name].to_numpy() for name in ("aggregate", "worst")}
    return Dataset(X, train["label"][rows], X_test, test["label"][test_rows], human_labels)


def _reduce_images(dataset: Dataset) -> Dataset:
    pca = PCA(40, random_state=0).fit(dataset.X)
    X, X_test = (pca.transform(array) / pca.explained_variance_.mean() ** 0.5 for array in (dataset.X, dataset.X_test))
    return Dataset(X, dataset.y, X_test, dataset.y_test, dataset.human_labels, PERCEPTUAL_CLASS_OVERLAP)


def corrupt_labels(dataset: Dataset, noise: str, seed: int) -> np.ndarray:
    if noise == "none":
        return dataset.y
    if noise in dataset.human_labels:
        return dataset.human_labels[noise]
    noise_model, level = noise.split()
    y, rate, class_count, rng = dataset.y, float(level), dataset.y.max() + 1, np.random.default_rng(seed)
    if noise_model == "uniform":
        return uniform_noise(y, rate, class_count, seed)
    if noise_model == "pairs":  # each class is mislabelled as one other; with two classes, one way only
        order = rng.permutation(class_count)
        target = np.empty(class_count, int)
        target[order] = np.roll(order, 1) if class_count > 2 else order[0]
        return np.where(rng.random(len(y)) < rate, target[y], y)
    proba = cross_val_predict(ExtraTreesClassifier(30, random_state=seed), dataset.X, y, cv=2, method="predict_proba")
    if noise_model == "guessed":  # a fraction of the labels is drawn from a model of the clean labels
        return np.where(rng.random(len(y)) < rate, rng.multinomial(1, proba * (1 - 1e-9)).argmax(axis=1), y)
    # Hard rows: the smaller its margin under that model, the likelier a row takes the next most probable class.
    alternatives = np.where(np.eye(class_count, dtype=bool)[y], -1, proba + 1e-6 * rng.random(proba.shape))
    difficulty = pd.Series(alternatives.max(axis=1) - proba[np.arange(len(y)), y]).rank(pct=True).to_numpy()
    return np.where(rng.random(len(y)) < 3 * rate * difficulty**2, alternatives.argmax(axis=1), y)
