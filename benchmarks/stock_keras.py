"""The papers' networks in stock Keras layers: `stock_keras.py NETWORK BATCH_SIZE STEPS` prints images a second."""

import sys
import time

import keras
import numpy as np
from keras import layers

WARM_UP_STEPS = 10


def build_icl_layers(pool_size: int, hidden: int) -> list[layers.Layer]:
    return [
        layers.Conv2D(32, 5, padding="same", activation="relu"),
        layers.MaxPooling2D(pool_size, 2, "same"),
        layers.Conv2D(64, 5, padding="same", activation="relu"),
        layers.MaxPooling2D(pool_size, 2, "same"),
        layers.Flatten(),
        layers.Dense(hidden, activation="relu"),
        layers.Dropout(0.5),
    ]


def build_vgg6_layers(convolution: type, pooling: type) -> list[layers.Layer]:
    stack = []
    for filters in (64, 128, 256):
        stack += [convolution(filters, 3, padding="same", activation="relu"), pooling(2, padding="same")]
    stack.append(layers.Flatten())
    for _ in range(2):
        stack += [layers.Dense(256, activation="relu"), layers.Dropout(0.5)]
    return stack


def build_layers(network: str) -> list[layers.Layer]:
    if network == "mnist":
        return [keras.Input((28, 28, 1)), *build_icl_layers(2, 1024)]
    if network == "cifar":
        augmentation = [layers.RandomCrop(28, 28), layers.RandomFlip("horizontal")]
        augmentation += [layers.RandomBrightness(0.25), layers.RandomContrast(0.8), layers.Rescaling(1 / 255)]
        return [keras.Input((32, 32, 3)), *augmentation, *build_icl_layers(3, 200)]
    if network == "vgg6_images":
        return [keras.Input((32, 32, 1)), *build_vgg6_layers(layers.Conv2D, layers.MaxPooling2D)]
    return [keras.Input((100,)), layers.Reshape((10, 10)), *build_vgg6_layers(layers.Conv1D, layers.MaxPooling1D)]


if __name__ == "__main__":
    batch_size, step_count, end_times = int(sys.argv[2]), int(sys.argv[3]), []
    model = keras.Sequential([*build_layers(sys.argv[1]), layers.Dense(10, activation="softmax")])
    model.compile(keras.optimizers.Adam(1e-4), "sparse_categorical_crossentropy")
    rng, row_count = np.random.default_rng(0), batch_size * (WARM_UP_STEPS + step_count)
    X, y = rng.random((row_count, *model.input_shape[1:]), "float32"), rng.integers(10, size=row_count)
    timer = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: end_times.append(time.perf_counter()))
    model.fit(X, y, batch_size=batch_size, callbacks=[timer], verbose=0)
    print(batch_size * step_count / (end_times[-1] - end_times[WARM_UP_STEPS - 1]))
