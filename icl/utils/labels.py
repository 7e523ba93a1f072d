"""The user's labels, validated and encoded as indices into a sorted list of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import column_or_1d

from icl.utils.errors import InputError

NO_LABEL = -1


@dataclass(frozen=True)
class EncodedLabels:
    codes: np.ndarray
    classes: np.ndarray
    trusted: np.ndarray  # a mask of labels that are known to be right
    known_classes: np.ndarray  # the true class of trusted and verified rows, and NO_LABEL elsewhere

    def merge_known(self) -> np.ndarray:
        return np.where(self.known_classes == NO_LABEL, self.codes, self.known_classes)

    def restrict_to_known(self, likelihood: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """`likelihood` of `rows`, with zero for the classes that a row is known not to have."""
        known = self.known_classes[rows, None]
        return likelihood * ((known == NO_LABEL) | (known == np.arange(len(self.classes))))

    def decode(self, codes: np.ndarray) -> Any:
        """The user's own values, with a missing value for NO_LABEL."""
        if (codes != NO_LABEL).all():
            return self.classes[codes]
        return np.where(codes == NO_LABEL, np.array(None), self.classes.astype(object)[codes])


def encode_labels(y: Any, trusted: Any = None, classes: Any = None, verified: Any = None) -> EncodedLabels:
    """`None`, NaN and `pd.NA` mean no label. `classes`, if given, fixes the classes and their order."""
    values = _convert_to_vector(y)
    missing = pd.isna(values)
    if missing.all():
        raise InputError("Input y contains NaN or None in every row, or is empty: there is no label to learn from.")
    present = pd.Series(values[~missing]).infer_objects().to_numpy()
    _check_discrete(present)
    if classes is None:
        try:
            classes = np.sort(pd.unique(present)).astype(values.dtype if values.dtype.kind == "U" else present.dtype)
            classes = classes if verified is None else _add_classes(classes, _convert_to_vector(verified))
        except TypeError as error:
            raise InputError("y mixes types, such as strings and numbers. Give all the labels one type.") from error
    classes = np.asarray(classes)
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes.tolist()[0]!r}. At least two are needed.")
    if len(pd.unique(classes)) < len(classes):
        raise InputError("`classes` names a class twice.")
    codes = np.full(len(values), NO_LABEL)
    codes[~missing] = pd.Index(classes).get_indexer(present)
    if (unknown := codes[~missing] < 0).any():
        raise InputError(
            f"The label {present[unknown].tolist()[0]!r} is not among the classes {classes.tolist()[:20]}."
        )
    trusted = _convert_to_mask(trusted, len(codes)) & ~missing
    verified_codes = _encode_verified(verified, classes, len(codes))
    trusted &= verified_codes == NO_LABEL
    return EncodedLabels(codes, classes, trusted, np.where(trusted, codes, verified_codes))


def compute_accuracy(proba: np.ndarray, codes: np.ndarray) -> float:
    return float(np.mean(proba.argmax(axis=1) == codes))


def _add_classes(classes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A reviewer may name a class that no given label has."""
    new_classes = set(values[~pd.isna(values)].tolist()) - set(classes.tolist())
    if not new_classes:
        return classes
    return np.array(sorted({*classes.tolist(), *new_classes}), None if classes.dtype.kind == "U" else classes.dtype)


def _encode_verified(verified: Any, classes: np.ndarray, row_count: int) -> np.ndarray:
    if verified is not None and len(verified) != row_count:
        raise InputError(f"`verified` needs a label or a missing value for each of the {row_count} rows.")
    if verified is None or pd.isna(_convert_to_vector(verified)).all():
        return np.full(row_count, NO_LABEL)
    return encode_labels(verified, classes=classes).codes


def _check_discrete(values: np.ndarray) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise InputError("Input y contains infinity, which is not a class label.")
    if values.dtype.kind == "f" and (values % 1 != 0).any():
        raise InputError("Unknown label type: y holds continuous values, and ICL needs class labels.")
    if values.dtype == object and any(map(pd.api.types.is_list_like, values[:1000])):
        raise InputError("y holds several labels in a row. ICL needs one class label for each row.")


def _convert_to_vector(y: Any) -> np.ndarray:
    if y is None:
        raise InputError("ICL requires y to be passed, but the target y is None.")
    # As objects, or NumPy would turn NaN among strings into "nan", and pandas nullable integers into floats.
    if isinstance(getattr(y, "dtype", None), pd.api.extensions.ExtensionDtype):
        y = np.asarray(y.astype(object), dtype=object)
    elif not sparse.issparse(y):
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if sparse.issparse(y) or (y.ndim > 1 and y.shape[1] > 1):
        raise InputError(
            f"y has shape {y.shape}, like one-hot or multi-label targets. "
            "ICL needs one class label for each row: for one-hot labels, pass y.argmax(axis=1)."
        )
    return column_or_1d(y, warn=True)


def _convert_to_mask(trusted: Any, row_count: int) -> np.ndarray:
    mask = np.zeros(row_count, bool) if trusted is None else np.asarray(trusted)
    if mask.dtype != bool or mask.shape != (row_count,):
        raise InputError(
            f"`trusted` must hold True or False for each of the {row_count} rows. "
            f"Received {mask.dtype} of shape {mask.shape}."
        )
    return mask
