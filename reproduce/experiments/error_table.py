"""Tables 1 to 4: the runs behind the error of each method at each noise level."""

import argparse
from dataclasses import dataclass
from functools import partial
from itertools import product

from icl.reproduce.experiments import error_report
from icl.reproduce.experiments.cells import ALL_DATA_MODELS, Cell
from icl.reproduce.experiments.datasets import load_splits
from icl.reproduce.experiments.error_report import METHOD_TITLES
from icl.reproduce.experiments.protocols import Protocol
from icl.reproduce.experiments.reported import NOISE_LEVELS
from icl.reproduce.runner.experiment import Experiment, measure_experiment
from icl.reproduce.runner.results import ResultDirectory
from icl.reproduce.runner.script import Options, create_parser, get_seeds, run_script
from icl.reproduce.runner.store import Tables
from icl.utils.errors import InputError


@dataclass(frozen=True)
class ErrorTable:
    number: int
    title: str
    protocol: Protocol
    quick_protocol: Protocol
    monitored: bool
    default_seed_count: int
    figure_number: int
    figure_last_stage: int  # the paper's figure runs past the stop rule; ours does for seed 0

    @property
    def name(self) -> str:
        return f"table{self.number}"

    def main(self) -> None:
        description = f"Table {self.number} and Fig. {self.figure_number} of the ICL paper: {self.title}."
        parser = create_parser(description, self.default_seed_count)
        parser.add_argument(
            "--noise", type=_parse_noise, nargs="+", default=(*NOISE_LEVELS, 0.0), help="0 has only the row base_all"
        )
        parser.add_argument("--rows", nargs="+", choices=list(METHOD_TITLES), default=list(METHOD_TITLES))
        parser.add_argument("--stop", action="store_true", help="omit the stages that only the figure needs")
        run_script(parser.parse_args(), self.measure, self.format_report)

    def measure(self, options: Options, directory: ResultDirectory) -> None:
        protocol = self.quick_protocol if options.quick else self.protocol
        models = dict.fromkeys(row.removesuffix("_icl") for row in options.rows)
        runs = [
            (model, noise, seed)
            for seed, noise, model in product(get_seeds(options), dict.fromkeys(options.noise), models)
            if (noise or model == "base_all") and (seed == 0 or model not in ALL_DATA_MODELS)
        ]
        if not runs:
            raise InputError("--noise 0 has only the row base_all.")
        data = load_splits(protocol.data)
        jobs = []
        for model, noise, seed in runs:
            min_last_stage = 0 if seed or options.stop or options.quick else self.figure_last_stage
            cross_learn = f"{model}_icl" in options.rows
            cell = Cell(protocol, data, model, noise, seed, self.monitored, cross_learn, min_last_stage)
            jobs.append(cell.create_job())
        settings = protocol.get_settings() | {"test_images": len(data.test[1]), "checksums": data.compute_checksums()}
        write_summary = partial(self._write_summary, protocol.note, len(data.test[1]))
        experiment = Experiment(self.name, protocol.note, settings, [protocol.build_estimator()], jobs, write_summary)
        measure_experiment(experiment, options, directory)

    def format_report(self, directory: ResultDirectory) -> str:
        table = error_report.format_cells(directory, self.name)
        return f"Table {self.number}: test error in %, {self.title}.\n\n{table}"

    def _write_summary(self, note: str, test_image_count: int, tables: Tables, directory: ResultDirectory) -> None:
        directory.write_table(self.name, error_report.summarize_stages(tables["stages"], self.name, test_image_count))
        path, title = directory.path / f"fig{self.figure_number}.png", f"Fig. {self.figure_number}: {self.title}"
        error_report.plot_stages(tables["stages"], self.name, path, title, note)


def _parse_noise(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be a fraction from 0 to 1. Received: {text}")
    return round(float(text), 6)  # as the CSV holds it
