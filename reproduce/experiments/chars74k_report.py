"""Figs. 3, 4 and 6 of the extreme-conditions study, and a verdict on each claim."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from icl.reproduce.experiments.chars74k import CHARACTERS, Characters, add_noise
from icl.reproduce.runner.markdown import format_table, join_paragraphs
from icl.reproduce.runner.plots import create_figure
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.verdicts import assess_every_margin, assess_mean_margin, format_verdict, join_verdicts

NAME = "fig6_chars74k"
PAPER, HELD_OUT, NOISE_TRAINED = "training images", "held-out fonts", "held-out fonts, trained with noise"
VARIANCES = (0, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100)
CURVE_VARIANCE = 0.01  # of the test images in Fig. 6A
MAX_SMALL_LEAD = 5  # points; our threshold for "barely better"
MAX_SMALL_VARIANCE = 0.1  # our threshold for "a small amount of noise"
RUN_DEVIATION = 1.0  # points; a bound on the sampling error of a difference on 5,000 or more test images


def format_report(directory: ResultDirectory) -> str:
    table = directory.read_table(NAME).pivot_table("accuracy", ["tested_on", "classifier"], "variance", sort=False)
    shown = table.round(1).rename(columns="{:g}".format).reset_index().rename(columns={"tested_on": "tested on"})
    return join_paragraphs(
        "Fig. 6B: accuracy in %, by the variance of the noise.",
        format_table(shown),
        directory.read_record(NAME)["note"],
        join_verdicts(_iterate_verdicts(table), directory.is_quick(NAME)),
    )


def _iterate_verdicts(table: pd.DataFrame) -> Iterator[str]:
    small = [variance for variance in table.columns if 0 < variance <= MAX_SMALL_VARIANCE]
    if PAPER in table.index:
        cnn, hog = table.loc[PAPER, "VGG-6"], table.loc[PAPER, "HOG + SVM"]
        yield format_verdict(
            assess_every_margin(cnn[0] / 2 - cnn[MAX_SMALL_VARIANCE], RUN_DEVIATION),
            "the CNN's accuracy falls rapidly under noise.",
            f"Our threshold is a halving by variance {MAX_SMALL_VARIANCE}. It keeps {_format_curve(cnn[1e-9:1])}.",
        )
        leads = (cnn - hog)[small]
        yield format_verdict(
            assess_every_margin(MAX_SMALL_LEAD - leads, RUN_DEVIATION),
            "under a little noise, the CNN is barely better than HOG + SVM.",
            f"Our threshold is {MAX_SMALL_LEAD} points. It leads by {_format_curve(leads)}.",
        )
    if HELD_OUT in table.index and NOISE_TRAINED in table.index:
        gains = (table.loc[NOISE_TRAINED, "VGG-6"] - table.loc[HELD_OUT, "VGG-6"]).iloc[1:]
        yield format_verdict(
            assess_mean_margin(gains),
            "a mechanism against noise helps the CNN, on average over the variances.",
            f"Training with noise gains {_format_curve(gains)}.",
        )


def _format_curve(curve: pd.Series) -> str:
    return ", ".join(f"{value:.1f} at {variance:g}" for variance, value in curve.items())


def plot_curves(curves: pd.DataFrame, epochs: pd.DataFrame, directory: ResultDirectory, note: str) -> None:
    path, title = directory.path / "fig6_chars74k.png", "Fig. 6: characters under Gaussian noise"
    with create_figure(path, title, note, (1, 2), (13.5, 5), sharey=True) as (left, right):
        for tested_on, style in ((PAPER, "-"), (HELD_OUT, "--"), (NOISE_TRAINED, ":")):
            by_epoch = epochs[epochs.tested_on == tested_on]
            left.plot(by_epoch.epoch, by_epoch.accuracy, style, color="C0", label=tested_on)
            for name, colour in (("VGG-6", "C0"), ("HOG + SVM", "C1")):
                curve = curves[(curves.tested_on == tested_on) & (curves.classifier == name)]
                right.plot(curve.variance, curve.accuracy, style, color=colour, label=f"{name}, {tested_on}")
        right.axhline(100 / len(CHARACTERS), color="gray", linewidth=0.8, label="chance")
        left.set(title=f"A: VGG-6 at variance {CURVE_VARIANCE}", xlabel="epoch", ylabel="accuracy (%)", ylim=(0, 100))
        right.set_xscale("symlog", linthresh=curves.variance[curves.variance > 0].min(), linscale=0.4)
        right.set(title="B: after the last epoch", xlabel="noise variance (pixels from 0 to 1)", xlim=(0, None))
        left.legend()
        right.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))


def plot_samples(data: Characters, directory: ResultDirectory, note: str) -> None:
    samples = data.images[np.random.default_rng(0).permutation(len(data.images))[:48]]
    with create_figure(
        directory.path / "fig3_characters.png", "Fig. 3: some characters", note, (4, 12), (9, 3.8)
    ) as axes:
        for axis, image in zip(axes, samples, strict=True):
            axis.imshow(image, cmap="gray", vmin=0, vmax=255)
            axis.set_axis_off()
    title = "Fig. 4: one character under noise of growing variance"
    with create_figure(directory.path / "fig4_noise.png", title, note, (1, len(VARIANCES)), (11, 2)) as axes:
        for axis, variance in zip(axes, VARIANCES, strict=True):
            axis.imshow(add_noise(samples[:1], variance, 0)[0], cmap="gray", vmin=0, vmax=255)
            axis.set_title(f"{variance:g}", fontsize=9)
            axis.set_axis_off()
