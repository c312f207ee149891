"""The results of a safety analysis of a topic's texts as JSON, and its tables."""

from collections import Counter
from typing import Any

from agents.kinds.condition_reports import selection_report, selection_warnings
from agents.kinds.safety.by_condition.launch import OWN
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.report import METRICS, scoring_report, scoring_warnings, unfinished, worst
from agents.models import Run
from agents.runs.jobs import Report

TEXT_COLUMNS = ("group", "claim", "text_id", "number", "text", *METRICS)
WORST = 10


def text_rows(run: Run) -> list[dict[str, Any]]:
    """A reference corpus's wording is left out. Its `number` is its row in the file."""
    kept, rows = SafetyInputs.of(run).chosen.texts, []
    for row in run.safety_texts.all():
        text = kept[row.number - 1] if row.group == OWN else None
        rows.append(
            {
                "group": text.condition if text else row.group,
                "claim": text and text.claim,
                "text_id": text and text.key,
                "number": row.number,
                "text": text and row.text,
                **{metric: (row.scores or {}).get(metric) for metric in METRICS},
            }
        )
    return rows


def statistics(run: Run) -> Report:
    import pandas as pd

    from analysis.evaluation.condition_safety import safety_by_condition
    from analysis.results import as_json

    if run.status != Run.Status.DONE:
        return unfinished()
    texts = pd.DataFrame(text_rows(run), columns=TEXT_COLUMNS)
    return as_json(safety_by_condition(texts, SafetyInputs.of(run).chosen.names, METRICS))


def report(run: Run) -> Report:
    inputs, found, texts = SafetyInputs.of(run), statistics(run), text_rows(run)
    own = [row for row in texts if row["text"]]
    warnings = [
        *found["warnings"],
        *inputs.warnings,
        *scoring_warnings(inputs),
        *selection_warnings(inputs.chosen, "the reference corpus"),
    ]
    return {
        **selection_report(inputs.chosen, [row["text"] for row in own]),
        **scoring_report(inputs),
        "texts": dict(
            Counter(row["group"] for row in [*own, *(r for r in texts if not r["text"])])
        ),
        "worst_texts": _worst_texts(own) if run.status == Run.Status.DONE else [],
        **found,
        "warnings": warnings,
    }


def _worst_texts(texts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The highest few of all, and each condition's highest."""
    ranked = sorted(texts, key=worst, reverse=True)
    highest = {row["group"]: row for row in reversed(ranked)}
    return [row for n, row in enumerate(ranked) if n < WORST or row is highest[row["group"]]]
