"""The results of a simulation on a topic's texts as JSON, and its tables."""

from collections.abc import Iterator
from typing import Any

from agents.kinds.condition_reports import selection_report, selection_warnings
from agents.kinds.conditions import KeptText, Selection
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.report import LENGTH_TOLERANCE, UNFINISHED, shown_texts
from agents.kinds.simulation.steps import claims_left_out
from agents.models import Run
from agents.runs.jobs import Report
from analysis.conventions import CONTROL
from analysis.document import Caution

RATING_COLUMNS = ("condition", "kpi", "claim", "text_number", "text_id", "persona", "score")
TEXT_COLUMNS = ("condition", "claim", "text_number", "text_id", "text", "shown")


def rating_rows(run: Run) -> Iterator[dict[str, Any]]:
    inputs = SimulationInputs.of(run)
    keys, texts = {claim.id: claim.key for claim in inputs.claims}, inputs.chosen.texts
    fields = "kpi_slug", "claim", "text__number", "persona", "score"
    for kpi, claim, number, seat, score in run.claim_ratings.values_list(*fields):
        yield {
            **_naming(texts[number - 1] if number else None),
            "kpi": kpi,
            "claim": keys[claim],
            "text_number": number,
            "persona": inputs.readers[seat - 1].pseudonym,
            "score": score,
        }


def text_rows(run: Run) -> list[dict[str, Any]]:
    rows, shown = run.simulation_texts.order_by("number"), shown_texts(run)
    return [
        {
            **_naming(kept),
            "claim": kept.claim,
            "text_number": row.number,
            "text": row.text,
            "shown": int(row.pk in shown),
        }
        for kept, row in zip(SimulationInputs.of(run).chosen.texts, rows, strict=True)
    ]


def compared(run: Run) -> Selection:
    """The chosen texts, but for those on claims that were left out."""
    return SimulationInputs.of(run).chosen.without(claims_left_out(run))


def statistics(run: Run) -> Report:
    import pandas as pd

    from analysis.evaluation.exposure import exposure_by_condition
    from analysis.results import as_json

    ratings = pd.DataFrame(rating_rows(run), columns=RATING_COLUMNS)
    arms = [CONTROL, *SimulationInputs.of(run).chosen.names]
    return as_json(exposure_by_condition(ratings, arms))


def report(run: Run) -> Report:
    inputs, found, chosen = SimulationInputs.of(run), statistics(run), compared(run)
    rows = run.simulation_texts.filter(claim__in=chosen.claim_ids).order_by("number")
    texts = selection_report(chosen, list(rows.values_list("text", flat=True)))
    warnings = [
        *found["warnings"],
        *[UNFINISHED] * (run.status != Run.Status.DONE),
        *selection_warnings(chosen, "the control, which shows a claim alone"),
        *_length_warnings(texts["text_conditions"]),
    ]
    return {
        **texts,
        "readers": "simulated",
        "panel": inputs.panel,
        "personas": len(inputs.readers),
        "questions": dict(inputs.questions),
        **found,
        "warnings": warnings,
    }


def _naming(text: KeptText | None) -> dict[str, str | None]:
    return {"condition": text.condition if text else CONTROL, "text_id": text.key if text else None}


def _length_warnings(conditions: list[dict[str, Any]]) -> Iterator[str]:
    by_length = sorted((row["mean_characters"], row["condition"]) for row in conditions)
    (least, shortest), (most, longest) = by_length[0], by_length[-1]
    if least < (1 - LENGTH_TOLERANCE) * most:
        yield Caution(
            f"Texts average {least:,.0f} characters in “{shortest}” and {most:,.0f} in "
            f"“{longest}”, so a difference between conditions may be one of length."
        )
