"""The options, the output directory and the exits that every script has."""

import argparse
import traceback
from collections.abc import Callable
from pathlib import Path

from icl.reproduce.runner.results import COMMITTED, ResultDirectory
from icl.utils.errors import InputError
from icl.utils.exits import INTERNAL_ERROR_MESSAGE, INTERNAL_ERROR_STATUS, exit_immediately, prepare_for_early_exit

type Options = argparse.Namespace


def create_integer_type(minimum: int) -> Callable[[str], int]:
    def integer(text: str) -> int:  # argparse shows this name in its message
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"the minimum is {minimum}. Received: {text}")
        return int(text)

    return integer


def create_parser(description: str | None, default_seed_count: int = 1) -> argparse.ArgumentParser:
    parser, positive = argparse.ArgumentParser(description=description), create_integer_type(1)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="a small run that needs no network")
    size.add_argument("--full", action="store_true", help="the paper's sizes, where the default is smaller")
    size.add_argument("--show", action="store_true", help="print the committed results, or those in --out")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: output, output/quick or output/full")
    parser.add_argument("--overwrite", action="store_true", help="measure again, and replace conflicting results")
    parser.add_argument("--seeds", type=positive, metavar="N", help=f"seeds 0 to N-1 (default: {default_seed_count})")
    parser.add_argument("--jobs", type=positive, default=2, metavar="N", help="trainings at once (default: 2)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")
    parser.add_argument("--save-models", action="store_true", help="keep the returned networks as .keras files")
    parser.set_defaults(default_seed_count=default_seed_count)
    return parser


def get_seeds(options: Options) -> range:
    return range(options.seeds or (1 if options.quick else options.default_seed_count))


def get_size(options: Options) -> str:
    return "quick" if options.quick else "full" if options.full else "default"


def run_script(
    options: Options,
    measure: Callable[[Options, ResultDirectory], None],
    format_report: Callable[[ResultDirectory], str],
) -> None:
    """Measure into the output directory, unless `--show` is given, and print the report."""
    prepare_for_early_exit()
    try:
        if options.show:
            print(format_report(ResultDirectory(options.out) if options.out else COMMITTED))
            return
        path = options.out or Path("output", "" if get_size(options) == "default" else get_size(options))
        if path.resolve() == COMMITTED.path:
            raise InputError(f"{path} holds the committed results. Choose another --out.")
        path.mkdir(parents=True, exist_ok=True)
        measure(options, ResultDirectory(path))
        print(f"{format_report(ResultDirectory(path))}\n\nFiles are in {path}")
    except (InputError, OSError) as error:
        exit_immediately(f"error: {error}", 1)
    except KeyboardInterrupt:
        exit_immediately("Stopped. Finished trainings are saved: run the same command to continue.", 130)
    except Exception:
        exit_immediately(traceback.format_exc() + INTERNAL_ERROR_MESSAGE, INTERNAL_ERROR_STATUS)
