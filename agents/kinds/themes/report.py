"""An analysis by theme as JSON, and its tables."""

from collections.abc import Iterator
from typing import Any

from agents.kinds.refinement.follow_up.claims import coverage_warnings, covered_claims
from agents.kinds.refinement.follow_up.warnings import score_warnings
from agents.kinds.themes.inputs import ThemeInputs, ThemeResults
from agents.models import Run
from agents.runs.jobs import Report

SCORE_COLUMNS = ("kpi", "theme", "claim", "iteration", "score")


def score_rows(run: Run) -> Iterator[dict[str, Any]]:
    for curve in ThemeInputs.of(run).curves:
        for iteration, score in enumerate(curve.scores, start=1):
            yield vars(curve) | {"iteration": iteration, "score": score}


def report(run: Run) -> Report:
    inputs, found = ThemeInputs.of(run), ThemeResults.of(run)
    return {
        "from_run": run.parent_id,
        "covered_claims": covered_claims(run),
        "top": inputs.top,
        "window": inputs.window,
        "themes": inputs.themes,
        **found.model_dump(exclude_unset=True),
        "warnings": [*coverage_warnings(run), *score_warnings(run), *found.warnings],
    }


def claim_rows(run: Run) -> Iterator[dict[str, Any]]:
    found = ThemeResults.of(run)
    for peak, delta in zip(found.peaks, found.deltas, strict=True):
        yield peak | delta
