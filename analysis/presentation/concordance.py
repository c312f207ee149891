"""The concordance section."""

import pandas as pd

from analysis.document import Figure, Section
from analysis.phrases import count, number, p_value
from analysis.presentation.parts import (
    CLAIM,
    KPI,
    Field,
    Labels,
    Written,
    above_chance,
    empty,
    table,
    three_places,
    whole,
)
from analysis.rendering.figures import Estimate, dot_plot

_TITLE = "Agreement between annotators"


def write(
    rows: pd.DataFrame, halves: pd.DataFrame | None, labels: Labels, permutations: int
) -> Written:
    if rows.empty:
        return empty("concordance", _TITLE)
    paragraphs = [
        "Kendall's W compares the annotators' rankings of the texts that all of them saw. It is "
        "1 when the rankings are identical. Unrelated rankings give 1 divided by the number of "
        "annotators, or less where ranks tie. The p-value comes from "
        f"{count(permutations, 'shuffle')} of each annotator's ranks."
    ]
    tables = [
        table(
            "Kendall's W",
            labels.arranged(rows, "claim"),
            CLAIM,
            KPI,
            Field("Common texts", "n_texts", whole),
            Field("W", "w", three_places),
            Field("Chance", "chance_w", three_places),
            Field("p", "p", p_value),
        )
    ]
    figures, findings = [], []
    if not (known := rows.dropna(subset="w")).empty:
        figures.append(by_claim(rows, labels, "w", "Kendall's W", lowest=0))
        findings.append(
            f"Agreement between annotators averages W = {number(known['w'].mean())}, against "
            f"{number(known['chance_w'].mean())} by chance and 1 for identical rankings. "
            f"It is {above_chance(known['p'], 'claim-KPI combination')}."
        )
    else:
        paragraphs.append("W is not given here: it needs two annotators, and texts seen by all.")
        tables = []
    section = Section("concordance", _TITLE, tuple(paragraphs), tuple(figures), tuple(tables))
    if findings or (halves is not None and halves["rho"].notna().any()):
        return Written(section, certainty=tuple(findings))
    unmeasured = (
        "Agreement between annotators cannot be measured: it needs at least two who saw "
        "several of the same texts."
    )
    return Written(section, certainty=(unmeasured,))


def by_claim(rows: pd.DataFrame, labels: Labels, column: str, measure: str, lowest: int) -> Figure:
    panels = {
        title: list(map(Estimate, panel["claim"], panel[column], panel[f"chance_{column}"]))
        for title, panel in labels.panels(rows)
    }
    svg = dot_plot(panels, measure=measure, rows="Claim", limits=(lowest, 1))
    return Figure(svg, f"{measure} for each claim, beside chance.")
