"""`icl predict`: a saved model on new data."""

from pathlib import Path

import numpy as np
import pandas as pd

from icl.commands.model_file import load_model
from icl.readers.options import ReadOptions
from icl.utils.errors import InputError
from icl.utils.spreadsheet import format_csv


def predict_labels(run: Path, source: Path, options: ReadOptions, all_probabilities: bool) -> str:
    """The predictions as CSV text."""
    model = load_model(run / "model" if run.is_dir() else run)
    items = model.modality.read_new_items(source, options)
    features = model.modality.compute_features(items, options)
    if not len(features.X):
        raise InputError(f"{source} holds no readable {model.modality.item_noun}.")
    proba = model.modality.predict_proba(model.ensemble, features.X)
    index = items.identity.index.drop(features.skipped.index)
    table = items.identity.assign(
        predicted=pd.Series(np.array(model.classes, object)[proba.argmax(axis=1)], index),
        confidence=pd.Series(proba.max(axis=1), index),
    )
    if all_probabilities:
        columns = [f"p({name})" for name in model.classes]
        table = pd.concat([table, pd.DataFrame(proba, index, columns)], axis=1)
    return format_csv(table.assign(note="skipped: " + features.skipped) if len(features.skipped) else table)
