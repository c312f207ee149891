"""What the checks found, as JSON and as a document."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from agents.checks.marks import marks_from
from agents.kinds.checks.inputs import TextChecksInputs
from agents.loop.gate import Findings
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Document, Section
from analysis.phrases import count
from analysis.rendering import tabulating as t
from annotation.marks import FAIL, UNCHECKED

COLUMNS = ("claim", "id", "text", "failed", "facts", "toxicity", "length", "statements")


def text_rows(run: Run) -> Iterator[dict[str, Any]]:
    for check in run.text_checks.select_related("text__claim"):
        marks = marks_from(Findings.from_dict(check.findings), check.rehearsal)
        yield {
            "claim": check.text.claim.key,
            "id": check.text.key,
            "text": check.wording,
            "failed": int(marks.failed),
            **{mark.name.lower(): mark.label for mark in marks},
            "statements": "\n".join(marks.facts.details),
        }


def report(run: Run) -> Report:
    states: Counter[tuple[str, str]] = Counter()
    for findings, rehearsal in run.text_checks.values_list("findings", "rehearsal"):
        marks = marks_from(Findings.from_dict(findings), rehearsal)
        states.update((mark.name.lower(), mark.state) for mark in marks)
    inputs, checked, warnings = TextChecksInputs.of(run), run.text_checks.count(), []
    if skipped := inputs.skipped:
        warnings.append(f"Left out: {count(skipped, 'text')} whose claim has no sources.")
    marks_rows = [
        {"check": name, "checked": checked - states[name, UNCHECKED], "failed": states[name, FAIL]}
        for name in ("facts", "toxicity", "length")
    ]
    return {"checks": asdict(inputs.checks), "marks": marks_rows, "warnings": warnings}


def document(run: Run, report: Report) -> Document:
    summary = [
        f"{row['check'].capitalize()}: {row['failed']:,} of {count(row['checked'], 'text')} failed."
        if row["checked"]
        else f"{row['check'].capitalize()}: not checked."
        for row in report["marks"]
    ]
    summary.append("A checker can miss or misread a statement, so read each text all the same.")
    names = ("Claim", "Id", "Text", "Facts", "Toxicity", "Length")
    failed = [row for row in text_rows(run) if row["failed"]]
    table = t.table("Texts that failed", failed, *(t.text(name, name.lower()) for name in names))
    sections = (Section("failed", "Failures", tables=(table,)),) if failed else ()
    return Document(tuple(summary), (), sections)
