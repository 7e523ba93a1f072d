import keras
import numpy as np
import pytest
import tensorflow as tf

from icl.models import DropoutNoise, TrueNoise, cifar_cnn, mnist_cnn, vgg6, with_noise_layer
from icl.models.augmentation import CifarAugmentation
from icl.models.compact import RandomDistortion
from icl.models.fast_cpu import FourierConv2D, FusedAdam, MatmulConv1D
from icl.noise import build_uniform_noise_matrix

RNG = np.random.default_rng(0)


def get_kernel_shapes(model):
    return [tuple(weight.shape) for weight in model.weights if len(weight.shape) > 1]


def test_networks_have_the_papers_layers():
    assert get_kernel_shapes(mnist_cnn((28, 28, 1), 10)) == [(5, 5, 1, 32), (5, 5, 32, 64), (3136, 1024), (1024, 10)]
    assert get_kernel_shapes(cifar_cnn((32, 32, 3), 10)) == [(5, 5, 3, 32), (5, 5, 32, 64), (2304, 200), (200, 10)]
    for shape in ((32, 32, 1), (50,), (3,)):
        assert [kernel[-1] for kernel in get_kernel_shapes(vgg6(shape, 7))] == [64, 128, 256, 256, 256, 7]


@pytest.mark.parametrize(
    ("shape", "width"),
    [
        ((14, 14), 5),
        ((12, 12), 5),
        ((7, 7), 5),
        ((6, 6), 3),
        ((1, 1), 5),
        ((6, 9), 5),
        ((10,), 3),
        ((1,), 3),
        ((4,), 2),
    ],
)
def test_fast_convolutions_match_keras_forward_and_backward(shape, width):
    x = tf.constant(RNG.normal(size=(3, *shape, 4)), "float32")
    results = []
    for layer_type in (keras.layers.Conv2D, FourierConv2D) if len(shape) == 2 else (keras.layers.Conv1D, MatmulConv1D):
        initializer = keras.initializers.HeNormal(seed=0)
        layer = layer_type(
            6, width, padding="same", activation="tanh", kernel_initializer=initializer, bias_initializer="ones"
        )
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = layer(x)
            loss = tf.reduce_sum(tf.sin(y))
        results.append([y, *tape.gradient(loss, [x, *layer.weights])])
    for stock, fast in zip(*results, strict=True):
        np.testing.assert_allclose(fast, stock, atol=3e-4)


def test_fused_adam_matches_keras():
    gradients, final_values = RNG.normal(size=(20, 5)).astype("float32"), []
    for optimizer_type in (keras.optimizers.Adam, FusedAdam):
        variable, optimizer = keras.Variable(np.ones(5, "float32")), optimizer_type(0.1, weight_decay=0.1)
        for gradient in gradients:
            optimizer.apply([tf.constant(gradient)], [variable])
        final_values.append(variable.numpy())
    np.testing.assert_allclose(final_values[1], final_values[0], atol=1e-4)


@pytest.mark.parametrize("layer", [DropoutNoise, lambda: TrueNoise(build_uniform_noise_matrix(0.5, 3))])
def test_a_noise_layer_acts_in_training_only(layer):
    base = keras.Sequential([keras.Input((3,)), keras.layers.Softmax()])
    base.compile("adam", "sparse_categorical_crossentropy")
    model, x = with_noise_layer((3,), 3, base=lambda *_: base, layer=layer), 9 * np.eye(3, dtype="float32")
    np.testing.assert_array_equal(model(x), base(x))
    assert np.max(model(x, training=True)) < 0.7


def test_true_noise_maps_true_classes_to_given_ones():
    np.testing.assert_allclose(TrueNoise([[0.9, 0.1], [0.4, 0.6]])(np.array([[0.0, 1.0]]), training=True), [[0.4, 0.6]])


@pytest.mark.parametrize("side", [24, 28])
def test_cifar_augmentation_draws_every_crop_and_flip_within_one_batch(side):
    keras.utils.set_random_seed(0)
    image, layer = RNG.integers(256, size=(32, 32, 3)).astype("float32"), CifarAugmentation(side)
    shifts = range(32 - side + 1)
    crops = np.array([image[top : top + side, left : left + side] for top in shifts for left in shifts])
    crops = np.concatenate([crops, crops[:, :, ::-1]]).reshape(2 * len(crops), -1)
    crops = (crops - crops.mean(axis=1, keepdims=True)) / crops.std(axis=1, keepdims=True)
    similarity = (
        np.reshape(layer(np.tile(image, (2000, 1, 1, 1)), training=True), (2000, -1)) @ crops.T / crops.shape[1]
    )
    assert similarity.max(axis=1).min() > 0.95 and len(set(similarity.argmax(axis=1))) == len(crops)
    np.testing.assert_allclose(np.ravel(layer(image[None])), crops[len(shifts) ** 2 // 2], atol=1e-4)


def test_distortion_differs_for_each_image_and_only_in_training():
    images, layer = np.tile(RNG.random((12, 16, 1), "float32"), (8, 1, 1, 1)), RandomDistortion()
    assert len(np.unique(layer(images, training=True), axis=0)) == 8
    np.testing.assert_array_equal(layer(images), images)


def test_the_tutorials_initial_weights_and_weight_decay():
    model = cifar_cnn((32, 32, 3), 10, weight_scale=0.05, dense_weight_scale=0.04, weight_decay=0.004)
    _, _, convolution, bias, hidden, *_ = model.get_weights()
    truncation = 0.88  # of the standard deviation, by cutting at two sigma
    assert [convolution.std(), hidden.std()] == pytest.approx([0.05 * truncation, 0.04 * truncation], rel=0.02)
    assert bias == pytest.approx(0.1) and float(sum(model.losses)) == pytest.approx(0.002 * (hidden**2).sum(), rel=1e-3)
