from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from icl.reproduce.runner.cache import TrainingCache, compute_task_key
from icl.reproduce.runner.trainer import CachingTrainer
from icl.training.executor import JoblibExecutor
from icl.training.task import IndexedSubset, TrainingTask, run_task


@pytest.fixture
def task(blobs):
    X, y, _ = blobs
    tree, inputs = DecisionTreeClassifier(max_features=1), {"all": IndexedSubset(X)}
    return TrainingTask(tree, IndexedSubset(X, np.arange(300)), y[:300], np.arange(3), 0, inputs, (X[:5], y[:5]))


def train(tasks, cache):
    cached = []
    results = CachingTrainer(JoblibExecutor(), lambda *event: cached.append(event[2]), cache=cache).train(tasks)
    return [result.proba["all"].tolist() for result in results], cached


def test_only_missing_tasks_run_and_results_keep_their_order(task):
    cache, other = TrainingCache(), replace(task, seed=1)
    train([other], cache)
    results, cached = train([task, other], cache)
    assert cached == [True, False] and results[0] != results[1]
    assert results == [run_task(item).proba["all"].tolist() for item in (task, other)]


def test_every_field_changes_the_key(task):
    X, (X_monitor, y_monitor) = task.features.X, task.monitor
    changes = {
        "estimator": [DecisionTreeClassifier(max_features=2)],
        "features": [IndexedSubset(X + 1, task.features.indices), IndexedSubset(X, task.features.indices + 1)],
        "labels": [task.labels[::-1]],
        "classes": [np.arange(4)],
        "seed": [1],
        "prediction_inputs": [{"all": IndexedSubset(X[1:])}, {"all": IndexedSubset(X, [0])}, {"new": IndexedSubset(X)}],
        "monitor": [None, (X_monitor + 1, y_monitor), (X_monitor, y_monitor + 1)],
        "stage": [1],
        "sample_weight": [np.ones(300)],
    }
    assert set(changes) == {field.name for field in fields(task)}
    tasks = [task, *(replace(task, **{name: value}) for name, values in changes.items() for value in values)]
    assert len(set(map(compute_task_key, tasks))) == len(tasks)
    assert compute_task_key(replace(task, features=IndexedSubset(X.copy(), np.arange(300)))) == compute_task_key(task)


@pytest.mark.parametrize("kept_fraction", [0, 0.5, 0.99])
def test_a_truncated_entry_is_trained_again(task, kept_fraction):
    cache = TrainingCache()
    expected, _ = train([task], cache)
    [entry] = cache.directory.iterdir()
    entry.write_bytes(entry.read_bytes()[: int(kept_fraction * entry.stat().st_size)])
    assert train([task], cache) == (expected, [False])
    assert train([task], cache) == (expected, [True])


def test_a_cache_that_cannot_be_written_loses_no_result(task, tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="Cannot save"):
        assert train([task], TrainingCache(tmp_path / "file" / "cache")) == train([task], TrainingCache())
