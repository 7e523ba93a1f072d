"""The `icl` command. Heavy imports wait until a command runs, so that `--help` answers at once."""

import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from icl.readers.options import ReadOptions
from icl.utils.errors import InputError
from icl.utils.exits import INTERNAL_ERROR_MESSAGE, INTERNAL_ERROR_STATUS, exit_immediately, prepare_for_early_exit
from icl.utils.text import escape_control_characters

EXISTING_PATH = click.Path(exists=True, path_type=Path)
DIRECTORY = click.Path(file_okay=False, path_type=Path)
VERIFIED_OPTION = click.option(
    "--verified",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="verdicts.csv from the report. May be repeated, for several reviewers.",
)
ENCODING_OPTION = click.option("--encoding", default="utf-8", show_default=True, help="Of a CSV, such as windows-1252.")


def _add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--dates",
            type=click.Choice(["day-first", "month-first"]),
            help="How to read 01/02/2024, where the file does not show it.",
        ),
        click.option(
            "--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file does not show it."
        ),
        ENCODING_OPTION,
    ):
        command = option(command)
    return command


@click.group(
    epilog="Exit status: 0 done, 1 bad input or a failed write, 2 bad options, 70 internal error, 130 interrupted."
)
@click.version_option(package_name="iterative-cross-learning")
def cli() -> None:
    """Find the wrong labels in your data, and train a model that is robust to them."""


@cli.command("clean")
@click.argument("data", type=EXISTING_PATH)
@click.option("--label", metavar="COLUMN", help='The column of labels. Default: "label".')
@click.option("--out", type=DIRECTORY, required=True, help="The directory for the labels, the report and the model.")
@VERIFIED_OPTION
@click.option("--test-data", type=EXISTING_PATH, help="Data with right labels, on which to measure the model.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="A column not to learn from. May be repeated.")
@click.option("--from-scratch", is_flag=True, help="Train a small CNN on photos, and download no pretrained weights.")
@click.option(
    "--class-overlap",
    type=click.Choice(["auto", "yes", "no"]),
    default="auto",
    help="yes: rows with equal features can have different true classes. no: the features determine the class.",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", help="Default: 0.")
@_add_read_options
def invoke_clean(
    data: Path,
    label: str | None,
    out: Path,
    verified: tuple[Path, ...],
    test_data: Path | None,
    ignore: tuple[str, ...],
    from_scratch: bool,
    class_overlap: str,
    seed: int,
    **read_options: Any,
) -> None:
    """List the labels in DATA that look wrong, and train a model.

    DATA is a directory with one directory of images for each class, a CSV of image paths and labels, or a table in CSV,
    TSV, xlsx or Parquet. It is never changed.

    \b
    icl clean photos/ --out run/
    icl clean data.csv --label species --out run/
    icl clean photos/ --out run/ --verified verdicts.csv
    """
    from icl.commands.clean import CleanOptions, clean_dataset
    from icl.modalities.base import FitOptions

    overlap = {"auto": None, "yes": True, "no": False}[class_overlap]
    options = CleanOptions(
        label, ignore, verified, test_data, overlap, ReadOptions(**read_options), FitOptions(seed, from_scratch)
    )
    click.echo(escape_control_characters(clean_dataset(data, out, options).summary))


@cli.command("apply")
@click.argument("data", type=EXISTING_PATH)
@VERIFIED_OPTION
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The new file, or directory for images.")
@click.option(
    "--accept-threshold",
    type=click.FloatRange(0.5, 1),
    metavar="P",
    help="Also accept the suggestions of --run for unreviewed items whose p_wrong is at least P.",
)
@click.option("--run", type=click.Path(exists=True, file_okay=False, path_type=Path), help="The --out of `icl clean`.")
@click.option("--label", metavar="COLUMN", help="The column of labels, if the verdicts do not name it.")
@ENCODING_OPTION
def invoke_apply(
    data: Path,
    verified: tuple[Path, ...],
    out: Path,
    accept_threshold: float | None,
    run: Path | None,
    label: str | None,
    encoding: str,
) -> None:
    """Write a copy of DATA with the verdicts applied, and list the changes. DATA is never changed.

    \b
    icl apply data.csv --verified verdicts.csv --out corrected.csv
    icl apply photos/ --accept-threshold 0.95 --run run/ --out corrected/
    """
    if (accept_threshold is None) != (run is None):
        raise click.UsageError("Pass --accept-threshold and --run together, or neither.")
    if not verified and run is None:
        raise click.UsageError("Pass --verified, or --accept-threshold with --run.")
    from icl.commands.apply import ApplyOptions, apply_verdicts

    options = ApplyOptions(verified, accept_threshold, run, label, ReadOptions(encoding))
    click.echo(escape_control_characters(apply_verdicts(data, out, options)))


@cli.command("predict")
@click.argument("run", type=EXISTING_PATH)
@click.argument("new_data", type=EXISTING_PATH)
@click.option("--probabilities", is_flag=True, help="Add a column with the probability of each class.")
@_add_read_options
def invoke_predict(run: Path, new_data: Path, probabilities: bool, **read_options: Any) -> None:
    """Print a CSV of the classes that the model in RUN predicts for NEW_DATA.

    NEW_DATA is a table with the same columns; or an image, a directory of images or a CSV of image paths.
    """
    from icl.commands.predict import predict_labels

    click.echo(predict_labels(run, new_data, ReadOptions(**read_options), probabilities).encode(), nl=False)


@cli.command("demo")
@click.option("--out", type=DIRECTORY, default="icl-demo", show_default=True, help="For the images and the results.")
def invoke_demo(out: Path) -> None:
    """Corrupt some labels of an MNIST sample and find them again. Needs no network."""
    from icl.commands.demo import run_demo

    click.echo(run_demo(out))


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    prepare_for_early_exit()
    warnings.formatwarning = lambda message, *args, **kwargs: f"Warning: {message}\n"
    try:
        sys.exit(cli(standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (InputError, OSError) as error:
        sys.exit(escape_control_characters(f"Error: {error}"))
    except click.Abort:
        exit_immediately("Stopped. Any earlier output is unchanged.", 130)
    except Exception:
        click.echo(traceback.format_exc() + INTERNAL_ERROR_MESSAGE, err=True)
        sys.exit(INTERNAL_ERROR_STATUS)
