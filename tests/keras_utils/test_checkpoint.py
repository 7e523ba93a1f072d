import keras
import numpy as np
import pytest

from icl import KerasLearner
from icl.keras_utils import checkpoint


def build_dropout_model(input_shape, n_classes):
    model = keras.Sequential(
        [keras.Input(input_shape), keras.layers.Dropout(0.3), keras.layers.Dense(n_classes, "softmax")]
    )
    model.compile(keras.optimizers.Adam(0.05), "sparse_categorical_crossentropy")
    return model


@pytest.mark.parametrize("monitored", [False, True])
def test_a_resumed_training_equals_an_uninterrupted_one(blobs, tmp_path, monkeypatch, monitored):
    X, y, y_true = blobs
    monitor = {"X_monitor": X, "y_monitor": (y_true + 1) % 3} if monitored else {}  # an early epoch is the best
    estimator = KerasLearner(build_dropout_model, epochs=5, batch_size=100, anneal=True, random_state=0)
    expected = vars(estimator.fit(X, y, **monitor)).copy()
    epochs, on_epoch_end = [], checkpoint.Checkpoint.on_epoch_end

    def interrupt_third_epoch(self, epoch, logs):
        epochs.append(epoch)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        on_epoch_end(self, epoch, logs)

    monkeypatch.setattr(checkpoint, "MIN_SAVE_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(checkpoint.Checkpoint, "on_epoch_end", interrupt_third_epoch)
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(X, y, **monitor, checkpoint_path=tmp_path / "state")
    estimator.fit(X, y, **monitor, checkpoint_path=tmp_path / "state")
    assert epochs == [0, 1, 2, 2, 3, 4] and not any(tmp_path.iterdir())
    for name in ("weights_", "last_weights_", "history_"):
        np.testing.assert_equal(getattr(estimator, name), expected[name])
