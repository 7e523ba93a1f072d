"""`score_labels` beside cleanlab on CIFAR-10N's human errors, from published out-of-sample probabilities."""

import argparse
from pathlib import Path

import common
import numpy as np
import pandas as pd

from icl import score_labels
from icl.reproduce.runner.markdown import format_table
from icl.reproduce.runner.results import ResultDirectory

FILE_NAMES = {"aggregate": "cifar10n_aggre_swin_probs.csv.gz", "worst": "cifar10n_worst_swin_probs.csv.gz"}


def measure(options: argparse.Namespace) -> pd.DataFrame:
    from cleanlab.filter import find_label_issues  # `make docs` runs without it

    crowd, rows = pd.read_csv(options.data / "cifar10n.csv").sort_values("id"), []
    for name, file_name in FILE_NAMES.items():
        y, proba = (
            crowd[name].to_numpy(),
            pd.read_csv(options.data / "cifar10-checks" / file_name, index_col=0).to_numpy(),
        )
        scores, p_other = score_labels(y, proba), 1 - proba[np.arange(len(y)), y]
        detections = {
            "the prediction differs": (proba.argmax(axis=1) != y, p_other),
            "cleanlab": (find_label_issues(y, proba, n_jobs=1), p_other),
            "icl": (scores.flagged.to_numpy(), scores.p_wrong.to_numpy()),
        }
        for method, detection in detections.items():
            rows.append(
                {"labels": name, "method": method} | common.score_detection(y != crowd.clean.to_numpy(), *detection)
            )
    return pd.DataFrame(rows).drop(columns="flagged").round(3)


def format_report(results: ResultDirectory) -> str:
    return format_table(results.read_table("human_errors"))


if __name__ == "__main__":
    parser = common.create_parser(__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the directory with the data sets")
    common.run_benchmark("human_errors", parser, measure, format_report)
