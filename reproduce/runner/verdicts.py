"""A verdict on a claim, from the uncertainty of the margin by which it holds."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

CONFIDENCE = 0.95
NO_VERDICTS = "A quick run is too small for verdicts."


class Verdict(StrEnum):
    HOLDS = "Holds"
    DOES_NOT_HOLD = "Does not hold"
    INCONCLUSIVE = "Inconclusive"


def assess_every_margin(margins: Any, standard_errors: Any) -> Verdict:
    """For a claim that every margin is positive. One margin refutes it, so that test is Bonferroni-corrected."""
    z_scores = np.atleast_1d(np.asarray(margins) / np.maximum(np.asarray(standard_errors), 1e-9))
    if (z_scores > stats.norm.isf((1 - CONFIDENCE) / 2)).all():
        return Verdict.HOLDS
    if (z_scores < -stats.norm.isf((1 - CONFIDENCE) / 2 / len(z_scores))).any():
        return Verdict.DOES_NOT_HOLD
    return Verdict.INCONCLUSIVE


def assess_mean_margin(margins: pd.Series) -> Verdict:
    """For a claim that the mean margin is positive, by Student's t interval."""
    if len(margins) < 2 or abs(margins.mean()) <= stats.t.isf((1 - CONFIDENCE) / 2, len(margins) - 1) * margins.sem():
        return Verdict.INCONCLUSIVE
    return Verdict.HOLDS if margins.mean() > 0 else Verdict.DOES_NOT_HOLD


def compute_binomial_deviation(percent: Any, sample_size: Any) -> Any:
    """The standard deviation, in points, of an error or accuracy of `percent` on `sample_size` test items."""
    return np.sqrt(percent * (100 - percent) / sample_size)


def estimate_run_deviation(percent: Any, seed_deviation: Any, sample_size: Any) -> Any:
    """The spread of single runs. Few seeds may understate it, so the binomial deviation is its floor."""
    return np.fmax(seed_deviation, compute_binomial_deviation(percent, sample_size))


def format_verdict(verdict: Verdict, claim: str, evidence: str) -> str:
    return f"- **{verdict}:** {claim} {evidence}"


def join_verdicts(lines: Iterable[str], is_quick: bool) -> str:
    return NO_VERDICTS if is_quick else "\n".join(lines)
