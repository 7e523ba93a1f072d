"""Fill the page with a run's results. Users' text reaches it only escaped, or as JSON that the script shows as text."""

import hashlib
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader

from icl.review.findings import Findings
from icl.review.neighbours import find_neighbours
from icl.review.records import describe_items
from icl.review.verdicts import NEW_CLASS

BYTES_PER_CELL = 16  # its quotation marks, and its slot in the fingerprint
MAX_CHARACTERS = 16_000_000  # of the flagged items' cells; items are omitted beyond it, and cells never cut
MAX_UNFLAGGED_ITEMS = 2_000
MAX_ITEMS_WITH_TWO_NEIGHBOURS = 500


def render_report(name: str, findings: Findings, summary_lines: list[str]) -> str:
    content = _build_content(findings)
    loader = PackageLoader("icl.review", "page")
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template("report.html").render(
        name=name.encode(errors="replace").decode(),
        summary_lines=summary_lines,
        content=content,
        omitted_count=len(findings.flagged) - len(content["items"]),
        pairs=findings.confusions.pairs.to_dict("records"),
        evaluation=findings.evaluations[0],
    )


def _build_content(findings: Findings) -> dict[str, Any]:
    dataset, review = findings.dataset, findings.review
    flagged = findings.flagged.head(dataset.modality.max_report_items)
    values = findings.content.values.loc[flagged.index]
    sizes = pd.Series([len("".join(row)) + BYTES_PER_CELL * len(row) for row in values.to_numpy()], values.index, int)
    flagged = flagged[sizes.cumsum() - sizes < MAX_CHARACTERS]
    # The browser may hold verdicts on items that an earlier run flagged and this one does not.
    unflagged = findings.unverified.drop(flagged.index).head(MAX_UNFLAGGED_ITEMS).index
    reviewed = pd.Index(review.verdicts, int)
    records = describe_items(dataset, findings.content, flagged.index.union(unflagged).union(reviewed))
    classes = sorted({*dataset.given, *review.get_labels()} - {""})
    columns, neighbours = _find_examples(findings, flagged)
    shown = flagged.index.union(list({index for pair in neighbours.values() for side in pair for index in side}))
    renderings = dataset.modality.render_items(dataset.items.content.loc[shown], columns)

    def describe_verdict(index: int) -> dict[str, str]:
        verdict = review.verdicts[index]
        is_new = verdict.label and verdict.label not in existing_classes
        action = NEW_CLASS if is_new else "" if verdict.label else verdict.action
        return {"label": verdict.label, "action": action, "original": verdict.original}

    existing_classes = set(dataset.given)
    return {
        "recordColumns": list(records),
        "records": dict(zip(records.index, records.to_numpy().tolist(), strict=True)),
        "keys": dict(zip(records.index, map(_hash_text, records.fingerprint + records.given), strict=True)),
        "columns": columns,
        "classes": classes,
        "newClasses": sorted(set(classes) - existing_classes),
        "classKeys": list(map(_hash_text, classes)),
        "names": dataset.name_items(shown).to_dict(),
        "renderings": dict(zip(shown, renderings, strict=True)),
        "items": [
            {"index": index, "given": given, "suggested": suggested, "pWrong": round(p, 3), "near": neighbours[index]}
            for index, given, suggested, p in flagged[["given", "suggested", "p_wrong"]].itertuples()
        ],
        "earlier": {index: describe_verdict(index) for index in reviewed},
        "unmatched": review.unmatched,
    }


def _find_examples(findings: Findings, flagged: pd.DataFrame) -> tuple[list[str], dict[int, list[list[int]]]]:
    """The columns to show, and for each flagged item its neighbours in the given and in the suggested class."""
    labels = findings.labels.drop(findings.features.skipped.index)
    space = findings.dataset.modality.build_item_space(findings.features.X, labels.suggested.fillna(""))
    references = labels.given[~labels.flagged & labels.p_wrong.notna()]
    count = 2 if len(flagged) <= MAX_ITEMS_WITH_TWO_NEIGHBOURS else 1
    sides = [
        find_neighbours(space.vectors, labels.index, references, flagged[name], count)
        for name in ("given", "suggested")
    ]
    return space.columns, {index: [side[index] for side in sides] for index in flagged.index}


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
