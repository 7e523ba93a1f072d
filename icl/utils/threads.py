"""Limits on the BLAS thread pools."""

from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

import scipy.linalg  # noqa: F401  (the controller sees only libraries that are loaded)
from threadpoolctl import ThreadpoolController


def limit_blas_threads() -> AbstractContextManager:
    return _get_controller().limit(limits=1, user_api="blas")


def limit_scipy_blas_threads() -> AbstractContextManager:
    """SciPy's wheel has its own BLAS, whose idle threads spin against NumPy's and halve the speed of L-BFGS."""
    controller = _get_controller()
    paths = [pool["filepath"] for pool in controller.info() if Path(pool["filepath"]).parent.name == "scipy.libs"]
    return controller.select(filepath=paths).limit(limits=1)


@cache
def _get_controller() -> ThreadpoolController:
    return ThreadpoolController()
