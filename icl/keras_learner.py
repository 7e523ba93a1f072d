"""A Keras model as a scikit-learn classifier."""

import copy
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted

from icl.keras_utils.backend import load_keras
from icl.keras_utils.batches import build_fit_input, predict_in_batches
from icl.keras_utils.outputs import decode_outputs, encode_targets
from icl.keras_utils.seeding import start_seeded_session


class KerasLearner(ClassifierMixin, BaseEstimator):
    """Train the model that `factory(input_shape, n_classes)` returns, fresh and compiled.

    Parameters
    ----------
    factory : callable
        The model may output probabilities or logits, and use a sparse, one-hot or binary loss.
    epochs, batch_size : int
    anneal : bool
        Lower the optimizer's learning rate to zero along a cosine.
    patience : int or None
        With a monitoring set, stop after this many epochs with no gain.
    random_state : int or None
        Fixes the initial weights, the order of the rows, dropout and augmentation.

    Attributes
    ----------
    model_ : keras.Model
    history_ : dict
        By epoch, Keras's logs and, with a monitoring set, `monitor_accuracy`.
    """

    def __init__(
        self,
        factory: Callable[..., Any],
        *,
        epochs: int = 20,
        batch_size: int = 32,
        anneal: bool = False,
        patience: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.factory = factory
        self.epochs = epochs
        self.batch_size = batch_size
        self.anneal = anneal
        self.patience = patience
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        X_monitor: Any = None,
        y_monitor: Any = None,
        checkpoint_path: Path | None = None,
    ) -> Self:
        """Train from fresh weights. With a monitoring set, keep the epoch that does best on it.

        An interrupted fit resumes from `checkpoint_path`, which must be specific to the data and the parameters.
        """
        X, y = _check_features(X), column_or_1d(y)
        check_consistent_length(X, y, sample_weight)
        check_classification_targets(y)
        if (X_monitor is None) != (y_monitor is None):
            raise ValueError("Pass X_monitor and y_monitor together, or neither.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.input_shape_ = tuple(X.shape[1:])
        seed = int(check_random_state(self.random_state).randint(2**31))
        with start_seeded_session(seed) as keras:
            model = self._model = self._build_model()
            if self.anneal:
                step_count = self.epochs * math.ceil(len(y) / self.batch_size)
                initial_rate = float(model.optimizer.learning_rate)
                model.optimizer.learning_rate = keras.optimizers.schedules.CosineDecay(initial_rate, step_count)
            arrays = (X, encode_targets(model, codes, self.input_shape_, len(self.classes_)))
            weights = () if sample_weight is None else (np.asarray(sample_weight, "float32"),)
            self._train_model((*arrays, *weights), seed, X_monitor, y_monitor, checkpoint_path)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        model = self.model_
        return decode_outputs(model, predict_in_batches(model, _check_features(X)), len(self.classes_))

    def predict(self, X: Any) -> np.ndarray:
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def copy_last_epoch(self) -> Self:
        """The estimator that the same training gives without a monitoring set."""
        estimator = copy.copy(self)
        estimator.weights_ = self.last_weights_
        return estimator

    @property
    def model_(self) -> Any:
        if not hasattr(self, "_model"):
            check_is_fitted(self, "weights_")
            with start_seeded_session(0):
                self._model = self._build_model()
            self._model.set_weights(self.weights_)
        return self._model

    def __getstate__(self) -> dict[str, Any]:
        # Weights and the factory suffice, so custom layers need no serialisation of their own.
        return {name: value for name, value in super().__getstate__().items() if name != "_model"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.three_d_array = True
        return tags

    def _build_model(self) -> Any:
        if not callable(self.factory) or hasattr(self.factory, "layers"):
            raise TypeError(
                "`factory` must be a function (input_shape, n_classes) that returns a new compiled model, "
                f"because each stage starts from fresh weights. Received: {self.factory!r}"
            )
        model = self.factory(self.input_shape_, len(self.classes_))
        if not getattr(model, "compiled", False):
            raise ValueError(f"`factory` must return a compiled Keras model. It returned: {model!r}")
        if load_keras().backend.backend() == "jax":
            model.steps_per_execution = 1  # above 1, `predict_on_batch` treats each row as a batch
        if not model.built:
            model(np.zeros((1, *self.input_shape_), "float32"))
        return model

    def _train_model(
        self, arrays: tuple[Any, ...], seed: int, X_monitor: Any, y_monitor: Any, checkpoint_path: Path | None
    ) -> None:
        from icl.keras_utils.checkpoint import Checkpoint
        from icl.keras_utils.monitor import Monitor, are_finite

        monitor = Monitor(lambda: self.score(X_monitor, y_monitor), self.patience)
        callbacks: list[Any] = [] if X_monitor is None else [monitor]
        initial_epoch = 0
        if checkpoint_path:
            callbacks.append(checkpoint := Checkpoint(checkpoint_path, monitor))
            initial_epoch = checkpoint.initial_epoch
        fit_input = build_fit_input(arrays, self.batch_size, seed, initial_epoch)
        self.history_ = self._model.fit(**fit_input, epochs=self.epochs, callbacks=callbacks, verbose=0).history

        weights = self._model.get_weights()
        has_finite_epoch = np.isfinite(self.history_["loss"][-1]) if X_monitor is None else len(monitor.scores) > 0
        if not (has_finite_epoch and are_finite(weights)):
            self.__dict__.pop("weights_", None)
            raise FloatingPointError(
                "The loss became NaN or infinite and left no usable weights. "
                "Check X for NaN, scale the inputs, or lower the learning rate."
            )
        self.weights_ = self.last_weights_ = weights
        if X_monitor is not None:
            self.history_["monitor_accuracy"] = monitor.scores
            self.last_weights_ = monitor.last_weights


def _check_features(X: Any) -> Any:
    return check_array(X, accept_sparse="csr", dtype="numeric", allow_nd=True, ensure_all_finite=False)
