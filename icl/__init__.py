"""Learn from noisy labels, and find the wrong ones."""

import os
import pkgutil
from importlib import import_module
from typing import Any

# In a checkout, this directory would hide the installed icl.models, icl.baselines and icl.reproduce.
__path__ = pkgutil.extend_path(__path__, __name__)

# TensorFlow reads this on import, and leaves its fast CPU kernels off on some processors.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

_MODULE_BY_NAME = {"ICLClassifier": "classifier", "KerasLearner": "keras_learner", "score_labels": "scoring"}
__all__ = ["ICLClassifier", "KerasLearner", "score_labels"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command starts at once."""
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'icl' has no attribute {name!r}")
    return getattr(import_module(f"icl.{_MODULE_BY_NAME[name]}"), name)
