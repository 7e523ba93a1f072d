"""Time one library call, of icl or of cleanlab, on synthetic data: `library_calls.py CALL ROWS`."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from icl import ICLClassifier, KerasLearner, score_labels
from icl.noise import uniform_noise


def generate_probabilities(rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    y_true, proba = rng.integers(100, size=rows), rng.standard_normal((rows, 100))
    proba[np.arange(rows), y_true] += 4
    np.exp(proba, out=proba)
    proba /= proba.sum(axis=1, keepdims=True)
    return uniform_noise(y_true, 0.2, 100, seed=0), proba


def generate_features(rows: int) -> tuple[np.ndarray, np.ndarray]:
    X, y_true = make_classification(
        rows, 50, n_informative=20, n_classes=10, n_clusters_per_class=1, class_sep=2, flip_y=0, random_state=0
    )
    return X, uniform_noise(y_true, 0.2, 10, seed=0)


def build_network(input_shape: tuple[int, ...], n_classes: int) -> Any:
    import keras

    model = keras.Sequential(
        [keras.Input(input_shape), keras.layers.Dense(64, "relu"), keras.layers.Dense(n_classes, "softmax")]
    )
    model.compile("adam", "sparse_categorical_crossentropy")
    return model


def prepare_call(call: str, rows: int) -> Callable[[], Any]:
    if call == "score_labels":
        return partial(score_labels, *generate_probabilities(rows))
    if call == "cleanlab_scores":
        from cleanlab.filter import find_label_issues
        from cleanlab.rank import get_label_quality_scores

        y, proba = generate_probabilities(rows)
        return lambda: (find_label_issues(y, proba), get_label_quality_scores(y, proba))
    library, estimator_name = call.split("_")
    estimator = {
        "forest": RandomForestClassifier(30),
        "logistic": LogisticRegression(),
        "keras": KerasLearner(build_network, epochs=3, batch_size=256),
    }[estimator_name]
    if library == "icl":
        return partial(ICLClassifier(estimator, n_jobs=2, random_state=0).fit, *generate_features(rows))
    from cleanlab.classification import CleanLearning

    return partial(CleanLearning(estimator, seed=0).fit, *generate_features(rows))


if __name__ == "__main__":
    run = prepare_call(sys.argv[1], int(sys.argv[2]))
    started = time.perf_counter()
    run()
    print(time.perf_counter() - started)
