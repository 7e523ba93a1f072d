"""A seeded Keras session that leaves the caller's precision and random state unchanged."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import numpy as np

from icl.keras_utils.backend import load_keras

_SESSION_LOCK = threading.RLock()  # Keras's seeds and session are global to the process


@contextmanager
def start_seeded_session(seed: int) -> Iterator[ModuleType]:
    """Free earlier models, seed Keras, and yield it."""
    with _SESSION_LOCK:
        keras = load_keras()
        dtype_policy = keras.config.dtype_policy()
        python_state, numpy_state = random.getstate(), np.random.get_state()
        keras.backend.clear_session()
        keras.config.set_dtype_policy(dtype_policy)
        keras.utils.set_random_seed(seed)
        try:
            with _use_private_randint(seed):
                yield keras
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


@contextmanager
def _use_private_randint(seed: int) -> Iterator[None]:
    """Keras seeds each layer from `random.randint`, whose generator other threads, such as Dask's, also advance."""
    shared, private, owner = random.randint, random.Random(seed).randint, threading.get_ident()
    random.randint = lambda a, b: (private if threading.get_ident() == owner else shared)(a, b)
    try:
        yield
    finally:
        random.randint = shared
