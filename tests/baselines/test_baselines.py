import numpy as np
import pytest

from icl.baselines import shallow
from icl.baselines.hog_svm import build_hog_svm, compute_hog_features
from icl.reproduce.experiments import chars74k
from icl.reproduce.experiments.scatter import Scatter


@pytest.mark.parametrize(
    "estimator",
    [shallow.build_svm("linear", 3000), shallow.build_svm("linear", 10**6), shallow.build_nearest_neighbours()],
)
def test_shallow_models_come_near_the_ceiling_and_do_not_pass_it(estimator):
    X, y = Scatter(5, "50%", seed=0).draw_sample(4000)
    estimator.fit(X[:3000], y[:3000], X[3000:4000], y[3000:4000])
    assert estimator.score(X[4000:], y[4000:]) == pytest.approx(0.75, abs=0.025)


def test_hog_reads_fonts_that_it_has_not_seen():
    data = chars74k.render_characters()
    held = data.select_held_out(seed=0)
    assert build_hog_svm().fit(data.images[~held], data.labels[~held]).score(data.images[held], data.labels[held]) > 0.5


def test_hog_features_equal_those_of_opencv_4():
    images = np.random.default_rng(0).integers(256, size=(2, 32, 32, 1), dtype="uint8")
    expected = [
        [0.20493, 0.12824, 0.11171, 0.19490, 0.21438, 0.12670],
        [0.12440, 0.16449, 0.21071, 0.21026, 0.12616, 0.17119],
    ]
    np.testing.assert_allclose(compute_hog_features(images)[:, ::54], expected, atol=1e-5)
