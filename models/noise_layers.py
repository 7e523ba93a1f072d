"""Layers that model label noise after a network's softmax. They act in training only."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("icl")
class DropoutNoise(keras.layers.Layer):
    """Jindal et al. (2016): a learned k×k map that starts as the identity, dropout, and a softmax."""

    def __init__(self, rate: float = 0.1, drop_first: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = rate
        self.drop_first = drop_first
        self.dropout = keras.layers.Dropout(rate)

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight(shape=(input_shape[-1], input_shape[-1]), initializer="identity")

    def call(self, proba: Any, training: bool = False) -> Any:
        if not training:
            return proba
        if self.drop_first:
            return keras.activations.softmax(ops.matmul(self.dropout(proba, training=True), self.kernel))
        return keras.activations.softmax(self.dropout(ops.matmul(proba, self.kernel), training=True))


@keras.saving.register_keras_serializable("icl")
class TrueNoise(keras.layers.Layer):
    """Sukhbaatar et al. (2014): the known matrix P(given | true), as a fixed linear map."""

    def __init__(self, matrix: Sequence[Sequence[float]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.matrix = [[float(value) for value in row] for row in matrix]

    def call(self, proba: Any, training: bool = False) -> Any:
        if not training:
            return proba
        return ops.matmul(proba, ops.convert_to_tensor(self.matrix, proba.dtype))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"matrix": self.matrix}


def with_noise_layer(input_shape: tuple[int, ...], n_classes: int, *, base: Any, layer: Any) -> keras.Model:
    """The model from the factory `base`, followed by `layer()`. Bind both with `functools.partial`."""
    network = base(input_shape, n_classes)
    model = keras.Sequential([keras.Input(input_shape), network, layer()])
    model.compile(network.optimizer, network.loss)
    return model
