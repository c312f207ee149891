"""The pairs that were made by score gap, and the generators that gave too few."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from agents.kinds.gap_validation.inputs import GapInputs
from agents.kinds.refinement.follow_up.claims import coverage_warnings
from agents.kinds.refinement.follow_up.generators import generators_used, loaded
from agents.kinds.refinement.follow_up.methods import of_refinement, review_in_words
from agents.kinds.refinement.follow_up.pairs import counts_table, pair_counts
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.refinement.follow_up.warnings import score_warnings
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER
from analysis.document import Document, Figure, Section
from analysis.phrases import count
from analysis.rendering import tabulating as t

SHORTFALL_COLUMNS = ("claim", "kpi", "high", "low", "reason")
DESIGN = (
    "Among all pairs of one generator's iterations, a high gap is at or above the median and a low "
    "one at or below the 20th percentile. The largest of each are taken first, with no text used "
    "more than twice. Gold is the text with the higher score."
)


def shortfalls(run: Run) -> list[dict[str, Any]]:
    return [
        {
            "claim": design.claim,
            "kpi": design.kpi,
            "reason": design.reason,
            "high": sum(pair.pair_type == "high" for pair in design.pairs),
            "low": sum(pair.pair_type == "low" for pair in design.pairs),
        }
        for design in GapInputs.of(run).designs
        if design.reason
    ]


def report(run: Run) -> Report:
    inputs, short = GapInputs.of(run), shortfalls(run)
    designs, wanted = inputs.designs, 2 * inputs.pairs_each
    warning = (
        f"{len(short)} of {count(len(designs), 'generator')} gave under {wanted} pairs. "
        "The shortfalls say why."
    )
    return {
        "from_run": run.parent_id,
        "study": run.study.slug if run.study else None,
        "covered_claims": list(dict.fromkeys(each.claim for each in designs if each.pairs)),
        "pairs": pair_counts(run),
        "most_pairs": wanted * len(designs),
        "shortfalls": short,
        "warnings": coverage_warnings(run) + [warning] * bool(short) + score_warnings(run),
    }


def document(run: Run, report: Report) -> Document:
    from analysis.rendering.run_figures import boxes

    if not (rows := report["pairs"]):
        return Document((), (), ())
    names = kpi_names(parent_of(run))
    gaps: dict[str, dict[str, list[float]]] = defaultdict(lambda: {"High": [], "Low": []})
    for design in GapInputs.of(run).designs:
        for pair in design.pairs:
            gaps[names[design.kpi]][pair.pair_type.capitalize()].append(pair.gap)
    tables = [counts_table(rows, names)]
    if report["shortfalls"]:
        fields = t.text("Claim", "claim"), t.text("KPI", "kpi", names)
        sizes = t.whole("High", "high"), t.whole("Low", "low"), t.text("Why", "reason")
        tables.append(t.table("Shortfalls", report["shortfalls"], *fields, *sizes))
    figure = Figure(boxes(gaps, measure="Score gap"), "Each pair's gap in the panel's mean score.")
    made = sum(row["high"] + row["low"] for row in rows)
    summary = (
        f"The study has {made:,} of at most {count(report['most_pairs'], 'pair')}. It checks the "
        "agents' scores against people, and does not test whether refinement helped."
    )
    return Document(
        (summary,), (), (Section("pairs", "Pairs", (DESIGN,), (figure,), tuple(tables)),)
    )


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs, parent = GapInputs.of(run), parent_of(run)
    yield (
        f"For a validation by score gap, as in {PAPER}, we paired the iterations' texts within "
        f"{of_refinement(parent, loaded(generators_used(run)))}, taking up to "
        f"{count(inputs.pairs_each, 'pair')} with a high gap in the panel's score and as many with "
        "a low one from each."
    )
    yield DESIGN
    pairs = sum(len(design.pairs) for design in inputs.designs)
    yield (
        "Repeated texts, and any that the gate blocked, were left out. That gave "
        f"{pairs:,} of at most {count(report['most_pairs'], 'pair')}."
    )
    yield review_in_words(inputs.approve)
