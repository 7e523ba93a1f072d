"""A table's features on one scale, weighted by how much each says about the class."""

import numpy as np
import pandas as pd

CATEGORY_DIMENSIONS = 6  # each value of a category is a random point in this many
MAX_FIT_ROWS = 20_000


def weight_by_relevance(X: np.ndarray, labels: pd.Series, category_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Vectors for finding similar rows, and each feature's relevance. The first `category_count` are categories."""
    rng = np.random.default_rng(0)
    sample = rng.permutation(len(X))[:MAX_FIT_ROWS]
    blocks, relevances = [], []
    for index, values in enumerate(X.T):
        if index < category_count:
            codes = pd.factorize(values, use_na_sentinel=False)[0]
            block = rng.standard_normal((codes.max() + 1, CATEGORY_DIMENSIONS), "float32")[codes]
        else:  # ranks, so that outliers and the code for a blank do not dominate
            block = np.searchsorted(np.sort(values[sample]), values).astype("float32")[:, None]
        rows = pd.DataFrame(block[sample])
        variance = max(rows.var(ddof=0).sum(), 1e-9)
        relevance = rows.groupby(labels.to_numpy()[sample]).transform("mean").var(ddof=0).sum() / variance
        blocks.append(block * np.float32((relevance / variance) ** 0.5))
        relevances.append(relevance)
    return np.hstack(blocks), np.array(relevances)
