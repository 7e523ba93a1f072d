"""What a result was measured with."""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from joblib import cpu_count

import icl


@cache
def get_library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in (os.environ.get("KERAS_BACKEND") or "tensorflow", "keras", "numpy", "scikit-learn"):
        with suppress(PackageNotFoundError):  # a scikit-learn fit needs no backend
            versions[name] = version(name)
    return versions


def describe_environment() -> dict[str, Any]:
    """Versions, hardware and threads of this process."""
    environment = {
        "versions": get_library_versions(),
        "hardware": _describe_processor(),
        "threads": os.environ.get("OMP_NUM_THREADS", "all"),
    }
    if keras := sys.modules.get("keras"):
        environment |= {"backend": keras.backend.backend(), "devices": keras.distribution.list_devices()}
        if "gpu:0" in environment["devices"] and shutil.which("nvidia-smi"):
            environment["gpus"] = _get_gpu_names()
    return environment


@cache
def get_commit() -> str:
    """The checkout's commit, or the version of an installed copy."""
    root = Path(icl.__file__).parents[1]
    if not ((root / ".git").exists() and shutil.which("git")):
        return version("iterative-cross-learning")
    return _read_command_output("git", "-C", str(root), "describe", "--always", "--dirty")


@cache
def _get_gpu_names() -> list[str]:
    return _read_command_output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines()


@cache
def _describe_processor() -> str:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    extensions = " with AVX-512" if any("avx512f" in line for line in lines) else ""  # virtual machines share one name
    return f"{names[0] if names else platform.machine()}{extensions}, {cpu_count()} cores"


def _read_command_output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
