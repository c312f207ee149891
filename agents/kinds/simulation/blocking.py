"""What the gate blocked in a simulation: as JSON, as warnings, as a table and for the methods."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from agents.checks.marks import NOT_CHECKED
from agents.checks.methods import checks_in_words
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.texts import sides_by_kpi, texts_by_claim
from agents.models import Run
from agents.runs.jobs import Report
from analysis.conventions import REFINED, VANILLA
from analysis.document import Caution, Section
from analysis.phrases import count, some_of
from analysis.rendering import tabulating as t


def gate_report(run: Run, texts: Sequence[t.Row]) -> Report:
    """`texts` are the rows of the table of texts."""
    sides = {name: t.where(texts, condition=name) for name in (VANILLA, REFINED)}
    return {
        "checks": asdict(SimulationInputs.of(run).checks),
        "gate": [
            {
                "condition": name,
                "texts": len(rows),
                "checked": sum(row["gate"] != NOT_CHECKED for row in rows),
                "blocked": sum(row["blocked"] for row in rows),
            }
            for name, rows in sides.items()
        ],
        "blocked_texts": [row for row in texts if row["blocked"]],
        "unrated": list(_unrated(run)),
    }


def gate_warnings(run: Run, report: Report) -> Iterator[str]:
    if report["blocked_texts"]:
        yield Caution(
            f"The gate blocked {_tally(report)}. No persona saw them, so these results are of "
            "the replies that pass. A mean counts each persona and claim once, but SDs and the "
            "paper's rank tests give more weight to a claim with more texts."
        )
    if report["unrated"]:
        names = kpi_names(parent_of(run))
        places = [f"claim {row['claim']} on {names[row['kpi']]}" for row in report["unrated"]]
        yield Caution(
            f"Not rated in any condition, since one side had no text left: {some_of(places, 12)}."
        )


def gate_sections(report: Report, names: dict[str, str]) -> tuple[Section, ...]:
    if not report["blocked_texts"]:
        return ()
    table = t.table(
        "Texts that no persona saw",
        report["blocked_texts"],
        t.text("Condition", "condition"),
        t.text("KPI", "kpi", {**names, None: "All"}),
        t.text("Claim", "claim"),
        t.text("Why", "gate"),
        t.text("Text (generated, not reviewed)", "text"),
    )
    return (Section("blocked_texts", "Blocked by the gate", tables=(table,)),)


def gate_methods(run: Run, report: Report) -> Iterator[str]:
    inputs = SimulationInputs.of(run)
    yield from checks_in_words(run, [claim.id for claim in inputs.claims])
    if any(row["checked"] for row in report["gate"]):
        yield f"Vanilla and refined texts had the same checks, which blocked {_tally(report)}."
    if report["blocked_texts"]:
        yield (
            "A blocked text was neither shown nor replaced, and each condition's mean counted "
            "every persona and claim once."
        )
    if unrated := len(report["unrated"]):
        yield (
            f"For {count(unrated, 'pair')} of a claim and a KPI, no vanilla or no refined text "
            "passed, so we rated none of the three conditions."
        )


def _tally(report: Report) -> str:
    return " and ".join(
        f"{row['blocked']:,} of {count(row['texts'], row['condition'] + ' text')}"
        for row in report["gate"]
    )


def _unrated(run: Run) -> Iterator[dict[str, Any]]:
    keys = {claim.id: claim.key for claim in SimulationInputs.of(run).claims}
    for claim_id, texts in texts_by_claim(run).items():
        written = dict.fromkeys(text.generator.brief["target"] for text in texts if text.generator)
        if any(text.findings for text in texts):
            rated = sides_by_kpi(texts)
            yield from (
                {"claim": keys[claim_id], "kpi": kpi} for kpi in written if kpi not in rated
            )
