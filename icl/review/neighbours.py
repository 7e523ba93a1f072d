"""The reason for a flag, by example: the most similar unflagged items of a class."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

MAX_REFERENCES = 2_000  # of each class


def find_neighbours(
    vectors: np.ndarray, vector_index: pd.Index, references: pd.Series, queries: pd.Series, count: int
) -> dict[int, list[int]]:
    """For each item of `queries`, the nearest `count` items that have the same class in `references`."""

    def get_vectors(index: pd.Index) -> np.ndarray:
        return vectors[vector_index.get_indexer(index)].astype("float32")

    neighbours: dict[int, list[int]] = {index: [] for index in queries.index}
    candidates_by_class = references.sample(frac=1, random_state=0).groupby(references).groups
    for name, index in queries.groupby(queries).groups.items():
        if len(candidates := candidates_by_class.get(name, [])[:MAX_REFERENCES]):
            search = NearestNeighbors(n_neighbors=min(count, len(candidates)), algorithm="brute")
            positions = search.fit(get_vectors(candidates)).kneighbors(get_vectors(index), return_distance=False)
            neighbours |= dict(zip(index, candidates.to_numpy()[positions].tolist(), strict=True))
    return neighbours
