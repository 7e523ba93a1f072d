import pytest

from icl.reproduce.runner.provenance import get_library_versions


@pytest.mark.parametrize(("backend", "recorded"), [("", {"tensorflow"}), ("not-installed", set())])
def test_versions_do_not_need_the_named_backend(monkeypatch, backend, recorded):
    monkeypatch.setenv("KERAS_BACKEND", backend)
    assert set(get_library_versions.__wrapped__()) == {"python", "keras", "numpy", "scikit-learn"} | recorded
