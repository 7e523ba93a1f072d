"""How good the model is beside plain training, and what that is measured against."""

from dataclasses import dataclass

import pandas as pd

MAX_NAMED_CLASSES = 3


@dataclass(frozen=True)
class Evaluation:
    basis: str  # completes "Accuracy …"
    predictions: pd.DataFrame  # `expected`, `model` and `plain`

    def compute_by_class(self) -> pd.DataFrame:
        """The weakest class first."""
        is_correct = self.predictions[["model", "plain"]].eq(self.predictions.expected, axis=0)
        by_class = is_correct.groupby(self.predictions.expected)
        return by_class.mean().assign(count=by_class.size()).sort_values("model", kind="stable")

    def describe_accuracy(self) -> str:
        model, plain = (self.predictions[name] == self.predictions.expected for name in ("model", "plain"))
        is_clear = abs(model.sum() - plain.sum()) > 2 * (model != plain).sum() ** 0.5  # McNemar's test
        return (
            f"Accuracy {self.basis}: {model.mean():.1%}, against {plain.mean():.1%} for plain training"
            f"{'' if is_clear else ', a difference within chance'}."
        )

    def describe_classes(self) -> str:
        weakest = self.compute_by_class().head(MAX_NAMED_CLASSES)
        phrases = (f"{row.Index!r} {row.model:.0%} (plain {row.plain:.0%})" for row in weakest.itertuples())
        return f"Weakest classes: {', '.join(phrases)}."
