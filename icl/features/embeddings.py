"""Embeddings of photos, cached on disk by their pixels."""

import hashlib
import sqlite3
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import batched

import numpy as np
from PIL import Image

from icl.features.backbone import DEFAULT_SIDE, REVISION, load_backbone
from icl.features.pixels import resize_to_square
from icl.utils.errors import InputError
from icl.utils.files import get_cache_directory

BATCH_SIZE = 16
THREAD_COUNT = 2  # one call alone leaves cores idle between its operations


def embed_images(images: Iterable[Image.Image], side: int = DEFAULT_SIDE) -> np.ndarray:
    """A row for each image. Only one batch of images is held at a time."""
    path = get_cache_directory() / f"embeddings-{REVISION[:8]}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    batches = batched((resize_to_square(image, side, "RGB") for image in images), BATCH_SIZE, strict=False)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (pixels BLOB PRIMARY KEY, vector BLOB)")
            return np.array([vector for batch in batches for vector in _embed_batch(batch, store, side)])
    except sqlite3.DatabaseError as error:
        raise InputError(f"Cannot use the cache {path}: {error}. It is safe to delete.") from error


def _embed_batch(batch: Sequence[np.ndarray], store: sqlite3.Connection, side: int) -> list[np.ndarray]:
    keys = [hashlib.sha256(pixels.tobytes()).digest() for pixels in batch]
    stored = dict(store.execute(f"SELECT * FROM vectors WHERE pixels IN ({','.join('?' * len(keys))})", keys))
    if missing := {key: pixels for key, pixels in zip(keys, batch, strict=True) if key not in stored}:
        chunks = np.array_split(np.array(list(missing.values())), min(len(missing), THREAD_COUNT))
        with ThreadPoolExecutor(THREAD_COUNT) as threads:
            vectors = np.concatenate(list(threads.map(load_backbone(side).predict_on_batch, chunks)))
        stored |= {key: vector.astype("<f4").tobytes() for key, vector in zip(missing, vectors, strict=True)}
        with store:
            store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [(key, stored[key]) for key in missing])
    return [np.frombuffer(stored[key], "<f4") for key in keys]
