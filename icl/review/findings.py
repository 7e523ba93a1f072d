"""Everything that a run of `icl clean` found, for the summary and the report."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from icl.modalities.base import ContentDescription, Features
from icl.modalities.dataset import Dataset
from icl.review.confusions import Confusions, summarize_confusions
from icl.review.evaluation import Evaluation
from icl.review.verdicts import Review


@dataclass(frozen=True)
class Findings:
    dataset: Dataset
    content: ContentDescription
    features: Features
    review: Review
    labels: pd.DataFrame  # as labels.csv
    noise_rate_range: tuple[float, float] | None  # None if the labels have no signal
    evaluations: list[Evaluation]  # the most reliable first
    estimator_description: str

    @cached_property
    def unverified(self) -> pd.DataFrame:
        """The scored items that have no verified label, by falling `p_wrong`."""
        scored = self.labels[self.labels.p_wrong.notna()].drop(self.review.get_labels().index, errors="ignore")
        return scored.sort_values("p_wrong", ascending=False, kind="stable")

    @cached_property
    def flagged(self) -> pd.DataFrame:
        return self.unverified[self.unverified.flagged]

    @cached_property
    def confusions(self) -> Confusions:
        return summarize_confusions(self.flagged, self.labels.given[self.labels.given != ""].value_counts())
