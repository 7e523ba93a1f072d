"""A digest of the code that an object depends on, so that an edit invalidates the results that it may change."""

import ast
import inspect
import io
import pickle
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import joblib

_INSTALLATION_DIRECTORIES = {"site-packages", "dist-packages"}


def compute_code_digest(*objects: Any) -> str:
    """Covers the modules of the functions and classes in `objects`, and all that those import, at any depth.

    icl and the user's own modules count by their syntax trees without docstrings, and installed libraries by version.
    """
    collector = _ModuleCollector()
    collector.dump(objects)
    return _compute_closure_digest(frozenset(collector.module_names))


class _ModuleCollector(pickle.Pickler):
    """Pickling visits every function and class, however deep in a pipeline or a `partial` it is."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.module_names: set[str] = set()

    def persistent_id(self, obj: Any) -> str | None:
        if not (inspect.isfunction(obj) or inspect.isclass(obj)):
            return None
        self.module_names.add(obj.__module__)
        return obj.__qualname__


@cache
def _compute_closure_digest(module_names: frozenset[str]) -> str:
    pending, visited, fingerprints = list(module_names), set(), set()
    while pending:
        if (name := pending.pop()) in visited:
            continue
        visited.add(name)
        package = name.partition(".")[0]
        if package in sys.stdlib_module_names:
            continue
        if package != "icl" and (versions := _get_installed_versions(package)):
            fingerprints.add(versions)
        elif path := _find_source(name):
            tree = _parse_without_docstrings(path)
            fingerprints.add(ast.dump(tree))
            parent = name.rpartition(".")[0]
            pending += _iterate_imports(tree, name if path.stem == "__init__" else parent)
            pending += [parent] if parent else []
    return joblib.hash(sorted(fingerprints))


@cache
def _get_installed_versions(package: str) -> str:
    source = _find_source(package)
    if source and _INSTALLATION_DIRECTORIES.isdisjoint(source.parts):  # the user's own, or installed as editable
        return ""
    return " ".join(f"{name}=={version(name)}" for name in sorted(set(_get_distributions().get(package, ()))))


_get_distributions = cache(packages_distributions)


def _find_source(name: str) -> Path | None:
    """Without importing `name`, which may load TensorFlow. None if it is not a Python module."""
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None)
    else:
        parent = name.rpartition(".")[0]
        parent_source = _find_source(parent) if parent else None
        if parent and not (parent_source and parent_source.stem == "__init__"):
            return None
        search_path = [str(parent_source.parent)] if parent_source else None
        specs = (finder.find_spec(name, search_path) for finder in sys.meta_path)
        origin = next((spec.origin for spec in specs if spec and spec.origin), None)
    return Path(origin) if origin and origin.endswith(".py") else None


@cache
def _parse_without_docstrings(path: Path) -> ast.Module:
    """Cached, so that a file edited during a run does not relabel the code that is already loaded."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return tree


def _iterate_imports(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)  # each may be a submodule
