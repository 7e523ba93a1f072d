import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from icl.cli import main
from icl.noise import uniform_noise


@pytest.fixture(scope="session")
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # bound and never listening
        yield reserved.getsockname()[1]


@pytest.fixture(autouse=True)
def isolate_environment(tmp_path_factory, monkeypatch, closed_port):
    """No test reaches the network, the user's cache or the user's data sets."""
    for name in ("XDG_CACHE_HOME", "TFDS_DATA_DIR", "HF_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp(name)))
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{closed_port}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1,localhost")
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    monkeypatch.delenv("HF_HUB_ETAG_TIMEOUT", raising=False)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture
def run_python(tmp_path):
    """Run a new interpreter, outside the checkout."""

    def run(*arguments, **environment):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)

    return run


@pytest.fixture
def blobs():
    """Three separable classes: the features, labels of which a fifth are wrong, and the true labels."""
    X, y_true = make_blobs(600, n_features=4, centers=5 * np.eye(3, 4), random_state=0)
    return X, uniform_noise(y_true, 0.3, 3, seed=0), y_true


@pytest.fixture
def run_icl(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in an empty directory. Returns what it prints, or its error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["icl", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        output = capsys.readouterr()
        assert bool(exit_info.value.code) == fails, (exit_info.value.code, output)
        return f"{exit_info.value.code}{output.err}" if fails else output.out

    return run


@pytest.fixture
def animals():
    """A table sorted by label, as text. Every 15th row has the features of another species."""
    rng, given = np.random.default_rng(0), np.arange(300) // 100
    y_true = np.where(np.arange(300) % 15 == 0, (given + 1) % 3, given)
    words = np.array(["purrs and naps", "barks and runs", "hoots and flies"])
    return pd.DataFrame(
        {
            "tag": [f"{number:05}" for number in range(300)],
            "weight": (5 * y_true + rng.normal(10, 1, 300)).round(2).astype(str),
            "coat": rng.choice(["short", "long", ""], 300),
            "seen": (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=300), "D")).strftime(
                "%Y-%m-%d"
            ),
            "remark": [f"{words[code]}, visit {rng.integers(50)}" for code in y_true],
            "species": np.array(["cat", "dog", "owl"])[given],
        }
    )


@pytest.fixture
def read_labels(tmp_path):
    return lambda name="labels.csv": pd.read_csv(tmp_path / "run" / name, dtype=str, keep_default_na=False)


@pytest.fixture(autouse=True)
def protect_committed_results(root):
    """Fails any test that changes them. A test of the guard against that uses a copy."""

    def get_modification_times():
        return {path: path.stat().st_mtime_ns for path in root.glob("*/results/*")}

    before = get_modification_times()
    yield
    assert get_modification_times() == before
