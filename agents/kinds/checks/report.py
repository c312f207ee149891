"""What the checks found, as JSON and as a document."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from agents.checks.marks import Marker
from agents.checks.methods import checks_in_words
from agents.kinds.checks.inputs import TextChecksInputs
from agents.loop.gate import Findings
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Caution, Document, Section
from analysis.phrases import count
from analysis.rendering import tabulating as t
from annotation.marks import CAUTION, FAIL, UNCHECKED

COLUMNS = ("claim", "id", "text", "failed", "facts", "toxicity", "length", "statements")


def text_rows(run: Run) -> Iterator[dict[str, Any]]:
    marker = Marker.of(run)
    for check in run.text_checks.select_related("text__claim"):
        marks = marker.marks(check.wording, Findings.from_dict(check.findings), check.rehearsal)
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
    stuck, marker = 0, Marker.of(run)
    for text, findings, rehearsal in run.text_checks.values_list(
        "wording", "findings", "rehearsal"
    ):
        marks = marker.marks(text, Findings.from_dict(findings), rehearsal)
        states.update((mark.name.lower(), mark.state) for mark in marks)
        stuck += marks.facts.stuck
    inputs, checked, warnings = TextChecksInputs.of(run), run.text_checks.count(), []
    if skipped := inputs.skipped:
        warnings.append(f"Left out: {count(skipped, 'text')} whose claim has no sources.")
    marks_rows = [
        {"check": name, "checked": checked - states[name, UNCHECKED], "failed": states[name, FAIL]}
        for name in ("facts", "toxicity", "length")
    ]
    if stuck:
        texts = count(stuck, "text")
        warnings.append(Caution(f"The checker gave no valid reply on the facts of {texts}."))
    if unread := states["toxicity", CAUTION]:
        texts = count(unread, "text")
        warnings.append(Caution(f"Not shown to be safe: {texts} that the classifier cannot read."))
    found = {"marks": marks_rows, "unanswered_texts": stuck}
    return {"checks": asdict(inputs.checks), **found, "warnings": warnings}


def document(run: Run, report: Report) -> Document:
    summary = [
        f"{row['check'].capitalize()}: {row['failed']:,} of {count(row['checked'], 'checked text')}"
        " failed."
        if row["checked"]
        else f"{row['check'].capitalize()}: not checked."
        for row in report["marks"]
    ]
    summary.append("A checker can miss or misread a statement, so read each text all the same.")
    stuck = report["unanswered_texts"]
    names = ("Claim", "Id", "Text", "Facts", "Toxicity", "Length")
    failed = [row for row in text_rows(run) if row["failed"]]
    title = "Texts that failed, or could not be checked" if stuck else "Texts that failed"
    table = t.table(title, failed, *(t.text(name, name.lower()) for name in names))
    sections = (Section("failed", "Texts to read", tables=(table,)),) if failed else ()
    return Document(tuple(summary), (), sections)


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs = TextChecksInputs.of(run)
    yield (
        f"We checked {count(len(inputs.texts), 'counter-narrative')} to "
        f"{count(len(inputs.claims), 'claim')}."
    )
    if stuck := report["unanswered_texts"]:
        yield f"The facts of {stuck:,} of them went unchecked, for want of a valid response."
    if inputs.skipped:
        yield f"We left out {count(inputs.skipped, 'more text')} whose claim had no sources."
    yield from checks_in_words(run, inputs.claims)
    yield f"A text failed if it had over {count(inputs.max_words, 'word')}."
