import keras
import numpy as np

from icl.keras_utils.monitor import Monitor


def test_monitor_skips_a_nan_epoch_and_forgets_earlier_fits():
    model, scores = keras.Sequential([keras.Input((1,)), keras.layers.Dense(2)]), iter([0.9, 0.1, 0.5, 0.5])
    monitor = Monitor(lambda: next(scores))
    monitor.set_model(model)
    for losses, best in (([1.0], 0), ([1.0, 1.0, 1.0, np.nan], 1)):
        monitor.on_train_begin()
        for epoch, loss in enumerate(losses):
            model.set_weights([np.full_like(weight, epoch) for weight in model.get_weights()])
            monitor.on_epoch_end(epoch, {"loss": loss})
        monitor.on_train_end()
        assert (model.get_weights()[0] == best).all()
    assert model.stop_training
