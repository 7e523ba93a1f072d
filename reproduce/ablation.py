"""What the ICL paper calls the key to its success, tested: MNIST at 70% noise, with a narrow network.

Where the two networks disagree, the paper's random label is compared with keeping the old label and with
dropping the row. Its single partition is compared with a new one for each stage.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from icl.methods import paper
from icl.methods.stages import Fold, Stage
from icl.reproduce.experiments.cells import Cell
from icl.reproduce.experiments.datasets import load_splits
from icl.reproduce.experiments.protocols import MNIST, QUICK_MNIST
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.markdown import format_mean, format_table, join_paragraphs
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, get_seeds, get_size, run_script
from icl.reproduce.runner.store import Tables
from icl.reproduce.runner.verdicts import assess_mean_margin, format_verdict, join_verdicts
from icl.utils.labels import NO_LABEL
from icl.utils.seeds import derive_seed

NAME = "ablation"
NARROW = replace(
    MNIST,
    note="A narrow network for 5 epochs on 50,000 MNIST images.",
    epochs=5,
    images_per_second=5_000,
    network_options={"filters": (8, 16), "hidden": 128, "learning_rate": 2e-3},
)
PROTOCOLS = {"quick": QUICK_MNIST, "default": NARROW, "full": MNIST}
CLAIMS = {
    "the random label is the key.": ["keep the old label", "drop the row"],
    "one partition is better than new ones.": ["new partitions"],
}


def keep_disagreements(stage: Stage, rng: np.random.Generator) -> np.ndarray:
    predicted, agreed = paper.compare_predictions(stage)
    return np.where(agreed, predicted, stage.labels)


def drop_disagreements(stage: Stage, rng: np.random.Generator) -> np.ndarray:
    predicted, agreed = paper.compare_predictions(stage)
    return np.where(agreed, predicted, NO_LABEL)


def repartition(row_count: int, seed: int, stage_number: int) -> Sequence[Fold]:
    """Stage 0 has the paper's partition, so that every variant starts from the same two networks."""
    stage_seed = derive_seed(seed, stage_number) if stage_number else seed
    return paper.partition_once(np.arange(row_count), 2, stage_seed)(stage_number)


def measure(options: Options, directory: ResultDirectory) -> None:
    protocol = PROTOCOLS[get_size(options)]
    data = load_splits(protocol.data)
    cells = [Cell(protocol, data, "base", 0.7, seed) for seed in get_seeds(options)]
    variants = {  # all seeds of the first variant run first, and the others share its stage 0
        "random label": cells,
        "keep the old label": [replace(cell, relabel=keep_disagreements) for cell in cells],
        "drop the row": [replace(cell, relabel=drop_disagreements) for cell in cells],
        "new partitions": [
            replace(cell, partition=partial(repartition, len(data.train[1]), cell.seed)) for cell in cells
        ],
    }
    jobs = [
        replace(cell.create_job(), key={"variant": name, "seed": cell.seed})
        for name, variant_cells in variants.items()
        for cell in variant_cells
    ]
    settings = protocol.get_settings() | {"checksums": data.compute_checksums()}
    experiment = Experiment(NAME, protocol.note, settings, [protocol.build_estimator()], jobs, write_summary)
    measure_experiment(experiment, options, directory)


def write_summary(tables: Tables, directory: ResultDirectory) -> None:
    directory.write_table(NAME, tables["stages"].query("returned or stage == 0"))


def format_report(directory: ResultDirectory) -> str:
    runs = directory.read_table(NAME)
    errors = runs[runs.returned].pivot_table("test_error", "seed", "variant")
    errors["no ICL (stage 0)"] = runs[runs.stage == 0].groupby("seed").test_error.first()
    table = pd.DataFrame(
        {"variant": errors.columns, "error": list(map(format_mean, errors.mean(), errors.std(), strict=True))}
    )
    return join_paragraphs(
        f"Ablation: test error in %, mean ± standard deviation. Seeds: {len(errors)}.",
        format_table(table),
        directory.read_record(NAME)["note"],
        join_verdicts(_iterate_verdicts(errors), directory.is_quick(NAME)),
    )


def _iterate_verdicts(errors: pd.DataFrame) -> Iterator[str]:
    for claim, alternatives in CLAIMS.items():
        if {*alternatives, "random label"} <= set(errors):
            best = errors[alternatives].mean().idxmin()
            gains = (errors[best] - errors["random label"]).dropna()
            evidence = f'It gains {gains.mean():+.2f} points on "{best}", and wins {(gains > 0).sum()} of {len(gains)}.'
            yield format_verdict(assess_mean_margin(gains), claim, evidence)


if __name__ == "__main__":
    run_script(create_parser(__doc__, default_seed_count=5).parse_args(), measure, format_report)
