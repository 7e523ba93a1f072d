"""A verdict on each claim of the ICL paper.

It trains nothing. It reads those of Tables 1 to 4 that are in the output directory.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from icl.reproduce.experiments import reported
from icl.reproduce.experiments.error_report import ICL_MODELS, METHOD_TITLES, RUN_KEY, read_cells
from icl.reproduce.runner.markdown import format_percent, join_paragraphs
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import create_parser, run_script
from icl.reproduce.runner.verdicts import (
    assess_every_margin,
    assess_mean_margin,
    compute_binomial_deviation,
    format_verdict,
    join_verdicts,
)
from icl.reproduce.table5 import tabulate_improvements

TABLES_BY_DATA_SET = {"MNIST": ("table1", "table2"), "CIFAR-10": ("table3", "table4")}  # monitored, unmonitored
ICL_PAIRS = [(f"{model}_icl", model) for model in ICL_MODELS]
EVERY_CELL_CLAIMS = {
    "ICL helps in every cell.": ICL_PAIRS,
    "the dropout model beats the base CNN in every cell.": [("dropout", "base")],
    "Dropout + ICL is the best of the four methods that the authors ran, in each column.": [
        ("dropout_icl", other) for other in ("base", "dropout", "base_icl")
    ],
}
MEAN_CLAIMS = {
    "ICL helps on average.": ICL_PAIRS,
    "the base CNN with ICL beats the base CNN on all the data (our question).": [("base_icl", "base_all")],
}


def assess_methods(cells: pd.DataFrame) -> Iterator[str]:
    for claim, pairs in (EVERY_CELL_CLAIMS | MEAN_CLAIMS).items():
        if len(gains := _compute_gains(cells, pairs)):
            if claim in MEAN_CLAIMS:
                verdict = assess_mean_margin(gains.gain)
            else:
                verdict = assess_every_margin(gains.gain, gains.standard_error)
            yield format_verdict(verdict, claim, _describe_gains(gains.gain))


def assess_noise_trend(cells: pd.DataFrame) -> Iterator[str]:
    by_noise = tabulate_improvements(cells).pivot_table("measured", ["table", "method"], "noise")
    if len(by_noise := by_noise.reindex(columns=reported.NOISE_LEVELS).dropna()):
        means = ", ".join(f"{mean:.0f}% at {format_percent(noise)}" for noise, mean in by_noise.mean().items())
        yield format_verdict(
            assess_mean_margin(by_noise.iloc[:, -1] - by_noise.iloc[:, 0]),
            "ICL's relative improvement grows with the noise.",
            f"The mean of {len(by_noise)} rows of Table 5 is {means} noise.",
        )


def assess_monitoring(cells: pd.DataFrame, monitored: str, unmonitored: str) -> Iterator[str]:
    by_table = cells.measured.unstack("table").reindex(columns=[monitored, unmonitored])
    by_table = by_table.query("method.str.endswith('_icl')")
    if len(gains := (by_table[unmonitored] - by_table[monitored]).dropna()):
        yield format_verdict(assess_mean_margin(gains), "a monitoring set helps ICL.", _describe_gains(gains))


def assess_first_stage(stages: pd.DataFrame) -> Iterator[str]:
    gains = -stages.pivot_table("test_error", RUN_KEY, "stage").diff(axis=1)
    if 2 in gains and len(margins := (gains[1] - gains.loc[:, 2:].max(axis=1)).dropna()):
        evidence = (
            f"It does in {(margins > 0).sum()} of {len(margins)} runs. It gains {gains[1][margins.index].mean():.2f} "
            f"points on average, {margins.mean():+.2f} more than the best later stage."
        )
        yield format_verdict(assess_mean_margin(margins), "the first stage gains most.", evidence)


def assess_best_stages(stages: pd.DataFrame, table_name: str, test_image_count: int) -> Iterator[str]:
    curves = stages[stages.seed == 0].pivot_table("test_error", ["model", "noise"], "stage")
    margins, deviations, descriptions = [], [], []
    for model, reported_stages in reported.BEST_STAGES[table_name].items():
        for noise, reported_stage in zip(reported.NOISE_LEVELS, reported_stages, strict=True):
            if (model, noise) in curves.index and reported_stage in (curve := curves.loc[model, noise].dropna()):
                margins += list(curve.drop(reported_stage) - curve[reported_stage])
                deviations += list(2**0.5 * compute_binomial_deviation(curve.drop(reported_stage), test_image_count))
                descriptions.append(f"{model} at {format_percent(noise)}, {curve.idxmin()} ({reported_stage})")
    if descriptions:
        evidence = f"For seed 0, with the paper's in brackets: {'; '.join(descriptions)}."
        claim = "each curve is lowest at the stage that the paper names."
        yield format_verdict(assess_every_margin(margins, deviations), claim, evidence)


def _compute_gains(cells: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """The points by which the first method of each pair is better than the second, in each table and column."""
    errors, standard_errors = (
        cells[column].unstack("method").reindex(columns=list(METHOD_TITLES))
        for column in ("measured", "standard_error")
    )
    gains = (
        pd.DataFrame(
            {
                "gain": (errors[second] - errors[first]).round(6),
                "standard_error": np.hypot(standard_errors[first], standard_errors[second]),
            }
        )
        for first, second in pairs
    )
    return pd.concat(gains).dropna()


def _describe_gains(gains: pd.Series) -> str:
    return (
        f"It wins {(gains > 0).sum()} of {len(gains)} comparisons, by {gains.mean():+.2f} points on average "
        f"({gains.min():+.2f} to {gains.max():+.2f})."
    )


def _iterate_verdicts(directory: ResultDirectory, cells: pd.DataFrame, tables: tuple[str, str]) -> Iterator[str]:
    yield from assess_methods(cells)
    yield from assess_noise_trend(cells)
    yield from assess_monitoring(cells, *tables)
    if directory.has_table(f"{tables[0]}_stages"):
        stages = directory.read_table(f"{tables[0]}_stages")
        yield from assess_first_stage(stages)
        yield from assess_best_stages(stages, tables[0], directory.read_record(tables[0])["settings"]["test_images"])


def format_report(directory: ResultDirectory) -> str:
    all_cells, paragraphs = read_cells(directory), []
    for data_set, tables in TABLES_BY_DATA_SET.items():
        if measured_tables := list(filter(directory.has_table, tables)):
            is_quick = any(map(directory.is_quick, measured_tables))
            cells = all_cells[all_cells.index.isin(tables, level="table")]
            verdicts = join_verdicts(_iterate_verdicts(directory, cells, tables), is_quick)
            paragraphs += [f"On {data_set}:", verdicts or "No claim has all the cells that it needs."]
    return join_paragraphs(*paragraphs)


if __name__ == "__main__":
    run_script(create_parser(__doc__).parse_args(), lambda options, directory: None, format_report)
