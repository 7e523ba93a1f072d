"""Rewrite the docs' tables from the committed results.

A table stands between `<!-- directory/module [function [argument]] -->` and `<!-- end -->`.
"""

import re
import sys
from importlib import import_module
from pathlib import Path

from icl.reproduce.runner.results import COMMITTED, ResultDirectory

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"<!-- ((reproduce|benchmarks)/([\w.]+)(?: (\w+)(?: (\w+))?)?) -->\n.*?<!-- end -->", re.DOTALL)


def _render_block(match: re.Match[str]) -> str:
    marker, directory, module_name, function_name, argument = match.groups()
    if directory == "reproduce":
        module, results = import_module(f"icl.reproduce.{module_name}"), COMMITTED
    else:
        module, results = import_module(module_name), ResultDirectory(ROOT / "benchmarks" / "results")
    function = getattr(getattr(module, "TABLE", module), function_name or "format_report")
    return f"<!-- {marker} -->\n{function(results, *filter(None, [argument]))}\n<!-- end -->"


def render_page(page: Path) -> str:
    return _BLOCK.sub(_render_block, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    sys.path.append(str(ROOT / "benchmarks"))  # the benchmarks are scripts, and not a package
    for page in PAGES:
        page.write_text(render_page(page), encoding="utf-8")
