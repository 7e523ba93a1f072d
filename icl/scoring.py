"""The table of labels, from a fitted classifier or from probabilities that the user already has."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from icl.estimation.calibration import iterate_chunks
from icl.estimation.label_issues import (
    NO_SIGNAL,
    ClassOverlap,
    LabelIssueEstimate,
    check_class_overlap,
    estimate_label_issues,
)
from icl.utils.errors import InputError
from icl.utils.labels import EncodedLabels, encode_labels


def score_labels(
    y: Any, proba: Any, classes: Any = None, *, trusted: Any = None, class_overlap: ClassOverlap = "auto"
) -> pd.DataFrame:
    """For each row: `given`, `suggested`, `p_wrong` and `flagged`.

    Parameters
    ----------
    y : array-like of shape (rows,)
        The labels. A missing value marks an unlabelled row.
    proba : array-like of shape (rows, classes)
        Out-of-sample probabilities, as from `cross_val_predict(..., method="predict_proba")`.
    classes : array-like, optional
        The class of each column. By default the names of the columns, if they include every label, or else the
        sorted labels.
    trusted : boolean array-like of shape (rows,), optional
        Labels that are known to be right.
    class_overlap : "auto", bool or float
        True if the features do not determine the class, and False if they do. See `ICLClassifier`.
    """
    check_class_overlap(class_overlap)
    if (
        classes is None
        and isinstance(proba, pd.DataFrame)
        and pd.Series(np.ravel(y)).dropna().isin(proba.columns).all()
    ):
        classes = proba.columns
    labels, index, proba = encode_labels(y, trusted, classes), get_row_index(y, proba), np.asarray(proba)
    if proba.ndim != 2 or len(proba) != len(labels.codes):
        raise InputError(
            f"`proba` needs one row for each of the {len(labels.codes)} labels. Its shape is {proba.shape}."
        )
    if proba.shape[1] != len(labels.classes):
        raise InputError(
            f"`proba` has {proba.shape[1]} columns for {len(labels.classes)} classes. "
            "Pass `classes`, with the class of each column."
        )
    ones = np.ones(proba.shape[1], proba.dtype)
    if not all(proba[rows].min() >= 0 and (abs(proba[rows] @ ones - 1) < 0.05).all() for rows in iterate_chunks(proba)):
        raise InputError("`proba` must hold probabilities: no NaN, nothing negative, and rows that sum to 1.")
    return build_label_table(estimate_label_issues(proba, labels, class_overlap), labels, index)


def build_label_table(estimate: LabelIssueEstimate, labels: EncodedLabels, index: pd.Index | None) -> pd.DataFrame:
    if not estimate.noise_model.has_signal:
        warnings.warn(NO_SIGNAL, stacklevel=3)
    columns = {"given": labels.decode(labels.codes), "suggested": labels.decode(estimate.suggested)}
    return pd.DataFrame(columns | {"p_wrong": estimate.p_wrong, "flagged": estimate.flagged}, index=index)


def get_row_index(*inputs: Any) -> pd.Index | None:
    return next((data.index for data in inputs if isinstance(data, pd.DataFrame | pd.Series)), None)
