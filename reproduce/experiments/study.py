"""What the scripts of the extreme-conditions study share."""

from functools import partial
from typing import Any

import numpy as np

from icl.keras_learner import KerasLearner
from icl.keras_utils.backend import load_keras
from icl.reproduce.experiments.scatter import Scatter
from icl.training.task import IndexedSubset, TrainingResult, TrainingTask
from icl.utils.labels import compute_accuracy

TRAIN_FRACTION, TEST_FRACTION = 0.6, 0.3
TRAIN_ACCURACY_ROWS = 5_000
VGG6_POINTS_PER_SECOND = 10_000  # on one core without AVX-512, for the time estimate


def build_vgg6_estimator(full: bool, epochs: int, **network_options: Any) -> KerasLearner:
    load_keras()
    from icl.models import vgg6

    return KerasLearner(partial(vgg6, dense=4096 if full else 256, **network_options), epochs=epochs, batch_size=64)


def build_scatter_estimator(full: bool, points_per_class: int) -> KerasLearner:
    """A short, annealed schedule, since VGG-6 soon fits the overlap. More points need less weight decay."""
    epochs, batch_size = (4, 128) if points_per_class >= 10_000 else (8, 32)
    weight_decay = min(2, 50_000 / points_per_class)
    estimator = build_vgg6_estimator(full, epochs, learning_rate=1e-3, weight_decay=weight_decay)
    return estimator.set_params(batch_size=batch_size, anneal=True)


def estimate_training_seconds(estimator: KerasLearner, points_per_class: int) -> float:
    width_factor = 40 if estimator.factory.keywords["dense"] > 256 else 1  # type: ignore[attr-defined]
    return width_factor * estimator.epochs * 2 * points_per_class * TRAIN_FRACTION / VGG6_POINTS_PER_SECOND


class ScatterSplit:
    """A sample of the scatter, split 60:30:10 into training, test and validation rows."""

    def __init__(self, scatter: Scatter, points_per_class: int) -> None:
        self.seed = scatter.seed
        self.X, self.y = scatter.draw_sample(points_per_class)
        self.X *= np.sqrt(scatter.dims) / 2  # coordinates of about unit variance
        row_count = len(self.y)
        boundaries = [row_count * 6 // 10, row_count * 9 // 10]
        self.train, self.test, self.validation = np.split(np.arange(row_count), boundaries)

    def create_task(self, estimator: Any, labels: np.ndarray | None = None, validate: bool = True) -> TrainingTask:
        subsets = {"test": self.test, "train": self.train[:TRAIN_ACCURACY_ROWS]}
        return TrainingTask(
            estimator,
            IndexedSubset(self.X, self.train),
            self.y[self.train] if labels is None else labels,
            classes=np.arange(2),
            seed=self.seed,
            prediction_inputs={name: IndexedSubset(self.X, indices) for name, indices in subsets.items()},
            monitor=(self.X[self.validation], self.y[self.validation]) if validate else None,
        )

    def compute_scores(self, result: TrainingResult) -> dict[str, float]:
        return {
            "accuracy": 100 * compute_accuracy(result.proba["test"], self.y[self.test]),
            "train_accuracy": 100 * compute_accuracy(result.proba["train"], self.y[self.train[:TRAIN_ACCURACY_ROWS]]),
        }
