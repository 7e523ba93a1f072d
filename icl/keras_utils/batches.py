"""Feed Keras one batch at a time, so that the data is never copied whole, as floats or dense."""

import math
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from icl.keras_utils.backend import load_keras

PREDICTION_BATCH_SIZE = 128


def predict_in_batches(model: Any, X: Any) -> np.ndarray:
    batches = (_get_batch(X, rows) for rows in gen_batches(X.shape[0], PREDICTION_BATCH_SIZE))
    return np.concatenate([model.predict_on_batch(batch) for batch in batches]).astype("float32")


def build_fit_input(arrays: tuple[Any, ...], batch_size: int, seed: int, initial_epoch: int = 0) -> dict[str, Any]:
    """Arguments for `Model.fit`: batches of `arrays`, in a new order each epoch."""
    rng, row_count = np.random.default_rng(seed), arrays[0].shape[0]
    step_count = math.ceil(row_count / batch_size)
    for _ in range(initial_epoch):  # a resumed training continues the same sequence of orders
        rng.permutation(row_count)

    def iterate_epoch() -> Iterator[tuple[np.ndarray, ...]]:
        order = rng.permutation(row_count)
        for rows in gen_batches(row_count, batch_size):
            yield tuple(_get_batch(array, order[rows]) for array in arrays)

    arguments = {"shuffle": False, "initial_epoch": initial_epoch}
    if load_keras().backend.backend() != "tensorflow":
        return arguments | {
            "x": (batch for _ in repeat(None) for batch in iterate_epoch()),
            "steps_per_epoch": step_count,
        }

    import tensorflow as tf

    first_batch = (_get_batch(array, slice(1)) for array in arrays)
    signature = tuple(tf.TensorSpec((None, *batch.shape[1:]), batch.dtype) for batch in first_batch)
    batches = tf.data.Dataset.from_generator(iterate_epoch, output_signature=signature)
    # The autotuner sleeps for 10, 20, 41 … seconds, and the end of an epoch blocks on it.
    options = tf.data.Options()
    options.autotune.enabled = False
    return arguments | {"x": batches.apply(tf.data.experimental.assert_cardinality(step_count)).with_options(options)}


def _get_batch(X: Any, rows: np.ndarray | slice) -> np.ndarray:
    batch = X[rows].toarray() if sparse.issparse(X) else np.asarray(X[rows])
    return batch.astype("float32") if batch.dtype == "float64" else batch
