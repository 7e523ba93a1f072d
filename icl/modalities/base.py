"""What every modality provides. No other code branches on the type of data."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from icl.ensemble import Ensemble
from icl.estimation.label_issues import ClassOverlap
from icl.readers.options import ReadOptions


@dataclass(frozen=True)
class Items:
    """Rows or images. Both frames have one index, which counts them from 1 in input order."""

    identity: pd.DataFrame  # `path` for images; `row` and any id columns for a table
    content: pd.DataFrame  # a table's cells as text, or the column `file` with each image's path


@dataclass(frozen=True)
class Features:
    X: np.ndarray
    skipped: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))  # the reason, for each item not in X
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class ContentDescription:
    values: pd.DataFrame  # text that is equal for equal content; never the label
    private_columns: Sequence[str] = ()  # used only to distinguish items that are otherwise identical


@dataclass(frozen=True)
class ItemSpace:
    vectors: np.ndarray  # similar items are near each other
    columns: list[str]  # those that the report shows, the most informative first


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    from_scratch: bool = False


class Modality(ABC):
    item_noun: ClassVar[str]  # plural, for messages
    state_key: ClassVar[str]  # identifies the modality in a model file
    max_report_items: ClassVar[int]
    class_overlap: ClassVar[ClassOverlap] = "auto"
    threads_per_worker: ClassVar[int | None] = None

    encoder: Any = None  # a fitted scikit-learn transformer, which the model file stores

    @abstractmethod
    def fit_features(self, items: Items, read_options: ReadOptions, fit_options: FitOptions) -> Features:
        """Learn the mapping from items to features, and apply it."""

    @abstractmethod
    def compute_features(self, items: Items, read_options: ReadOptions) -> Features:
        """Apply the mapping that `fit_features` learned."""

    @abstractmethod
    def build_estimator(self, item_count: int, class_count: int) -> tuple[Any, str]:
        """An unfitted classifier for the features, and its description."""

    @abstractmethod
    def read_new_items(self, source: Path, read_options: ReadOptions) -> Items:
        """The input of `icl predict`."""

    @abstractmethod
    def describe_content(self, items: Items) -> ContentDescription:
        """What identifies each item, wherever it is moved to."""

    @abstractmethod
    def build_item_space(self, X: np.ndarray, labels: pd.Series) -> ItemSpace:
        """How the report compares items. `labels` are the corrected labels of the rows of `X`."""

    @abstractmethod
    def render_items(self, content: pd.DataFrame, columns: list[str]) -> list[Any]:
        """For the report: each item's cells in `columns`, or the data URL of an image."""

    @abstractmethod
    def get_state(self) -> Any:
        """What `from_state` needs, as JSON data."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: Any) -> Self:
        """The modality of a saved model, ready for its estimators to be loaded."""

    def list_label_copies(self) -> list[str]:
        """The columns that restate the label."""
        return []

    def predict_proba(self, ensemble: Ensemble, X: np.ndarray) -> np.ndarray:
        return ensemble.predict_proba(X)
