"""`icl clean`: read, fit, and write the labels, the report and the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from icl.classifier import ICLClassifier
from icl.commands import fitting
from icl.commands.model_file import SavedModel
from icl.commands.output_directory import OUTPUT_NAMES, check_output_directory, check_verdicts_are_kept, write_output
from icl.commands.summary import summarize_findings
from icl.estimation.label_issues import FLAG_THRESHOLD
from icl.modalities.base import Features, FitOptions
from icl.modalities.dataset import Dataset, read_dataset
from icl.readers.options import ReadOptions
from icl.review.findings import Findings
from icl.review.records import describe_items
from icl.review.report import render_report
from icl.review.verdicts import NOT_SURE, REMOVE, Review, read_review
from icl.utils.spreadsheet import format_csv


@dataclass(frozen=True)
class CleanOptions:
    label_column: str | None = None
    ignored_columns: Sequence[str] = ()
    verdict_paths: Sequence[Path] = ()
    test_data: Path | None = None
    class_overlap: bool | None = None  # None leaves it to the modality
    read: ReadOptions = field(default_factory=ReadOptions)
    fit: FitOptions = field(default_factory=FitOptions)


@dataclass(frozen=True)
class CleanResult:
    labels: pd.DataFrame
    summary: str


def clean_dataset(source: Path, output_directory: Path, options: CleanOptions) -> CleanResult:
    check_output_directory(output_directory, source)
    if not options.verdict_paths:
        check_verdicts_are_kept(output_directory)
    findings, model = _analyse_dataset(source, options)
    summary = summarize_findings(findings)
    flagged = describe_items(findings.dataset, findings.content, findings.flagged.index)
    for name in ("p_wrong", "suggested"):
        flagged.insert(flagged.columns.get_loc("given") + 1, name, findings.flagged[name])
    with write_output(output_directory, source) as staging:
        (staging / "labels.csv").write_bytes(format_csv(findings.labels).encode())
        (staging / "flagged.csv").write_bytes(format_csv(flagged).encode("utf-8-sig"))
        (staging / "report.html").write_bytes(render_report(source.resolve().name, findings, summary).encode())
        model.save(staging / "model")
    paths = ", ".join(str(output_directory / name) for name in OUTPUT_NAMES)
    return CleanResult(findings.labels, "\n".join([*summary, f"Wrote {paths}. Open the report to review the flags."]))


def _analyse_dataset(source: Path, options: CleanOptions) -> tuple[Findings, SavedModel]:
    dataset = read_dataset(source, options.label_column, options.ignored_columns, options.read)
    modality = dataset.modality
    content = modality.describe_content(dataset.items)
    review = read_review(options.verdict_paths, dataset, content, options.read.encoding)
    features = modality.fit_features(dataset.items, options.read, options.fit)
    data = fitting.build_training_set(dataset, features, review, source)
    test_set = (
        fitting.read_test_set(options.test_data, dataset, data.classes, options.read) if options.test_data else None
    )

    estimator, description = modality.build_estimator(len(dataset.given), dataset.given.nunique())
    class_overlap = modality.class_overlap if options.class_overlap is None else options.class_overlap
    clf = ICLClassifier(estimator, class_overlap=class_overlap, random_state=options.fit.seed)
    fitting.fit_classifier(clf, data, modality.threads_per_worker)

    labels = _build_label_table(dataset, features, review, data, clf.labels_)
    applied_fraction = (data.original != data.given).sum() / data.original.count()  # errors that are gone from the data
    low, high = (max(rate - applied_fraction, 0) for rate in clf.noise_rate_range_)
    evaluations = fitting.evaluate_classifier(clf, data, test_set)
    noise_rate_range = (low, high) if clf.has_signal_ else None
    findings = Findings(dataset, content, features, review, labels, noise_rate_range, evaluations, description)
    return findings, SavedModel(modality, list(data.classes), clf.ensemble_)


def _build_label_table(
    dataset: Dataset, features: Features, review: Review, data: fitting.TrainingSet, scores: pd.DataFrame
) -> pd.DataFrame:
    p_wrong = (data.verified != data.given).astype(float).fillna(scores.p_wrong)
    notes = dict.fromkeys(review.get_labels().index, "verified") | dict.fromkeys(review.list_items(NOT_SURE), NOT_SURE)
    notes |= dict.fromkeys(review.list_items(REMOVE), "to be removed") | ("skipped: " + features.skipped).to_dict()
    labels = dataset.items.identity.assign(
        given=dataset.given, suggested=data.decode(scores.suggested), p_wrong=p_wrong
    )
    return labels.assign(flagged=labels.p_wrong > FLAG_THRESHOLD, note=pd.Series(notes, dtype=str))
