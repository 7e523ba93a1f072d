"""Start Keras without TensorFlow's log lines, within the thread limit of this process."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import ModuleType

_IMPORT_LOCK = threading.Lock()  # a second thread would save the redirected stderr, and restore that permanently
_LOG_FILTER = r"""
import os, re
for line in open(0, "rb"):
    if not re.match(rb"[IWE]\d{4} \d\d:|WARNING: All log messages", line):
        os.write(2, line)
"""


def load_keras() -> ModuleType:
    with _IMPORT_LOCK:
        return _import_keras()


@cache
def _import_keras() -> ModuleType:
    with _filter_native_logs():
        import keras

        if keras.backend.backend() == "tensorflow":
            _configure_tensorflow()
    return keras


@contextmanager
def _filter_native_logs() -> Iterator[None]:
    """Drop the log lines that TensorFlow's C++ code prints as it loads, some of which no setting disables.

    The filter is a process, so that every other message arrives even if this process aborts meanwhile.
    """
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    sys.stderr.flush()
    command = [sys.executable, "-I", "-S", "-c", _LOG_FILTER]
    log_filter = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)
    assert log_filter.stdin
    stderr = os.dup(2)
    os.dup2(log_filter.stdin.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        threading.Thread(target=log_filter.communicate, daemon=True).start()  # a new worker may hold the pipe open


def _configure_tensorflow() -> None:
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    with suppress(RuntimeError):  # TensorFlow is already initialised, and the caller's settings apply
        # joblib and Dask give each worker its number of threads through this variable.
        if (thread_count := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
            tf.config.threading.set_intra_op_parallelism_threads(int(thread_count))
            tf.config.threading.set_inter_op_parallelism_threads(1)
        for gpu in tf.config.list_physical_devices("GPU"):
            tf.config.experimental.set_memory_growth(gpu, True)
