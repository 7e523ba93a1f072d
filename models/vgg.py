"""VGG-6, the network of the extreme-conditions study."""

import keras
from keras import layers

from .fast_cpu import FourierConv2D, FusedAdam, MatmulConv1D

SEQUENCE_LENGTH = 10


def vgg6(
    input_shape: tuple[int, ...],
    n_classes: int,
    *,
    dense: int = 256,
    learning_rate: float = 3e-4,
    weight_decay: float | None = None,
) -> keras.Model:
    """Three convolutions and three dense layers. Takes vectors, or images with pixels from 0 to 255."""
    if len(input_shape) == 1:
        preprocessing, convolutions, pooling = (
            _build_sequence_layers(input_shape[0]),
            [MatmulConv1D] * 3,
            layers.MaxPooling1D,
        )
    else:
        preprocessing = [layers.Rescaling(-1 / 255, offset=1)]  # white becomes 0: on a page of ones, training stalls
        convolutions, pooling = [layers.Conv2D, FourierConv2D, FourierConv2D], layers.MaxPooling2D
    model = keras.Sequential([keras.Input(input_shape), *preprocessing])
    for convolution, filters in zip(convolutions, (64, 128, 256), strict=True):
        model.add(convolution(filters, 3, padding="same"))
        model.add(pooling(2, padding="same"))
        model.add(layers.ReLU())  # it commutes with max-pooling, and costs less after it
    model.add(layers.Flatten())
    for _ in range(2):
        model.add(layers.Dense(dense, activation="relu"))
        model.add(layers.Dropout(0.5))
    model.add(layers.Dense(n_classes, activation="softmax"))
    model.compile(FusedAdam(learning_rate, weight_decay=weight_decay), "sparse_categorical_crossentropy")
    return model


def _build_sequence_layers(length: int) -> list[layers.Layer]:
    """Few positions of several channels. With one channel, pooling blurs coordinates that have no order."""
    return [
        layers.Reshape((-1, 1)),
        layers.ZeroPadding1D((0, -length % SEQUENCE_LENGTH)),
        layers.Reshape((SEQUENCE_LENGTH, -1)),
    ]
