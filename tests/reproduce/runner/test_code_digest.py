import importlib
import sys
from functools import partial

import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from icl.baselines.hog_svm import build_hog_svm
from icl.reproduce.experiments.protocols import CIFAR
from icl.reproduce.runner import code_digest
from icl.reproduce.runner.worker import run_recorded_task


def compute_fresh_digest(*objects):
    code_digest._compute_closure_digest.cache_clear()
    return code_digest.compute_code_digest(*objects)


def test_an_edit_to_an_indirectly_imported_constant_changes_the_digest_and_a_docstring_does_not(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "project").mkdir()
    (tmp_path / "project/__init__.py").touch()
    (tmp_path / "project/factories.py").write_text("def build():\n    from . import layers")
    (tmp_path / "project/layers.py").write_text("from project.constants import RATE")
    pipeline = make_pipeline(FunctionTransformer(partial(importlib.import_module("project.factories").build)))
    digests = []
    for source in ('"Old."\nRATE = 1', '"New."\nRATE = 1  # comment', '"Old."\nRATE = 2'):
        (tmp_path / "project/constants.py").write_text(source)
        importlib.invalidate_caches()
        code_digest._parse_without_docstrings.cache_clear()
        digests.append(compute_fresh_digest(pipeline))
    assert digests[0] == digests[1] != digests[2] and "project.layers" not in sys.modules


@pytest.mark.parametrize(
    ("name", "determines_result"),
    [(name, True) for name in ("augmentation", "fast_cpu", "keras_learner", "batches", "monitor", "seeding", "task")]
    + [("error_report", False), ("cli", False)],
)
def test_the_code_behind_a_training_is_covered(monkeypatch, name, determines_result):
    objects, parse = (run_recorded_task, CIFAR.build_estimator()), code_digest._parse_without_docstrings
    before = compute_fresh_digest(*objects)

    def parse_with_edit(path):
        tree = parse.__wrapped__(path)
        tree.body += tree.body[-1:] if path.stem == name else []
        return tree

    with monkeypatch.context() as patch:
        patch.setattr(code_digest, "_parse_without_docstrings", parse_with_edit)
        assert (compute_fresh_digest(*objects) != before) == determines_result
    assert compute_fresh_digest(*objects) == before


def test_a_library_counts_by_its_version():
    assert "opencv" in code_digest._get_installed_versions("cv2")
    assert compute_fresh_digest(build_hog_svm()) != compute_fresh_digest(build_hog_svm()[1:])
