"""Keras networks. Each factory takes `(input_shape, n_classes)` and returns a fresh, compiled model."""

from .compact import compact_cnn
from .noise_layers import DropoutNoise, TrueNoise, with_noise_layer
from .paper_cnn import cifar_cnn, mnist_cnn
from .vgg import vgg6

__all__ = ["DropoutNoise", "TrueNoise", "cifar_cnn", "compact_cnn", "mnist_cnn", "vgg6", "with_noise_layer"]
