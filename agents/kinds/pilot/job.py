"""Pilot generation as a kind of run."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from django.urls import reverse

from agents.kinds.pilot import steps
from agents.kinds.pilot.form import AXES, PilotForm, cloned_values
from agents.kinds.pilot.grid import cells_of
from agents.models import Run
from agents.roles.generator import fixed_fields
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import Export, Job, NextStep, Report
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from analysis.document import Document
from analysis.phrases import count
from annotation.models import CounterNarrative

Status = CounterNarrative.Status
COLUMNS = ("claim", "id", "technique", "style", "text", "status", "edited", "as_written")


def _workload(run: Run) -> Workload:
    cells, templates = cells_of(run.inputs), run.inputs["templates"]
    frame = tokens_in(
        *(templates[f"generator.{part}"] for part in ("system", "user", "pilot_guidance"))
    )
    given = fmean(
        tokens_in(cell.brief.claim, *map(str, fixed_fields(cell.brief).values())) for cell in cells
    )
    written = tokens_for(run.inputs["max_words"])
    return Workload([Demand("generator", len(cells), frame + round(given), written)])


def _texts(run: Run) -> Iterator[dict[str, Any]]:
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


def _report(run: Run) -> Report:
    rows = list(run.generations.values_list("text__status", "text__text", "written"))
    statuses = Counter(status for status, _, _ in rows)
    return {
        "grid": {axis: [entry["key"] for entry in run.inputs[axis]] for axis in AXES},
        "max_words": run.inputs["max_words"],
        "texts": {
            "written": len(rows),
            **{status: statuses[status] for status in Status.values},
            "edited": sum(text != written for _, text, written in rows),
        },
    }


def _document(run: Run, report: Report) -> Document:
    grid, texts = report["grid"], report["texts"]
    sizes = ", ".join(count(len(grid[axis]), axis.removesuffix("s")) for axis in AXES)
    summary = (
        f"Written: {texts['written']:,} of {count(report['progress']['total'], 'text')} "
        f"({sizes}), each of at most {report['max_words']} words.",
        f"Awaiting review: {texts['pending']:,}. Approved: {texts['approved']:,}. "
        f"Rejected: {texts['rejected']:,}. Edited by a researcher: {texts['edited']:,}.",
    )
    return Document(summary, (), ())


def _next_steps(run: Run) -> list[NextStep]:
    statuses = set(run.generations.values_list("text__status", flat=True))
    query = f"?topic={run.topic.slug}"
    if Status.PENDING in statuses:
        review = NextStep(
            "Review the texts",
            reverse("admin:review_queue") + query,
            note="Next, read the texts. Annotators see only those that you approve.",
            permissions=["annotation.change_counternarrative"],
        )
        return [review]
    if Status.APPROVED in statuses:
        address = reverse("admin:study_new") + query
        return [NextStep("Create a pilot study", address, permissions=["annotation.add_study"])]
    return []


JOB = Job(
    steps.step,
    steps.progress,
    label="Pilot texts",
    roles=(GENERATOR,),
    estimate=_workload,
    report=_report,
    document=_document,
    exports={"texts": Export("Texts", COLUMNS, _texts)},
    next_steps=_next_steps,
    form=PilotForm,
    clone=cloned_values,
)
