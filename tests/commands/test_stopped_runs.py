import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest


def find_workers(process):
    return [child for child in psutil.Process(process.pid).children() if "popen_loky" in " ".join(child.cmdline())]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_clean_keeps_the_earlier_output_and_leaves_no_worker(run_icl, animals, tmp_path, stop):
    animals.to_csv("small.csv", index=False)
    run_icl("clean", "small.csv", "--label", "species", "--out", "run")
    before = {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}
    X = np.random.default_rng(0).normal(size=(8_000, 30)).round(2)  # large enough for worker processes
    pd.DataFrame(X).add_prefix("x").assign(label=X[:, :8].argmax(axis=1)).to_csv("large.csv", index=False)

    command = [sys.executable, "-m", "icl", "clean", "large.csv", "--out", "run"]
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on "ignore"
    run = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, inherited)
    while len(find_workers(run)) < 2:
        assert run.poll() is None
        time.sleep(0.02)
    time.sleep(0.3)  # for the second worker to receive its task
    run.send_signal(stop)
    stderr = run.communicate()[1]  # returns once every process that holds the pipe has ended
    assert stderr.strip() == ("Stopped. Any earlier output is unchanged." if stop != signal.SIGKILL else "")
    assert run.returncode == (130 if stop != signal.SIGKILL else -stop)
    assert {path: path.read_bytes() for path in (tmp_path / "run").iterdir()} == before
