"""The Keras callback for "training with monitoring"."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np


class Monitor(keras.callbacks.Callback):
    """Call `compute_score()` after each epoch, and end with the weights that scored highest.

    Of equal scores the earliest is kept. An epoch whose loss is not finite ends the training and is never kept.
    """

    def __init__(self, compute_score: Callable[[], float], patience: int | None = None) -> None:
        super().__init__()
        self.compute_score = compute_score
        self.patience = patience

    def on_train_begin(self, logs: dict[str, Any] | None = None) -> None:
        self.scores: list[float] = []
        self.best_weights: list[np.ndarray] | None = None

    def on_epoch_end(self, epoch: int, logs: dict[str, Any]) -> None:
        weights = self.model.get_weights()
        if not (np.isfinite(logs["loss"]) and are_finite(weights)):
            self.model.stop_training = True
            return
        self.scores.append(self.compute_score())
        epochs_since_best = len(self.scores) - 1 - np.argmax(self.scores)
        if epochs_since_best == 0:
            self.best_weights = weights
        elif self.patience is not None and epochs_since_best >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs: dict[str, Any] | None = None) -> None:
        self.last_weights = self.model.get_weights()
        if self.best_weights is not None:
            self.model.set_weights(self.best_weights)


def are_finite(weights: list[np.ndarray]) -> bool:
    return all(np.isfinite(weight).all() for weight in weights)
