"""What a pilot's generation has written, and how far its review has come."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from agents.kinds.pilot.inputs import PilotInputs
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER
from analysis.document import Document
from analysis.phrases import count, listed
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
        f"({sizes}), with a limit of {count(report['max_words'], 'word')}.",
        f"Awaiting review: {texts['pending']:,}. Approved: {texts['approved']:,}. "
        f"Rejected: {texts['rejected']:,}. Edited by a researcher: {texts['edited']:,}.",
    )
    return Document(summary, (), ())


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs, texts = PilotInputs.of(run), report["texts"]
    sizes = [
        count(len(inputs.claims), "claim"),
        count(len(inputs.techniques), "rhetorical technique"),
        count(len(inputs.styles), "writing style"),
    ]
    is_whole = run.status == Run.Status.DONE and not run.stalls.exists()
    wrote = "wrote" if is_whole else "was to write"
    yield (
        f"As in the pilot of {PAPER}, a model {wrote} one counter-narrative of at most "
        f"{count(inputs.max_words, 'word')} for each combination of {listed(sizes)}. It was told "
        "to stay truthful and to demean nobody, and a repeated text was asked for again."
    )
    if sourced := sum(map(bool, inputs.writer_sources.values())):
        yield f"For {count(sourced, 'claim')}, it was given source passages that we supplied."
    yield (
        f"Of {count(texts['written'], 'text')}, we approved {texts['approved']:,}, rejected "
        f"{texts['rejected']:,} and edited {texts['edited']:,}."
    )
    if texts["pending"]:
        yield f"[Not yet reviewed: {count(texts['pending'], 'text')}.]"
