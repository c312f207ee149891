"""The section on the paper's LASSO."""

import pandas as pd

from analysis.document import Figure, Section
from analysis.inference.resampling import FOLDS
from analysis.phrases import chance, count, listed, number, percent
from analysis.presentation.parts import (
    COMBINATION,
    KPI,
    Field,
    Labels,
    Written,
    empty,
    table,
    three_places,
    whole,
)
from analysis.ranking.lasso import STABLE
from analysis.ranking.winners import lasso_winners
from analysis.rendering.figures import Estimate, dot_plot

_TITLE = "The paper's LASSO"
_DRAWN = 5
_FIELDS = (
    KPI,
    COMBINATION,
    Field("Coefficient", "coefficient", three_places),
    Field("Stability", "stability", percent),
    Field("Chance", "chance_stability", percent),
    Field("Pairs on the left", "n_pairs", whole),
    Field("Pairs on either side", "n_pairs_either_side", whole),
)


def write(rows: pd.DataFrame, models: pd.DataFrame, labels: Labels, bootstraps: int) -> Written:
    if rows.empty:
        reason = "This needs two techniques crossed with two styles, and enough judgments."
        return empty("lasso", _TITLE, reason)
    rows = labels.with_combinations(rows)
    winners = lasso_winners(rows)
    paragraphs = (
        "Kronfeld et al. (2026) regress the choice of the left text on separate left and right "
        f"terms, with an L1 penalty set by {FOLDS}-fold cross-validation, and name the largest "
        "positive left interaction the winner. It is given so that results compare. An "
        "interaction is only what a combination adds to its technique and style, so the winner "
        "need not be a strong combination. It also depends on the sides shown, and on the "
        "reference technique and style, which cannot win.",
        f"Stability is the share of {count(bootstraps, 'bootstrap sample')} of the pairs in which "
        f"a combination wins. Under {STABLE:.0%} is called unstable.",
    )
    models = labels.arranged(models)
    references = models["reference_technique"], models["reference_style"]
    tables = (
        *([table("Winners", winners, *_FIELDS)] if len(winners) else []),
        table("All left interactions", rows, *_FIELDS, collapsed=True),
        table(
            "The fitted regressions",
            models.assign(reference=list(map(labels.combination, *references))),
            KPI,
            Field("Judgments", "n", whole),
            Field("Columns", "n_columns", whole),
            Field("Kept", "n_selected", whole),
            Field("Penalty", "penalty", lambda penalty: number(penalty, 4)),
            Field("Held-out log loss", "log_loss", three_places),
            Field("Chance", "chance_log_loss", three_places),
            Field("Reference", "reference"),
            collapsed=True,
        ),
    )
    figures = (_figure(rows, labels),) if len(winners) else ()
    findings = [_finding(winner) for _, winner in winners.iterrows()]
    if without := [name for name in models["kpi_name"] if name not in set(winners["kpi_name"])]:
        findings.append(f"The LASSO names no winner for {listed(without)}.")
    section = Section("lasso", _TITLE, paragraphs, figures, tables, tuple(findings))
    return Written(section, certainty=_certainty(winners) or tuple(findings))


def _finding(winner: pd.Series) -> str:
    return (
        f"{winner['kpi_name']}: the winner is {winner['combination']}, which stood on the left in "
        f"{count(winner['n_pairs'], 'pair')}. It is {'un' * (winner['stability'] < STABLE)}stable, "
        f"coming first in {chance(winner['stability'])} of bootstrap samples."
    )


def _certainty(winners: pd.DataFrame) -> tuple[str, ...]:
    sentences = []
    for verdict, rows in winners.groupby(winners["stability"] < STABLE):
        shares = [
            f"{chance(row['stability'])} for {row['kpi_name']} ({row['combination']}, on "
            f"{count(row['n_pairs'], 'pair')})"
            for _, row in rows.iterrows()
        ]
        subject = "winners are" if len(rows) > 1 else "winner is"
        sentences.append(
            f"By the paper's LASSO, the {subject} {'un' * bool(verdict)}stable. The share of "
            f"bootstrap samples won is {listed(shares)}."
        )
    return tuple(sentences)


def _figure(rows: pd.DataFrame, labels: Labels) -> Figure:
    panels = {}
    for title, own in labels.panels(rows[rows["coefficient"] > 0]):
        top = own.head(_DRAWN)
        marks = top["combination"], top["stability"], top["chance_stability"]
        panels[title] = list(map(Estimate, *marks))
    measure = "Share of bootstrap samples won"
    svg = dot_plot(panels, measure=measure, rows="Combination", limits=(0, 1), stacked=True)
    return Figure(svg, "The largest positive left interactions, in order, and how often each wins.")
