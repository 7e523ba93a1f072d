"""Items as rows of verdicts.csv and flagged.csv."""

import pandas as pd

from icl.modalities.base import ContentDescription
from icl.modalities.dataset import Dataset
from icl.review.fingerprints import compute_fingerprints
from icl.review.verdicts import FIELDS


def describe_items(dataset: Dataset, content: ContentDescription, index: pd.Index) -> pd.DataFrame:
    """The columns that identify each item, as text: for the reader, and the fingerprint for matching."""
    records = dataset.items.identity.loc[index].astype(str)
    records = records.rename(columns={name: f"{name} (input)" for name in [*FIELDS, "line"]})
    if (lines := dataset.get_lines()).notna().any():
        records.insert(1, "line", lines[index].astype(str))
    fingerprints = compute_fingerprints(content, dataset.given, index)
    return records.assign(given=dataset.given[index], label_column=dataset.label_column, fingerprint=fingerprints)
