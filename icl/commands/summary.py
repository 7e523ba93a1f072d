"""The sentences that `icl clean` prints, and that head its report."""

from collections.abc import Iterator

from icl.estimation.label_issues import NO_SIGNAL
from icl.review.findings import Findings
from icl.review.verdicts import NOT_SURE, REMOVE
from icl.utils.text import format_list


def summarize_findings(findings: Findings) -> list[str]:
    dataset, labels, noun = findings.dataset, findings.labels, findings.dataset.modality.item_noun
    class_count = len(set(labels.given) - {""})
    lines = [f"Read {len(labels):,} {noun} in {class_count:,} classes. Estimator: {findings.estimator_description}."]
    if findings.noise_rate_range:
        lines.append(f"Flagged: {len(findings.flagged):,} {noun}. {_describe_noise_rate(*findings.noise_rate_range)}")
    else:
        lines.append(NO_SIGNAL)
    lines += [findings.confusions.sentence, *_describe_review(findings)]
    lines += [evaluation.describe_accuracy() for evaluation in findings.evaluations]
    lines.append(findings.evaluations[0].describe_classes())
    if unlabelled_count := (labels.given == "").sum():
        lines.append(f"Suggested a class for {unlabelled_count:,} {noun} with no label.")
    if len(skipped := findings.features.skipped):
        names = format_list(dataset.items.identity.iloc[:, 0][skipped.index].astype(str))
        lines.append(f"Skipped {len(skipped):,} unreadable {noun}: {names}.")
    return [*filter(None, lines), *findings.review.notes, *dataset.notes, *findings.features.notes]


def _describe_noise_rate(low: float, high: float) -> str:
    if f"{low:.0%}" == f"{high:.0%}":
        return f"An estimated {(low + high) / 2:.1%} of the labels are wrong."
    return (
        f"An estimated {low:.1%} to {high:.1%} of the labels are wrong: fewer if the classes overlap, more if the "
        "features determine the class. Verdicts narrow the range."
    )


def _describe_review(findings: Findings) -> Iterator[str]:
    review, labels = findings.review, findings.labels
    if len(verified := review.get_labels()):
        original = review.get_original_labels()
        wrong_count, reviewed_count = ((verified != original) & (original != "")).sum(), (original != "").sum()
        yield (
            f"Trusted {len(verified):,} verified labels. Of the {reviewed_count:,} reviewed labels, {wrong_count:,} "
            f"were wrong ({wrong_count / max(reviewed_count, 1):.0%})."
        )
    if len(verified) and findings.noise_rate_range:
        confirmed_count = labels.flagged.sum() - len(findings.flagged)
        low, high = (max(rate * labels.p_wrong.count() - confirmed_count, 0) for rate in findings.noise_rate_range)
        yield (
            f"About {findings.unverified.p_wrong.sum():,.0f} wrong labels are likely left ({low:,.0f} to {high:,.0f}), "
            f"{findings.flagged.p_wrong.sum():,.0f} of them among the flagged."
        )
    for action, phrase in ((REMOVE, "marked for removal, and not trained on"), (NOT_SURE, 'marked "not sure"')):
        if count := len(review.list_items(action)):
            yield f"{count:,} {findings.dataset.modality.item_noun} are {phrase}."
