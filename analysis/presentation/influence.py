"""The section on leaving each annotator out."""

import pandas as pd

from analysis.document import Figure, Section
from analysis.phrases import count, listed, number, percent
from analysis.presentation.parts import (
    ANNOTATOR,
    KPI,
    Field,
    Labels,
    Written,
    empty,
    table,
    three_places,
    whole,
    yes_no,
)
from analysis.ranking.influence import RANDOM_DROPS, REFIT_SHARE
from analysis.rendering.figures import MAX_LABELLED_ROWS, Estimate, dot_plot

_TITLE = "Leaving each annotator out"
_PARAGRAPHS = (
    "The effects model is fitted again without each annotator, and compared with the full fit. Rho "
    "is Spearman's correlation: for texts, the mean over claims, in each claim's largest linked "
    f"group. Losing any judgments moves the results, so chance is the mean of {RANDOM_DROPS} fits "
    f"without as many random judgments. For an annotator with under {REFIT_SHARE:.0%} of the "
    "judgments, one step from the full fit stands in for the refit.",
)
_WHO = (
    ANNOTATOR,
    KPI,
    Field("Judgments", "n", whole),
    Field("Rho", "rho", three_places),
    Field("Rho by chance", "chance_rho", three_places),
)


def write(rows: pd.DataFrame, on_effects: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty("influence", _TITLE, "This needs at least two annotators.")
    tables = [
        table(
            "The rankings of texts without each annotator",
            labels.arranged(rows, "annotator"),
            *_WHO,
            Field("Claims", "n_claims", whole),
            Field("With a new leader", "new_leaders", whole),
            Field("By chance", "chance_new_leaders", number),
        )
    ]
    findings, figures = [], []
    if not (known := labels.arranged(rows.dropna(subset=["rho", "chance_rho"]))).empty:
        most = known.iloc[int(known["rho"].argmin())]
        findings.append(
            f"The rankings of texts move most without annotator {most['annotator']}, on "
            f"{most['kpi_name']}: they correlate at {three_places(most['rho'])} with the full "
            f"ones, against {three_places(most['chance_rho'])} for losing as many random judgments."
        )
        figures.append(_figure(known, labels))
    if not on_effects.empty:
        findings.append(_winner_finding(labels.arranged(on_effects)))
        tables.append(
            table(
                "The combinations without each annotator",
                labels.with_combinations(on_effects, "annotator"),
                *_WHO,
                Field("Largest shift", "largest_shift", number),
                Field("Shift by chance", "chance_largest_shift", number),
                Field("Leader", "combination"),
                Field("Changed", "new_winner", yes_no),
                Field("Changes by chance", "chance_new_winner", percent),
            )
        )
    return Written(
        Section("influence", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables), tuple(findings))
    )


def _winner_finding(rows: pd.DataFrame) -> str:
    changes = [
        f"{int(own['new_winner'].sum())} of {count(len(own), 'annotator')} for "
        f"{own['kpi_name'].iloc[0]} (chance {number(own['chance_new_winner'].sum(), 1)})"
        for _, own in rows.groupby("kpi", sort=False)
    ]
    return f"The leading combination changes on leaving out {listed(changes)}."


def _figure(rows: pd.DataFrame, labels: Labels) -> Figure:
    panels = {
        title: list(map(Estimate, own["annotator"], 1 - own["rho"], 1 - own["chance_rho"]))
        for title, own in labels.panels(rows)
    }
    caption = "How far the rankings of texts move without each annotator, beside chance."
    if max(map(len, panels.values())) > MAX_LABELLED_ROWS:
        caption += " Annotators are sorted by that movement and named in the table."
    largest = max(1 - rows[["rho", "chance_rho"]].to_numpy().min(), 0.001)
    svg = dot_plot(panels, measure="1 - rho", rows="Annotator", limits=(0, largest))
    return Figure(svg, caption)
