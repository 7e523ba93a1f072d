"""MNIST and CIFAR-10 with the ICL paper's splits."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from icl.data import load_mnist_sample
from icl.keras_utils.backend import load_keras
from icl.reproduce.experiments.network import is_reachable
from icl.utils.errors import InputError

type LabelledImages = tuple[np.ndarray, np.ndarray]
type Columns = dict[str, np.ndarray]

TFDS_SOURCES = {
    "mnist": ("3.0.1", "https://storage.googleapis.com/cvdf-datasets/mnist/t10k-labels-idx1-ubyte.gz"),
    "cifar10": ("3.0.2", "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz"),
}
SAMPLE_NAMES = ("mnist_sample", "mnist_sample_as_cifar")
MAX_TRAINING_IMAGES = 50_000


@dataclass(frozen=True)
class Splits:
    train: LabelledImages
    monitor: LabelledImages
    test: LabelledImages

    def compute_checksums(self) -> dict[str, str]:
        """The SHA-256 of each split: its uint8 images, then its labels as one byte each."""
        return {name: _compute_digest(*split) for name, split in vars(self).items()}


def load_splits(name: str) -> Splits:
    """Up to 50,000 training images, and the test images halved at random: the same halves for every seed."""
    if name in TFDS_SOURCES:
        train, test = ((split["image"], split["label"]) for split in load_tfds(name))
    elif name in SAMPLE_NAMES:
        train, test = load_mnist_sample("train"), load_mnist_sample("test")
    else:
        raise InputError(f"The data set must be one of {[*TFDS_SOURCES, *SAMPLE_NAMES]}. Received: {name!r}")
    if name == "mnist_sample_as_cifar":
        train, test = ((np.pad(X, [(0, 0), (2, 2), (2, 2), (0, 0)]).repeat(3, axis=3), y) for X, y in (train, test))
    halves = np.split(np.random.default_rng(0).permutation(len(test[1])), 2)
    monitor, test = ((test[0][indices], test[1][indices]) for indices in halves)
    return Splits((train[0][:MAX_TRAINING_IMAGES], train[1][:MAX_TRAINING_IMAGES]), monitor, test)


def load_tfds(name: str) -> list[Columns]:
    """The whole training and test splits, in an order that does not depend on how they are stored."""
    version, url = TFDS_SOURCES[name]
    directory = Path(os.environ.get("TFDS_DATA_DIR", "~/tensorflow_datasets")).expanduser()
    if not (directory / name / version / "dataset_info.json").exists() and not is_reachable(url):
        raise InputError(
            f"Cannot download {name} from {url}, and it is not in {directory}. Use --quick, which needs no "
            "network, or set TFDS_DATA_DIR to a directory where tensorflow-datasets has prepared it."
        )
    load_keras()
    import tensorflow_datasets as tfds

    splits = tfds.load(f"{name}:{version}", split=["train", "test"], batch_size=-1, data_dir=directory)
    return [sort_rows(split) for split in tfds.as_numpy(splits)]


def sort_rows(split: Columns) -> Columns:
    """Sort by `id`, or else by a digest of the content. tensorflow-datasets' order depends on the shard count."""
    keys = split["id"] if "id" in split else list(map(_compute_digest, split["image"], split["label"], strict=True))
    order = np.argsort(keys)
    return {name: column[order] for name, column in split.items()}


def _compute_digest(images: np.ndarray, labels: np.ndarray) -> str:
    return hashlib.sha256(images.tobytes() + labels.astype("uint8").tobytes()).hexdigest()
