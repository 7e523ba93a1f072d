"""The MNIST sample that ships with the package. README.md has its credit."""

from importlib.resources import files

import numpy as np


def load_mnist_sample(split: str) -> tuple[np.ndarray, np.ndarray]:
    """Images and labels: 12,000 for "train", 4,000 for "test"."""
    with files(__name__).joinpath("mnist_sample.npz").open("rb") as file, np.load(file) as sample:
        return sample[f"{split}_images"], sample[f"{split}_labels"].astype(np.int64)
