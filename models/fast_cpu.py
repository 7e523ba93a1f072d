"""TensorFlow-only fast paths. Each computes what its Keras parent does, and falls back to it."""

from functools import cache
from typing import Any

import keras
import numpy as np


@cache
def _is_tensorflow_cpu() -> bool:
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return not tf.config.get_visible_devices("GPU")


@keras.saving.register_keras_serializable("icl")
class FusedAdam(keras.optimizers.Adam):
    """Adam that updates each variable in one pass over memory."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if not _is_tensorflow_cpu() or self.amsgrad:
            super().update_step(gradient, variable, learning_rate)
            return
        import tensorflow as tf

        index = self._get_variable_index(variable)
        step = tf.cast(self.iterations + 1, variable.dtype)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=tf.cast(learning_rate, variable.dtype),
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


def _compute_fourier_basis(frequencies: np.ndarray, positions: np.ndarray, period: int) -> np.ndarray:
    return np.exp(-2j * np.pi * np.outer(frequencies, positions) / period)


def _build_forward_matrices(positions: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The Fourier transform of a real square, as one real matrix for each axis.

    The first gives the real and imaginary part of each frequency. Half-integer frequencies pair off as conjugates,
    so half of them suffice. The second also gives the sum of the two parts, for Gauss's trick: a complex product
    from three real ones.
    """
    vertical = _compute_fourier_basis(np.arange(period // 2) + 0.5, positions, period)
    horizontal = _compute_fourier_basis(np.arange(period), positions, period)
    horizontal = np.hstack([horizontal, 1j * horizontal])
    return (
        np.stack([vertical.real, vertical.imag], axis=1).reshape(period, -1),
        np.vstack([horizontal.real, horizontal.imag, horizontal.real + horizontal.imag]),
    )


def _build_inverse_matrices(positions: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """For each axis, the inverse transform of the three real products."""
    vertical, _ = _build_forward_matrices(positions, period)
    horizontal = _compute_fourier_basis(np.arange(period), positions, period).conj().T
    horizontal = np.hstack([(1 - 1j) * horizontal, (-1 - 1j) * horizontal, 1j * horizontal])
    return 2 * vertical.T / period, np.vstack([horizontal.real, horizontal.imag]) / period


@keras.saving.register_keras_serializable("icl")
class FourierConv2D(keras.layers.Conv2D):
    """Conv2D as matrix products in the Fourier domain. Faster on small, deep maps."""

    def convolution_op(self, inputs: Any, kernel: Any) -> Any:
        _, size, columns, channels = inputs.shape
        width = self.kernel_size[0]
        is_square = size == columns and self.kernel_size == (width, width) and width % 2 == 1
        is_plain = self.padding == "same" and self.strides == self.dilation_rate == (1, 1) and self.groups == 1
        if not (_is_tensorflow_cpu() and is_square and is_plain and self.compute_dtype == "float32"):
            return super().convolution_op(inputs, kernel)
        import tensorflow as tf

        period = size + width // 2  # in a circular convolution, one run of padding serves both ends
        period += period % 2

        # With the image axes first, each transform is a matrix product with no transpose between.
        def compute_spectrum(square: Any, positions: np.ndarray, *shape: int) -> Any:
            vertical, horizontal = (
                tf.constant(matrix, "float32") for matrix in _build_forward_matrices(positions, period)
            )
            partial_transform = vertical @ tf.reshape(square, [len(positions), -1])
            transform = horizontal @ tf.reshape(partial_transform, [period // 2, 2 * len(positions), -1])
            return tf.reshape(transform, [3 * period**2 // 2, *shape])

        x = compute_spectrum(tf.transpose(inputs, [1, 2, 0, 3]), np.arange(size), -1, channels)
        w = compute_spectrum(kernel, width // 2 - np.arange(width), channels, self.filters)
        vertical, horizontal = (
            tf.constant(matrix, "float32") for matrix in _build_inverse_matrices(np.arange(size), period)
        )
        y = vertical @ tf.reshape(horizontal @ tf.reshape(x @ w, [period // 2, 3 * period, -1]), [period, -1])
        return tf.transpose(tf.reshape(y, [size, size, -1, self.filters]), [2, 0, 1, 3])


@keras.saving.register_keras_serializable("icl")
class MatmulConv1D(keras.layers.Conv1D):
    """Conv1D as one matrix product. Faster on short sequences, where oneDNN's kernel gradient is slow."""

    def call(self, inputs: Any) -> Any:  # Conv1D.call does not go through `convolution_op`
        _, length, channels = inputs.shape
        width = self.kernel_size[0]
        is_plain = self.padding == "same" and self.strides == self.dilation_rate == (1,) and self.groups == 1
        if not (_is_tensorflow_cpu() and is_plain and self.use_bias and length and width % 2 == 1):
            return super().call(inputs)
        import tensorflow as tf

        positions = tf.unstack(inputs, axis=1)  # the gradient of slicing is several times slower
        padding = [tf.zeros_like(positions[0])] * (width // 2)
        padded = padding + positions + padding
        windows = tf.concat([padded[start + offset] for start in range(length) for offset in range(width)], axis=1)
        outputs = tf.reshape(windows, [-1, width * channels]) @ tf.reshape(self.kernel, [-1, self.filters])
        return self.activation(tf.reshape(tf.nn.bias_add(outputs, self.bias), [-1, length, self.filters]))
