import numpy as np
import pytest
from scipy.special import softmax

from icl.estimation.noise_matrix import Predictions
from icl.estimation.separability import estimate_noise_fraction
from icl.noise import uniform_noise


@pytest.mark.parametrize("priors", [(0.5, 0.5), (0.8, 0.2), (0.4, 0.3, 0.2, 0.1)])
@pytest.mark.parametrize(("distance", "noise", "expected"), [(1.2, 0, 0), (6, 0.3, 1)])
def test_overlap_alone_gives_0_and_noise_alone_1(priors, distance, noise, expected):
    rng, class_count = np.random.default_rng(0), len(priors)
    y_true = rng.choice(class_count, 40_000, p=priors)
    X = rng.normal(size=(40_000, class_count)) + distance * np.eye(class_count)[y_true]
    proba = softmax(distance * X + np.log(priors), axis=1)
    given = uniform_noise(y_true, noise, class_count, seed=0)
    fraction = estimate_noise_fraction(Predictions(given, proba.argmax(axis=1), proba.max(axis=1), class_count))
    assert fraction.lower_bound <= fraction.estimate == pytest.approx(expected, abs=0.07)
