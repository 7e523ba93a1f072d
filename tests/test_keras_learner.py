import gc
import pickle
import random
import weakref
from functools import partial

import keras
import numpy as np
import pytest
from scipy import sparse

from icl import ICLClassifier, KerasLearner
from icl.data import load_mnist_sample
from icl.models import DropoutNoise, mnist_cnn, with_noise_layer


def build_linear_model(
    input_shape, n_classes, loss="sparse_categorical_crossentropy", activation="softmax", outputs=None
):
    model = keras.Sequential([keras.Input(input_shape), keras.layers.Dense(outputs or n_classes, activation)])
    model.compile(keras.optimizers.Adam(0.05), loss)
    return model


def test_a_seed_fixes_a_training_and_leaves_numpy_alone(blobs):
    X, y, _ = blobs
    state = np.random.get_state()[1].copy()
    first, again, other = (
        KerasLearner(build_linear_model, epochs=1, random_state=seed).fit(X, y).predict_proba(X) for seed in (0, 0, 1)
    )
    assert (first == again).all() and not np.allclose(first, other)
    assert (np.random.get_state()[1] == state).all()


def test_a_seed_holds_whoever_else_draws_from_pythons_generator(blobs):
    def build_after_drawing(input_shape, n_classes):
        random.random()
        return build_linear_model(input_shape, n_classes)

    undisturbed, other = (
        KerasLearner(factory, epochs=1, random_state=0).fit(*blobs[:2])
        for factory in (build_linear_model, build_after_drawing)
    )
    assert (undisturbed.weights_[0] == other.weights_[0]).all()


def test_steps_per_execution_does_not_change_a_training(blobs):
    def build_multi_step_model(input_shape, n_classes):
        model = build_linear_model(input_shape, n_classes)
        model.compile(model.optimizer, model.loss, steps_per_execution=7)
        return model

    X, y, _ = blobs
    plain, other = (
        KerasLearner(factory, epochs=2, random_state=0).fit(X, y)
        for factory in (build_linear_model, build_multi_step_model)
    )
    assert np.allclose(plain.predict_proba(X), other.predict_proba(X), atol=1e-6)


def test_monitoring_restores_the_best_epoch_and_does_not_change_the_training(blobs):
    X, _, y_true = blobs
    opposite = (y_true + 1) % 3  # learning only makes this worse
    estimator = partial(KerasLearner, build_linear_model, epochs=4, batch_size=200, random_state=0)
    monitored = estimator().fit(X, y_true, X_monitor=X, y_monitor=opposite)
    scores = monitored.history_["monitor_accuracy"]
    assert len(scores) == 4 and monitored.score(X, opposite) == max(scores) > scores[-1]
    assert (monitored.copy_last_epoch().predict_proba(X) == estimator().fit(X, y_true).predict_proba(X)).all()


@pytest.mark.parametrize("monitored", [False, True])
def test_no_finite_epoch_is_an_error(blobs, monitored):
    X, y, _ = blobs
    with pytest.raises(FloatingPointError, match="NaN"):
        KerasLearner(build_linear_model, epochs=1).fit(
            X * np.nan, y, **({"X_monitor": X, "y_monitor": y} if monitored else {})
        )


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "categorical_crossentropy", "outputs": 3},
        {"loss": keras.losses.SparseCategoricalCrossentropy(from_logits=True), "activation": None},
        {"loss": "binary_crossentropy", "activation": "sigmoid", "outputs": 1},
    ],
)
def test_usual_losses_on_sparse_rows_with_named_classes(blobs, options):
    X, y = sparse.csr_array(blobs[0]), np.where(blobs[2] == 0, "yes", "no")
    estimator = KerasLearner(partial(build_linear_model, **options), epochs=3, anneal=True, random_state=0).fit(X, y)
    assert estimator.score(X, y) > 0.95 and estimator.predict_proba(X).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_model_in_place_of_a_factory_is_refused(blobs):
    with pytest.raises(TypeError, match="fresh weights"):
        KerasLearner(build_linear_model((4,), 3)).fit(*blobs[:2])


def test_later_fits_free_earlier_models(blobs):
    models = [weakref.ref(KerasLearner(build_linear_model, epochs=1).fit(*blobs[:2]).model_) for _ in range(3)]
    gc.collect()
    assert models[0]() is None


def test_a_classifier_with_noise_layers_loads_in_a_new_process(run_python, tmp_path):
    X, y = (array[:600] for array in load_mnist_sample("train"))
    narrow = partial(mnist_cnn, filters=(4, 4), hidden=32, learning_rate=0.01)
    estimator = KerasLearner(partial(with_noise_layer, base=narrow, layer=DropoutNoise), epochs=3)
    clf = ICLClassifier(estimator, method="paper", max_stage=0, random_state=0).fit(X, y)
    (tmp_path / "saved").write_bytes(pickle.dumps((clf, X)))
    run_python(
        "-c", "import pickle, numpy; c, X = pickle.load(open('saved', 'rb')); numpy.save('p', c.predict_proba(X))"
    )
    assert np.load(tmp_path / "p.npy") == pytest.approx(clf.predict_proba(X), abs=1e-5)
