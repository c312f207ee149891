"""The technique and style that a report recommends for each KPI, with texts that show them."""

from collections.abc import Container
from dataclasses import dataclass

import pandas as pd

from analysis.old_paths import keep_old_names
from analysis.ranking.winners import contested, effects_winners, lasso_winners
from analysis.report import Report

MODELS = ("effects", "lasso")
MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Recommendation:
    kpi: str
    # "" where the study's texts have none.
    technique: str
    style: str
    # The probability of being best, or for the LASSO the bootstrap stability.
    confidence: float
    # (claim, text id) of texts with this technique and style, the strongest first.
    examples: tuple[tuple[str, str], ...]


def recommend(
    report: Report, model: str = "effects", usable: Container[tuple[str, str]] | None = None
) -> dict[str, Recommendation]:
    """By KPI. A KPI for which the model names no winner, or only one annotator's, is absent.

    Examples come from the report's `strengths`, and only from `usable` if that is given.
    """
    if model not in MODELS:
        raise ValueError(f"Unknown model {model!r}; use {' or '.join(MODELS)}.")
    table = report.effects if model == "effects" else report.lasso
    if table is None:
        return {}
    winners = effects_winners(table) if model == "effects" else lasso_winners(table)
    if model == "effects":
        # Where all are level, as when every judgment is a tie, the first is so by its id alone.
        winners = winners[winners["effect"] > 1e-9]
    if report.effects is not None:
        # The LASSO names a winner even among groups that were never compared.
        unlinked = report.effects.loc[report.effects["component"] > 1, "kpi"]
        winners = winners[~winners["kpi"].isin(unlinked)]
    winners = winners[~contested(winners, report.tables.get("effects_scope"))]
    confidence = "p_best" if model == "effects" else "stability"
    return {
        row["kpi"]: Recommendation(
            row["kpi"],
            row["technique"],
            row["style"],
            float(row[confidence]),
            _examples(report.strengths, row, usable),
        )
        for _, row in winners.iterrows()
    }


def _examples(
    strengths: pd.DataFrame | None, winner: pd.Series, usable: Container[tuple[str, str]] | None
) -> tuple[tuple[str, str], ...]:
    if strengths is None:
        return ()
    keys = ["kpi", "technique", "style"]
    rows = strengths[(strengths[keys] == winner[keys]).all(axis=1)]
    rows = rows.sort_values("strength", ascending=False, kind="stable")
    texts = zip(rows["claim"], rows["text"], strict=True)
    return tuple(text for text in texts if usable is None or text in usable)[:MAX_EXAMPLES]


keep_old_names(__name__)
