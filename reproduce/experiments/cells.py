"""One run behind the ICL paper's tables: corrupt the labels, run the stages, score the test set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, cast

import numpy as np
import pandas as pd

from icl.methods import paper
from icl.methods.stages import Fold, Partition, Relabel, Stage, iterate_stages
from icl.noise import uniform_noise
from icl.reproduce.experiments.datasets import Splits
from icl.reproduce.experiments.protocols import CLASS_COUNT, Protocol
from icl.reproduce.runner.job import Job, JobOutput, tabulate_history
from icl.reproduce.runner.trainer import RecordedTrain
from icl.reproduce.runner.worker import RecordedResult
from icl.training.task import IndexedSubset, TrainingTask
from icl.utils.labels import NO_LABEL, compute_accuracy

ALL_DATA_MODELS = ("true_noise", "base_all")  # one training on every row, with no cross learning
EXPECTED_LAST_STAGE = 3  # under the stop rule, for the time estimate


@dataclass(frozen=True)
class Cell:
    protocol: Protocol
    data: Splits
    model: str  # base, dropout, true_noise or base_all
    noise: float
    seed: int
    monitored: bool = True
    cross_learn: bool = True
    min_last_stage: int = 0  # run past the stop rule, for a figure
    relabel: Relabel = paper.randomize_disagreements
    partition: Partition | None = None

    def create_job(self) -> Job:
        fold_count = 1 if self.model in ALL_DATA_MODELS else 2
        last_stage = max(min(self._get_max_stage(), EXPECTED_LAST_STAGE), self._get_min_last_stage())
        image_count = len(self.data.train[1]) / fold_count * self.protocol.epochs
        return Job(
            {"model": self.model, "noise": self.noise, "seed": self.seed},
            self.measure_errors,
            training_count=fold_count * (1 + last_stage),
            training_seconds=image_count / self.protocol.images_per_second,
            scope=bool(self._get_max_stage()) + self._get_min_last_stage(),
        )

    def run_stages(self, train: RecordedTrain) -> tuple[list[Stage], paper.Selection]:
        stages = self._iterate_stages(train)
        selection = paper.select_model(stages, self.seed, self._get_max_stage())
        extra_count = max(self._get_min_last_stage() + 1 - len(selection.stages), 0)
        return [*selection.stages, *islice(stages, extra_count)], selection

    def measure_errors(self, train: RecordedTrain) -> JobOutput:
        stages, selection = self.run_stages(train)
        rows, histories, networks = [], [], {}
        for stage in stages:
            fold_index = int(np.argmax(stage.monitor_accuracies)) if self.monitored else selection.fold_index
            rows.append(
                {"stage": stage.number, "returned": stage is selection.stage} | self._score_stage(stage, fold_index)
            )
            for index, result in enumerate(stage.results):
                histories.append(tabulate_history(cast(RecordedResult, result), stage=stage.number, network=index))
            if stage.number == 0 or stage is selection.stage:
                networks[f"stage {stage.number}"] = stage.results[fold_index].estimator
        return JobOutput({"stages": pd.DataFrame(rows), "epochs": pd.concat(histories)}, networks)

    def _score_stage(self, stage: Stage, fold_index: int) -> dict[str, Any]:
        """In %, for the network that the algorithm would return at `stage`, and for the pair."""
        y_true, y_test = self.data.train[1], self.data.test[1]
        fractions = {
            "wrong_labels": np.mean((stage.labels != y_true)[stage.labels != NO_LABEL]),
            "monitor_error": 1 - stage.monitor_accuracies[fold_index] if self.monitored else np.nan,
            "test_error": 1 - compute_accuracy(stage.results[fold_index].proba["test"], y_test),
        }
        if self.model not in ALL_DATA_MODELS:  # an error that the two networks share becomes a label
            predicted, agreed = paper.compare_predictions(stage)
            mean_proba = np.mean([result.proba["test"] for result in stage.results], axis=0)
            fractions["agreed"] = agreed.mean()
            fractions["agreed_and_wrong"] = np.mean(agreed & (predicted != y_true))
            fractions["averaged_test_error"] = 1 - compute_accuracy(mean_proba, y_test)
        return {name: 100 * fraction for name, fraction in fractions.items()}

    def _get_max_stage(self) -> int:
        if self.model in ALL_DATA_MODELS or not self.cross_learn:
            return 0
        return self.protocol.max_stage if self.monitored else paper.MAX_STAGE_WITHOUT_MONITORING

    def _get_min_last_stage(self) -> int:
        return self.min_last_stage if self._get_max_stage() else 0

    def _iterate_stages(self, train: RecordedTrain) -> Iterator[Stage]:
        X, y_true = self.data.train
        all_rows = np.arange(len(y_true))
        halves = self.partition or paper.partition_once(all_rows, 2, self.seed)
        return iterate_stages(
            [self.protocol.build_estimator(self.model, self.noise)],
            X,
            uniform_noise(y_true, self.noise, CLASS_COUNT, self.seed),
            np.arange(CLASS_COUNT),
            partition=(lambda number: [Fold(all_rows, all_rows[:1])]) if self.model in ALL_DATA_MODELS else halves,
            relabel=self.relabel,
            train=partial(self._train_and_test, train),
            seed=self.seed,
            monitor=self.data.monitor if self.monitored else None,
        )

    def _train_and_test(self, train: RecordedTrain, tasks: Sequence[TrainingTask]) -> list[RecordedResult]:
        """Predict the test set too. Stage 0 with and without monitoring is one training, read at two epochs."""
        inputs, monitor = {"test": IndexedSubset(self.data.test[0])}, tasks[0].monitor
        if tasks[0].stage == 0:
            inputs["monitor"], monitor = IndexedSubset(self.data.monitor[0]), self.data.monitor
        results = train(
            [replace(task, prediction_inputs=task.prediction_inputs | inputs, monitor=monitor) for task in tasks]
        )
        return [result.select_last_epoch() for result in results] if monitor and not self.monitored else results
