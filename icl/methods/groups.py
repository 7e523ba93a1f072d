"""Which rows must stay in one fold."""

import pickle
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

MAX_COPIES = 10  # a row that occurs more often is a common case, not a copy


def compute_row_groups(X: Any, groups: Any = None) -> np.ndarray:
    """A group index for each row, shared within the user's groups and among exact duplicates.

    Duplicates in different folds would confirm each other's label.
    """
    copies = pd.factorize(np.fromiter(_iterate_fingerprints(X), "uint64"))[0]
    copies = _split_into_singletons(copies, np.bincount(copies)[copies] > MAX_COPIES)
    if groups is None:
        return copies
    user_groups = pd.factorize(pd.Series(np.asarray(groups, dtype=object).ravel()))[0]
    user_groups = _split_into_singletons(user_groups, user_groups < 0)
    row_count = len(copies)
    links = sparse.coo_array(
        (np.ones(row_count), (copies, row_count + user_groups)), shape=(2 * row_count, 2 * row_count)
    )
    return pd.factorize(connected_components(links, directed=False)[1][copies])[0]


def _split_into_singletons(groups: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return pd.factorize(np.where(mask, -1 - np.arange(len(groups)), groups))[0]


def _iterate_fingerprints(X: Any) -> Iterator[int]:
    if sparse.issparse(X):
        spans = map(slice, X.indptr[:-1], X.indptr[1:], strict=True)
        return (_hash_bytes(X.indices[span].tobytes() + X.data[span].tobytes()) for span in spans)
    if isinstance(X, np.ndarray) and X.dtype != object:
        return (_hash_bytes(row.tobytes()) for row in np.asarray(X))
    if isinstance(X, pd.DataFrame | pd.Series):
        try:
            return iter(pd.util.hash_pandas_object(X, index=False))
        except TypeError:  # cells that hold lists
            X = X.to_numpy()
    return (_hash_bytes(pickle.dumps(row)) for row in (X.iter_rows() if hasattr(X, "iter_rows") else X))


def _hash_bytes(content: bytes) -> int:
    return zlib.crc32(content) << 32 | zlib.adler32(content)
