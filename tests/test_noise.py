import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from icl.noise import build_uniform_noise_matrix, uniform_noise


@pytest.mark.parametrize(("level", "wrong"), [(0, 0), (0.3, 0.27), (0.7, 0.63)])
def test_a_redrawn_label_may_be_the_right_one(level, wrong):
    y_true = np.arange(50_000) % 10
    noisy = uniform_noise(y_true, level, 10, seed=0)
    assert (noisy != y_true).mean() == pytest.approx(wrong, abs=0.005)
    assert confusion_matrix(y_true, noisy, normalize="true") == pytest.approx(
        build_uniform_noise_matrix(level, 10), abs=0.02
    )
