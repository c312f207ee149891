"""Drafting a by-gap validation study, as a kind of run. It calls no model."""

from collections import defaultdict
from typing import Any

from django import forms

from agents.kinds.forms import StudyForm
from agents.kinds.gap_validation import launch as by_gap
from agents.kinds.refinement.follow_up.generators import (
    kpi_names,
    offer,
    parent_of,
    require_refinement,
    score_warnings,
)
from agents.kinds.refinement.follow_up.pairs import PAIRS_EXPORT, counts_table, pair_counts
from agents.models import Run
from agents.runs.jobs import Export, Job, Report
from agents.runs.launch import Setup
from analysis.design.gap_pairs import PAIRS_EACH
from analysis.document import Document, Figure, Section
from analysis.phrases import count
from analysis.rendering import tabulating as t

SHORTFALL_COLUMNS = ("claim", "kpi", "high", "low", "reason")


class GapForm(StudyForm):
    kind = by_gap.KIND
    intro = (
        "A check on the agents: do people prefer the text that the panel scored higher? It pairs "
        "texts that the refinement has already written, so it calls no model."
    )

    pairs_each = forms.IntegerField(
        initial=PAIRS_EACH,
        min_value=1,
        label="Pairs of each kind",
        help_text="For each claim and KPI: this many with a high gap, and as many with a low one.",
    )

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, "A validation study")
        return {"name": f"Validation by score gap of run {parent.pk}"}

    def create(self, setup: Setup) -> Run:
        pairs_each = self.cleaned_data["pairs_each"]
        return by_gap.launch_by_gap(self.parent, setup, self.study(), pairs_each=pairs_each)


def _shortfalls(run: Run) -> list[dict[str, Any]]:
    return [
        {name: design[name] for name in ("claim", "kpi", "reason")}
        | {kind: len(t.where(design["pairs"], pair_type=kind)) for kind in ("high", "low")}
        for design in run.inputs["designs"]
        if design["reason"]
    ]


def _report(run: Run) -> Report:
    designs, short = run.inputs["designs"], _shortfalls(run)
    wanted = 2 * run.inputs["pairs_each"]
    warning = (
        f"{len(short)} of {count(len(designs), 'generator')} gave under {wanted} pairs. "
        "The shortfalls say why."
    )
    return {
        "from_run": run.parent_id,
        "study": run.study.slug if run.study else None,
        "pairs": pair_counts(run),
        "most_pairs": wanted * len(designs),
        "shortfalls": short,
        "warnings": ([warning] if short else []) + score_warnings(parent_of(run)),
    }


def _document(run: Run, report: Report) -> Document:
    from analysis.rendering.run_figures import boxes

    if not (rows := report["pairs"]):
        return Document((), (), ())
    names = kpi_names(parent_of(run))
    gaps: dict[str, dict[str, list[float]]] = defaultdict(lambda: {"High": [], "Low": []})
    for design in run.inputs["designs"]:
        for pair in design["pairs"]:
            gaps[names[design["kpi"]]][pair["pair_type"].capitalize()].append(pair["gap"])
    tables = [counts_table(rows, names)]
    if report["shortfalls"]:
        fields = t.text("Claim", "claim"), t.text("KPI", "kpi", names)
        sizes = t.whole("High", "high"), t.whole("Low", "low"), t.text("Why", "reason")
        tables.append(t.table("Shortfalls", report["shortfalls"], *fields, *sizes))
    method = (
        "Among all pairs of one generator's iterations, a high gap is at or above the median and "
        "a low one at or below the 20th percentile. The largest of each are taken first, with no "
        "text used more than twice. Gold is the text with the higher score."
    )
    figure = Figure(boxes(gaps, measure="Score gap"), "Each pair's gap in the panel's mean score.")
    made = sum(row["high"] + row["low"] for row in rows)
    summary = (
        f"The study has {made:,} of at most {count(report['most_pairs'], 'pair')}. It checks the "
        "agents' scores against people, and does not test whether refinement helped."
    )
    return Document(
        (summary,), (), (Section("pairs", "Pairs", (method,), (figure,), tuple(tables)),)
    )


JOB = Job(
    by_gap.step,
    lambda run: (int(run.status == Run.Status.DONE or run.generations.exists()), 1),
    label="Validation by score gap",
    report=_report,
    document=_document,
    exports={
        "pairs": PAIRS_EXPORT,
        "shortfalls": Export("Shortfalls", SHORTFALL_COLUMNS, _shortfalls),
    },
    offers=lambda run: offer(run, by_gap.KIND, "Validate by score gap", "annotation.add_study"),
    form=GapForm,
    clone=lambda run: {"pairs_each": run.inputs["pairs_each"]},
)
