"""A small, fast network for small images. It is from neither paper."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from .fast_cpu import FusedAdam


@keras.saving.register_keras_serializable("icl")
class RandomDistortion(layers.Layer):
    """In training, a slight affine distortion of each image, which keeps wrong labels from being memorised."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.seed_generator = keras.random.SeedGenerator()

    def call(self, images: Any, training: bool = False) -> Any:
        if not training:
            return images
        batch_size, (_, height, width, _) = ops.shape(images)[0], images.shape
        centre = np.array([width - 1, height - 1], "float32") / 2
        linear = ops.eye(2) + keras.random.uniform((batch_size, 2, 2), -0.15, 0.15, seed=self.seed_generator)
        shift = keras.random.uniform((batch_size, 2), -0.12, 0.12, seed=self.seed_generator) * centre
        offset = shift + centre - ops.sum(linear * centre, axis=2)
        rows = ops.reshape(ops.concatenate([linear, offset[:, :, None]], axis=2), (-1, 6))
        return ops.image.affine_transform(images, ops.pad(rows, [[0, 0], [0, 2]]), fill_mode="nearest")


def compact_cnn(input_shape: tuple[int, ...], n_classes: int) -> keras.Model:
    """Takes pixels from 0 to 255. Train it with `KerasLearner(compact_cnn, batch_size=64, anneal=True)`."""
    model = keras.Sequential([keras.Input(input_shape), layers.Rescaling(1 / 255), RandomDistortion()])
    for filters, width, stride, pool in ((16, 5, 2, False), (32, 3, 1, True), (48, 3, 1, False), (64, 3, 1, True)):
        model.add(layers.Conv2D(filters, width, stride, padding="same", use_bias=False))
        if pool:
            model.add(layers.MaxPooling2D(2))
        model.add(layers.BatchNormalization(momentum=0.9))
        model.add(layers.ReLU())
    model.add(layers.Flatten())
    model.add(layers.Dense(n_classes, activation="softmax", kernel_initializer="zeros"))
    model.compile(FusedAdam(3e-3, weight_decay=0.05), "sparse_categorical_crossentropy")
    return model
