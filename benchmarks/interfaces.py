"""Wall time and peak memory of every interface, each from an empty cache. Run it with nothing else running.

Rows that are already in the output directory stay, unless they are measured again.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import command_inputs
import common
import pandas as pd
import psutil
from sklearn.metrics import f1_score

from icl.reproduce.runner.markdown import format_table
from icl.reproduce.runner.results import ResultDirectory

ICL = Path(sys.executable).with_name("icl")
SCRIPTS = (
    "table1 table2 table3 table4 fig4_confusion ablation "
    "fig1_bias_variance fig2_scatters fig5_scatter fig6_chars74k icl_on_scatter"
)
Case = Callable[[Path], Iterator[dict[str, Any]]]


def time_process(name: str, *command: Any, directory: Path) -> dict[str, Any]:
    """Memory is the largest sum over the process and its workers, with shared pages counted once."""
    with (directory / "stdout").open("w") as stdout:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), cwd=directory, stdout=stdout)
        while True:
            try:
                if process.wait(timeout=min(0.1 + (time.perf_counter() - started) / 30, 1)):
                    raise RuntimeError(f"{name} failed")
                break
            except psutil.TimeoutExpired:
                with suppress(psutil.Error):
                    processes = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_full_info().pss for member in processes))
    return {"case": name, "seconds": round(time.perf_counter() - started, 2), "MB": round(peak / 1e6), "note": ""}


def time_command(name: str, *arguments: Any, directory: Path) -> Iterator[dict[str, Any]]:
    yield time_process(name, *arguments, directory=directory)


def time_library_call(name: str, *arguments: Any, directory: Path) -> Iterator[dict[str, Any]]:
    """The seconds are those of the call alone, which library_calls.py prints."""
    row = time_process(
        name, sys.executable, Path(__file__).with_name("library_calls.py").resolve(), *arguments, directory=directory
    )
    yield row | {"seconds": round(float((directory / "stdout").read_text().split()[-1]), 2)}


def time_clean(name: str, write: Callable[[Path], pd.Series], directory: Path) -> Iterator[dict[str, Any]]:
    y_true = write(directory / "input")
    row = time_process(f"icl clean: {name}", ICL, "clean", "input", "--out", "run", directory=directory)
    labels = pd.read_csv(directory / "run/labels.csv", index_col=0)
    yield row | {"note": f"detection F1 {f1_score(labels.given != y_true[labels.index], labels.flagged):.3f}"}
    cached = {"note": "embeddings cached"} if "CIFAR" in name else {}
    yield time_process(f"icl predict: {name}", ICL, "predict", "run", "input", directory=directory) | cached


def iterate_cases(data: Path) -> Iterator[tuple[str, Case]]:
    for name in ("--help", "demo"):
        yield f"icl {name}", partial(time_command, f"icl {name}", ICL, name)
    inputs = {f"table of {rows:,} rows": partial(command_inputs.write_table, rows=rows) for rows in (10_000, 100_000)}
    inputs |= {f"{count:,} grey images": partial(command_inputs.write_digits, count=count) for count in (3_000, 30_000)}
    inputs["10,000 CIFAR-10N photos"] = partial(command_inputs.write_cifar10n, count=10_000, data=data)
    for name, write in inputs.items():
        yield f"icl clean: {name}", partial(time_clean, name, write)
    calls = [(call, rows) for rows in (100_000, 1_000_000) for call in ("score_labels", "cleanlab_scores")]
    calls += [(call, rows) for rows in (5_000, 50_000) for call in ("icl_forest", "cleanlab_forest")]
    calls += [(call, rows) for rows in (20_000, 200_000) for call in ("icl_logistic", "cleanlab_logistic", "icl_keras")]
    for call, rows in calls:
        yield (name := f"{call}: {rows:,} rows"), partial(time_library_call, name, call, rows)
    for script in SCRIPTS.split():
        yield (
            (name := f"{script}.py --quick"),
            partial(time_command, name, sys.executable, "-m", f"icl.reproduce.{script}", "--quick"),
        )


def measure(options: argparse.Namespace) -> pd.DataFrame:
    rows = []
    for name, case in iterate_cases(options.data.resolve()):
        if re.search(options.only, name):
            with tempfile.TemporaryDirectory() as directory:
                common.use_cache(options.cache or directory)
                rows += case(directory=Path(directory))
    return pd.DataFrame(rows)


def format_report(results: ResultDirectory) -> str:
    return format_table(results.read_table("interfaces").astype({"MB": "Int64"}))


if __name__ == "__main__":
    parser = common.create_parser(__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the directory with cifar10n.csv")
    parser.add_argument("--only", default="", metavar="REGEX", help="measure the cases whose names match")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep what the runs cache here, and reuse it")
    common.run_benchmark("interfaces", parser, measure, format_report, merge_key="case")
