"""The CIFAR-10 input of TensorFlow's 2017 tutorial, drawn anew for each image."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("icl")
class CifarAugmentation(keras.layers.Layer):
    """Random crop, flip, brightness and contrast in training, else a central crop; then standardise."""

    def __init__(self, crop: int = 24, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.crop = crop
        self.seed_generator = keras.random.SeedGenerator()

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (input_shape[0], self.crop, self.crop, input_shape[-1])

    def call(self, images: Any, training: bool = False) -> Any:
        _, height, width, channels = images.shape
        images = ops.cast(images, self.compute_dtype)
        if training:
            images = self._recolour(self._crop_and_flip(images))
        else:
            top, left = (height - self.crop) // 2, (width - self.crop) // 2
            images = images[:, top : top + self.crop, left : left + self.crop]
        pixels = ops.reshape(images, (-1, self.crop * self.crop * channels))
        pixels = pixels - ops.mean(pixels, axis=1, keepdims=True)
        variance = ops.maximum(ops.mean(pixels * pixels, axis=1, keepdims=True), 1 / pixels.shape[1])
        return ops.reshape(pixels * ops.rsqrt(variance), (-1, self.crop, self.crop, channels))

    def _crop_and_flip(self, images: Any) -> Any:
        # Keras's RandomCrop takes one window for the whole batch.
        batch_size, (_, height, width, channels) = ops.shape(images)[0], images.shape
        steps = ops.arange(self.crop, dtype="int32")
        top = keras.random.randint((batch_size, 1), 0, height - self.crop + 1, seed=self.seed_generator)
        left = keras.random.randint((batch_size, 1), 0, width - self.crop + 1, seed=self.seed_generator)
        flipped = keras.random.uniform((batch_size, 1), seed=self.seed_generator) < 0.5
        rows = ops.arange(batch_size, dtype="int32")[:, None] * height + top + steps
        columns = left + ops.where(flipped, self.crop - 1 - steps, steps)
        pixels = rows[:, :, None] * width + columns[:, None, :]
        return ops.take(ops.reshape(images, (-1, channels)), pixels, axis=0)

    def _recolour(self, images: Any) -> Any:
        per_image_shape = (ops.shape(images)[0], 1, 1, 1)
        brightness = keras.random.uniform(per_image_shape, -63, 63, seed=self.seed_generator)
        contrast = keras.random.uniform(per_image_shape, 0.2, 1.8, seed=self.seed_generator)
        mean = ops.mean(images, axis=(1, 2), keepdims=True)
        return images * contrast + (mean * (1 - contrast) + brightness)
