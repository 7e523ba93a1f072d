"""The base networks of the ICL paper. They take pixels from 0 to 255."""

from typing import Any

import keras
from keras import layers

from .augmentation import CifarAugmentation
from .fast_cpu import FourierConv2D, FusedAdam


def mnist_cnn(
    input_shape: tuple[int, ...],
    n_classes: int,
    *,
    filters: tuple[int, int] = (32, 64),
    hidden: int = 1024,
    learning_rate: float = 1e-4,
    weight_scale: float | None = None,
) -> keras.Model:
    """Section 4.1. `weight_scale` is the σ of truncated-normal initial weights; None selects Keras's default."""
    return _compile_model(
        [
            keras.Input(input_shape),
            layers.Rescaling(1 / 255),
            *_build_convolutions(filters, 2, weight_scale),
            *_build_dense_layers(hidden, n_classes, weight_scale),
        ],
        learning_rate,
    )


def cifar_cnn(
    input_shape: tuple[int, ...],
    n_classes: int,
    *,
    filters: tuple[int, int] = (32, 64),
    hidden: int = 200,
    crop: int = 24,
    learning_rate: float = 1e-4,
    weight_scale: float | None = None,
    dense_weight_scale: float | None = None,
    weight_decay: float = 0,
) -> keras.Model:
    """Section 4.3: the same network with augmentation, 3×3 pooling and 200 hidden units.

    `crop` is the side of the random crop. `dense_weight_scale` replaces `weight_scale` in the dense layers.
    `weight_decay` adds that multiple of half the hidden layer's squared weights to the loss.
    """
    return _compile_model(
        [
            keras.Input(input_shape),
            CifarAugmentation(crop),
            *_build_convolutions(filters, 3, weight_scale),
            *_build_dense_layers(hidden, n_classes, dense_weight_scale or weight_scale, weight_decay),
        ],
        learning_rate,
    )


def _build_convolutions(filters: tuple[int, int], pool_size: int, weight_scale: float | None) -> list[layers.Layer]:
    # ReLU and max-pooling commute, so pooling first gives the paper's network for less work.
    return [
        layers.Conv2D(filters[0], 5, padding="same", **_get_initializers(weight_scale)),
        layers.MaxPooling2D(pool_size, strides=2, padding="same"),
        layers.ReLU(),
        FourierConv2D(filters[1], 5, padding="same", **_get_initializers(weight_scale)),
        layers.MaxPooling2D(pool_size, strides=2, padding="same"),
        layers.ReLU(),
    ]


def _build_dense_layers(
    hidden: int, n_classes: int, weight_scale: float | None, weight_decay: float = 0
) -> list[layers.Layer]:
    regularizer = keras.regularizers.L2(weight_decay / 2) if weight_decay else None
    return [
        layers.Flatten(),
        layers.Dense(hidden, activation="relu", kernel_regularizer=regularizer, **_get_initializers(weight_scale)),
        layers.Dropout(0.5),
        layers.Dense(n_classes, activation="softmax", **_get_initializers(weight_scale)),
    ]


def _get_initializers(weight_scale: float | None) -> dict[str, keras.Initializer]:
    if weight_scale is None:
        return {}
    return {
        "kernel_initializer": keras.initializers.TruncatedNormal(stddev=weight_scale),
        "bias_initializer": keras.initializers.Constant(0.1),
    }


def _compile_model(model_layers: list[Any], learning_rate: float) -> keras.Model:
    model = keras.Sequential(model_layers)
    model.compile(FusedAdam(learning_rate, epsilon=1e-8), "sparse_categorical_crossentropy")
    return model
