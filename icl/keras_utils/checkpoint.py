"""Resume an interrupted training from its last epoch, with the result of an uninterrupted one."""

import pickle
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import keras

from icl.keras_utils.monitor import Monitor
from icl.utils.files import replace_file

MIN_SAVE_INTERVAL_SECONDS = 10


class Checkpoint(keras.callbacks.Callback):
    """Keras's `BackupAndRestore` omits the state of dropout, augmentation, the history and the monitor.

    List it after `monitor`, whose state it saves and restores.
    """

    def __init__(self, path: Path, monitor: Monitor) -> None:
        super().__init__()
        self.path = path
        self.monitor = monitor
        try:
            self.state = pickle.loads(path.read_bytes())
        except OSError, EOFError, pickle.UnpicklingError:
            self.state = {"epoch_count": 0}
        self.initial_epoch: int = self.state["epoch_count"]

    def on_train_begin(self, logs: dict[str, Any] | None = None) -> None:
        self.last_save_time = time.monotonic()
        self.history: dict[str, list[float]] = self.state.get("history", {})
        if self.initial_epoch:
            self.model.optimizer.build(self.model.trainable_variables)
            for variable, value in zip(self._get_variables(), self.state.pop("variables"), strict=True):
                variable.assign(value)
            self.monitor.scores, self.monitor.best_weights = self.state.pop("monitor")

    def on_epoch_end(self, epoch: int, logs: dict[str, Any]) -> None:
        for name, value in logs.items():
            self.history.setdefault(name, []).append(value)
        is_last_epoch = self.model.stop_training or epoch + 1 == self.params["epochs"]
        if is_last_epoch or time.monotonic() - self.last_save_time < MIN_SAVE_INTERVAL_SECONDS:
            return
        state = {
            "epoch_count": epoch + 1,
            "history": self.history,
            "variables": [variable.numpy() for variable in self._get_variables()],
            "monitor": (getattr(self.monitor, "scores", []), getattr(self.monitor, "best_weights", None)),
        }
        with suppress(OSError), replace_file(self.path) as temporary:  # a full disk must not end the training
            temporary.write_bytes(pickle.dumps(state))
        self.last_save_time = time.monotonic()

    def on_train_end(self, logs: dict[str, Any] | None = None) -> None:
        self.model.history.history = self.history
        with suppress(OSError):
            self.path.unlink()

    def _get_variables(self) -> list[Any]:
        return [*self.model.variables, *self.model.optimizer.variables]
