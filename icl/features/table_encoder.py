"""A table as a matrix."""

import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

MAX_TOPIC_COUNT = 60
MAX_FIT_ROWS = 30_000
_WORD = r"[⺀-鿿]|\w+|[^\w\s]"  # Chinese and Japanese have no spaces


def fit_encoder(typed: pd.DataFrame, column_types: dict[str, str], seed: int) -> ColumnTransformer:
    """It never sees a label, so one fit serves every stage. Categories come first in its output."""
    categories = [name for name in typed if column_types.get(name) == "category"]
    ordinal = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=250)
    steps: list[tuple[str, Any, Any]] = [("categories", ordinal, categories)]
    sample = typed.iloc[:: len(typed) // MAX_FIT_ROWS + 1]
    for index, name in enumerate(name for name in typed if column_types.get(name) == "text"):
        vectorizer = TfidfVectorizer(token_pattern=_WORD, max_features=10_000, sublinear_tf=True, dtype=np.float32)
        topic_count = min(MAX_TOPIC_COUNT, *vectorizer.fit_transform(sample[name]).shape)
        steps.append(
            (f"text {index}", make_pipeline(vectorizer, TruncatedSVD(topic_count, n_iter=3, random_state=seed)), name)
        )
    # Boosting fails on a column that is blank throughout one fold, so a blank is a value of its own.
    blanks = SimpleImputer(strategy="constant", fill_value=-1e30, keep_empty_features=True)
    return ColumnTransformer(steps, remainder=blanks).fit(sample)


def list_source_columns(encoder: ColumnTransformer) -> list[str]:
    """For each feature, the column that it comes from."""
    names: list[str] = []
    for step_name, _, columns in encoder.transformers_:
        features = encoder.output_indices_[step_name]
        if isinstance(columns, str):  # a text
            names += [columns] * (features.stop - features.start)
        else:
            names += [column if isinstance(column, str) else encoder.feature_names_in_[column] for column in columns]
    return [re.sub(r"\n\d$", "", name) for name in names]  # a date has four features
