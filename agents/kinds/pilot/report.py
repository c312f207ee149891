"""What a pilot's generation has written, and how far its review has come."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from agents.kinds.pilot.inputs import PilotInputs
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Document
from analysis.phrases import count
from annotation.models import CounterNarrative

COLUMNS = ("claim", "id", "technique", "style", "text", "status", "edited", "as_written")


def text_rows(run: Run) -> Iterator[dict[str, Any]]:
    rows = run.generations.select_related("text__claim", "text__technique", "text__style")
    for generation in rows.order_by("pk"):
        text = generation.text
        yield {
            "claim": text.claim.key,
            "id": text.key,
            "technique": text.technique.key if text.technique else "",
            "style": text.style.key if text.style else "",
            "text": text.text,
            "status": text.status,
            "edited": int(text.text != generation.written),
            "as_written": generation.written,
        }


def report(run: Run) -> Report:
    rows = list(run.generations.values_list("text__status", "text__text", "written"))
    statuses = Counter(status for status, _, _ in rows)
    inputs = PilotInputs.of(run)
    return {
        "grid": {axis: [entry.key for entry in entries] for axis, entries in inputs.axes.items()},
        "max_words": inputs.max_words,
        "texts": {
            "written": len(rows),
            **{status: statuses[status] for status in CounterNarrative.Status.values},
            "edited": sum(text != written for _, text, written in rows),
        },
    }


def document(run: Run, report: Report) -> Document:
    grid, texts = report["grid"], report["texts"]
    sizes = ", ".join(count(len(keys), axis.removesuffix("s")) for axis, keys in grid.items())
    summary = (
        f"Written: {texts['written']:,} of {count(report['progress']['total'], 'text')} "
        f"({sizes}), each of at most {report['max_words']} words.",
        f"Awaiting review: {texts['pending']:,}. Approved: {texts['approved']:,}. "
        f"Rejected: {texts['rejected']:,}. Edited by a researcher: {texts['edited']:,}.",
    )
    return Document(summary, (), ())
