import pytest


def test_threads_that_load_keras_together_leave_stderr_working(run_python):
    script = """
import sys, threading, time
from icl.keras_utils import backend
backend._configure_tensorflow = lambda: time.sleep(float(threading.current_thread().name))  # the later one ends last
threads = [threading.Thread(target=backend.load_keras, name=delay) for delay in ("0", "0.5")]
for thread in threads:
    thread.start()
    time.sleep(0.05)
for thread in threads:
    thread.join()
print("heard", file=sys.stderr)
"""
    assert run_python("-c", script).stderr == "heard\n"


@pytest.mark.parametrize("failure", ["raise ImportError('no kernels')", "os.write(2, b'no kernels'); os.abort()"])
def test_a_failure_during_the_import_is_shown_without_the_log_lines(run_python, tmp_path, failure):
    (tmp_path / "keras.py").write_text(f"import os\nos.write(2, b'I0000 00:00:1.5 port.cc] log\\n')\n{failure}")
    result = run_python("-c", "from icl.keras_utils.backend import load_keras; load_keras()")
    assert result.returncode and "no kernels" in result.stderr and "port.cc" not in result.stderr
