"""What the benchmarks share: options, and where results go."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

from icl.reproduce.runner.provenance import describe_environment, get_commit
from icl.reproduce.runner.results import ResultDirectory

COMMITTED = ResultDirectory(Path(__file__).parent / "results")


def create_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, default=Path("output/benchmarks"), metavar="DIR")
    parser.add_argument("--show", action="store_true", help="print the committed results")
    return parser


def run_benchmark(
    name: str,
    parser: argparse.ArgumentParser,
    measure: Callable[[argparse.Namespace], pd.DataFrame],
    format_report: Callable[[ResultDirectory], str],
    merge_key: str | None = None,
) -> None:
    """With a `merge_key`, earlier rows stay unless that column's value is measured again."""
    options = parser.parse_args()
    results = COMMITTED if options.show else ResultDirectory(options.out)
    if not options.show:
        options.out.mkdir(parents=True, exist_ok=True)
        record = describe_environment() | {"commit": get_commit()}
        table = measure(options)
        if merge_key and results.has_table(name):
            earlier = results.read_table(name)
            table = pd.concat([earlier[~earlier[merge_key].isin(table[merge_key])], table])
        with results.stage_changes() as staging:
            staging.write_table(name, table)
            staging.write_record(name, record)
    print(format_report(results))


def score_detection(is_wrong: np.ndarray, flagged: np.ndarray, p_wrong: np.ndarray) -> dict[str, float]:
    """The calibration error is the mean gap between `p_wrong` and the fraction wrong, over ten bins."""
    bins = np.minimum(p_wrong * 10, 9).astype(int)
    scores = {
        "flagged": 100 * flagged.mean(),
        "calibration_error": np.abs(np.bincount(bins, p_wrong - is_wrong)).sum() / len(bins),
    }
    if is_wrong.any():
        scores |= {"f1": f1_score(is_wrong, flagged), "average_precision": average_precision_score(is_wrong, p_wrong)}
    return scores


def use_cache(directory: str | Path) -> None:
    """Time from an empty cache, here and in child processes, without downloading the backbone again."""
    model_cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "huggingface").expanduser()
    os.environ.setdefault("HF_HOME", str(model_cache))
    os.environ["XDG_CACHE_HOME"] = str(directory)
