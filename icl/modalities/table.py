"""Rows of numbers, dates, categories and short texts, for gradient boosting."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import cpu_count
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils import gen_batches
from threadpoolctl import threadpool_limits

from icl.ensemble import Ensemble
from icl.features.relevance import weight_by_relevance
from icl.features.table_encoder import fit_encoder, list_source_columns
from icl.modalities.base import ContentDescription, Features, FitOptions, Items, ItemSpace, Modality
from icl.readers.cells import find_column, read_cells
from icl.readers.columns import FEATURE_TYPES, canonicalize_cells, describe_unparsed_cells, parse_columns
from icl.readers.options import ReadOptions
from icl.utils.errors import InputError

OUTPUT_COLUMNS = ("row", "given", "suggested", "p_wrong", "flagged", "note", "label", "predicted", "confidence")
PREDICTION_BLOCK_ROWS = 4_000  # each of thousands of trees reads every row, so a block must fit the processor's cache


@dataclass
class TableModality(Modality):
    item_noun = "rows"
    state_key = "columns"
    max_report_items = 50_000
    threads_per_worker = 1  # on busy cores, boosting with two threads ran a hundred times slower than with one

    column_types: dict[str, str]

    def build_items(self, cells: pd.DataFrame) -> Items:
        id_columns = [name for name in cells if self.column_types.get(name) == "id"]
        ids = {f"{name} (input)" if name in OUTPUT_COLUMNS else name: cells[name] for name in id_columns}
        return Items(pd.DataFrame({"row": cells.index} | ids, cells.index), cells)

    def fit_features(self, items: Items, read_options: ReadOptions, fit_options: FitOptions) -> Features:
        parsed = parse_columns(items.content, self.column_types, read_options)
        self.encoder = fit_encoder(parsed, self.column_types, fit_options.seed)
        notes = describe_unparsed_cells(items.content, parsed, self.column_types)
        return Features(self.encoder.transform(parsed).astype("float32"), notes=notes)

    def compute_features(self, items: Items, read_options: ReadOptions) -> Features:
        parsed = parse_columns(items.content, self.column_types, read_options)
        return Features(self.encoder.transform(parsed).astype("float32"))

    def build_estimator(self, item_count: int, class_count: int) -> tuple[Any, str]:
        category_count = len(self._list_columns("category"))
        booster = HistGradientBoostingClassifier(
            # Few rounds for few rows, whose wrong labels it would memorise, and for many classes, a tree for each.
            max_iter=int(np.clip(min(600 // class_count, item_count // 20), 15, 60)),
            learning_rate=0.15,
            max_leaf_nodes=int(np.clip(item_count // 100, 4, 31)),
            min_samples_leaf=int(np.clip(item_count // (5 * class_count), 2, 30)),
            l2_regularization=3,
            max_features=0.5,
            early_stopping=False,
            categorical_features=list(range(category_count)) or None,
        )
        return booster, "gradient boosting"

    def read_new_items(self, source: Path, read_options: ReadOptions) -> Items:
        if source.is_dir():
            raise InputError(f"This model takes a table, and {source} is a directory.")
        cells = read_cells(source, self.column_types, read_options.encoding)
        if cells.empty:
            raise InputError(f"{source} has a header and no rows.")
        training_names = {find_column(cells, name, source): name for name in self._list_columns(*FEATURE_TYPES)}
        return self.build_items(cells.rename(columns=training_names))

    def describe_content(self, items: Items) -> ContentDescription:
        # The user may correct a column that restates the label along with it.
        cells = items.content[[name for name in items.content if self.column_types[name] != "copy"]]
        return ContentDescription(cells.apply(canonicalize_cells), self._list_columns("ignored"))

    def build_item_space(self, X: np.ndarray, labels: pd.Series) -> ItemSpace:
        vectors, relevance = weight_by_relevance(X, labels, category_count=len(self._list_columns("category")))
        ranked = pd.Series(relevance, list_source_columns(self.encoder)).sort_values(ascending=False, kind="stable")
        columns = [*self._list_columns("text"), *ranked.index, *self._list_columns("copy", "empty")]
        return ItemSpace(vectors, list(dict.fromkeys(columns)))

    def render_items(self, content: pd.DataFrame, columns: list[str]) -> list[Any]:
        return content[columns].to_numpy().tolist()

    def get_state(self) -> dict[str, str]:
        return self.column_types

    @classmethod
    def from_state(cls, state: dict[str, str]) -> Self:
        return cls(state)

    def list_label_copies(self) -> list[str]:
        return self._list_columns("copy")

    def predict_proba(self, ensemble: Ensemble, X: np.ndarray) -> np.ndarray:
        def predict_block(rows: slice) -> np.ndarray:
            with threadpool_limits(self.threads_per_worker, "openmp"):  # the limit applies to the calling thread
                return ensemble.predict_proba(X[rows])

        with ThreadPoolExecutor(cpu_count()) as threads:
            return np.concatenate(list(threads.map(predict_block, gen_batches(len(X), PREDICTION_BLOCK_ROWS))))

    def _list_columns(self, *column_types: str) -> list[str]:
        return [name for name, column_type in self.column_types.items() if column_type in column_types]
