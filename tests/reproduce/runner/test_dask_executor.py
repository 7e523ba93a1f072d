import os
import signal
import subprocess
import sys
import time

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.tree import DecisionTreeClassifier

from icl import ICLClassifier
from icl.reproduce.runner.dask_executor import DaskExecutor
from icl.training.executor import JoblibExecutor
from icl.training.task import IndexedSubset, TrainingTask, run_task
from icl.utils.errors import InputError
from icl.utils.files import get_cache_directory


@pytest.fixture(scope="module")
def address():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster.scheduler_address


def test_the_classifier_follows_joblibs_backend(address, blobs):
    clf = ICLClassifier(DecisionTreeClassifier(), n_jobs=2, random_state=0)
    local = clf.fit(*blobs[:2]).labels_
    with Client(address) as client, joblib.parallel_config("dask"):
        assert clf.fit(*blobs[:2]).labels_.equals(local)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 7


def test_a_killed_worker_costs_one_training_and_results_equal_local_ones(address, blobs, tmp_path):
    class CrashingTree(DecisionTreeClassifier):
        def fit(self, X, y):
            with (tmp_path / "started").open("a") as log:
                print(self.random_state, file=log)
            if self.random_state == 0 and not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().fit(X, y)

    X, y, _ = blobs
    executor = DaskExecutor(address)

    def run(executor, estimator):
        inputs = {"new": IndexedSubset(X + 1)}
        tasks = [TrainingTask(estimator, IndexedSubset(X), y, np.arange(3), seed, inputs) for seed in range(4)]
        return {index: result.proba["new"].tolist() for index, result in executor.run_tasks(run_task, tasks)}

    with executor.client:
        assert run(executor, CrashingTree(max_features=1)) == run(
            JoblibExecutor(), DecisionTreeClassifier(max_features=1)
        )
    started = (tmp_path / "started").read_text().split()
    assert started.count("0") == 2 and len(started) <= 6  # a result in transit is lost with the worker


def test_an_unreachable_scheduler_is_named(closed_port):
    with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at 127.0.0.1:{closed_port}"):
        DaskExecutor(f"127.0.0.1:{closed_port}", timeout=0.5)


def test_a_lost_scheduler_says_what_is_saved_and_how_to_continue(tmp_path):
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        script = ["-m", "icl.reproduce.fig1_bias_variance", "--seeds", "50", "--scheduler", cluster.scheduler_address]
        process = subprocess.Popen([sys.executable, *script], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        while not any(get_cache_directory().rglob("[!.]*.pickle")):
            assert process.poll() is None
            time.sleep(0.01)
    stderr = process.communicate(timeout=120)[1]
    assert process.returncode == 1 and "Traceback" not in stderr
    assert "Lost the connection" in stderr and "Finished trainings are saved" in stderr
