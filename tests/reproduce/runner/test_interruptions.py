import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_its_trainings_leaves_no_worker_and_resumes(run_python, tmp_path, stop):
    arguments = ["-m", "icl.reproduce.fig1_bias_variance", "--quick"]
    cache = Path(os.environ["XDG_CACHE_HOME"])
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on "ignore"
    run = subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, inherited)
    while not (saved := {path: path.stat().st_mtime_ns for path in cache.rglob("[!.]*.pickle")}):
        assert run.poll() is None
        time.sleep(0.01)
    children = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(stop)
    assert "Traceback" not in run.communicate()[1]  # returns once every process that holds the pipe has ended
    assert run.returncode in (130, -signal.SIGKILL) and children

    resumed = run_python(*arguments, "--jobs", "1")
    assert all(path.stat().st_mtime_ns == time_ns for path, time_ns in saved.items())
    assert "Fig. 1" in resumed.stdout
    run_python(*arguments, "--jobs", "1", "--out", "fresh", XDG_CACHE_HOME=str(tmp_path / "empty"))
    tables = [(tmp_path / name / "fig1_bias_variance.csv").read_text() for name in ("output/quick", "fresh")]
    assert tables[0] == tables[1]


def test_two_runs_share_a_cache(tmp_path):
    command = [sys.executable, "-m", "icl.reproduce.fig1_bias_variance", "--quick", "--jobs", "1", "--out"]
    runs = [subprocess.Popen([*command, name], cwd=tmp_path) for name in ("a", "b")]
    assert [run.wait() for run in runs] == [0, 0]
    assert (tmp_path / "a/fig1_bias_variance.csv").read_text() == (tmp_path / "b/fig1_bias_variance.csv").read_text()


def test_the_settings_come_first_when_the_output_is_not_a_terminal(tmp_path):
    command = [sys.executable, "-m", "icl.reproduce.fig1_bias_variance", "--seeds", "1000"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(3)]
        process.kill()
    assert "sample_count: 51" in lines[1] and "Estimated time" in lines[2]
