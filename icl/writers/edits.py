"""The changes that a writer makes."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd


@dataclass(frozen=True)
class Edits:
    """Items are counted from 1, as the readers count them."""

    labels: pd.Series  # the new label of each item that changes
    removed: pd.Index
    given: pd.Series  # the present label of every item

    @cached_property
    def examples(self) -> dict[str, int]:
        """For each existing class, an item that has it, whose stored value can be copied."""
        return {name: index for index, name in self.given.drop_duplicates().items() if name}
