"""Which classes are confused, for the summary and the report alike."""

from dataclasses import dataclass

import pandas as pd
from scipy.stats import binom

MAX_PAIRS, MAX_NAMED_PAIRS = 8, 3
SIGNIFICANCE_LEVEL = 0.01


@dataclass(frozen=True)
class Confusions:
    pairs: pd.DataFrame  # `given`, `suggested` and `count`, the commonest first
    sentence: str


def summarize_confusions(flagged: pd.DataFrame, class_sizes: pd.Series) -> Confusions:
    """A pair stands out if it has more flags than errors spread evenly over the other classes would give it."""
    pairs = flagged[["given", "suggested"]].value_counts().reset_index()
    if pairs.empty:
        return Confusions(pairs, "")
    class_count = len(class_sizes)
    expected_fractions = pairs.suggested.map(class_sizes).fillna(1) / class_sizes.sum() / (class_count - 1)
    p_values = binom.sf(pairs["count"] - 1, len(flagged), expected_fractions)
    outstanding = pairs[p_values < SIGNIFICANCE_LEVEL / (class_count * (class_count - 1))].head(MAX_NAMED_PAIRS)
    phrases = [
        f"{count:,} labelled {given!r} look like {suggested!r}" for given, suggested, count in outstanding.to_numpy()
    ]
    sentence = f"Most confused: {'; '.join(phrases)}." if phrases else "No pair of classes stands out among the flags."
    return Confusions(pairs[(pairs.index < MAX_PAIRS) | pairs.index.isin(outstanding.index)], sentence)
