"""The concordance section."""

import pandas as pd

from analysis.concordance import MIN_TEXTS_IF_MINORITY, SPLITS
from analysis.document import Figure, Section
from analysis.figures import Estimate, dot_plot
from analysis.phrases import count, number, p_value
from analysis.presentation.parts import (
    Field,
    Labels,
    Written,
    above_chance,
    empty,
    table,
    three_places,
    whole,
)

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
    claim, kpi = Field("Claim", "claim"), Field("KPI", "kpi_name")
    tables = [
        table(
            "Kendall's W",
            labels.arranged(rows, "claim"),
            claim,
            kpi,
            Field("Common texts", "n_texts", whole),
            Field("W", "w", three_places),
            Field("Chance", "chance_w", three_places),
            Field("p", "p", p_value),
        )
    ]
    figures, findings = [], []
    if not (known := rows.dropna(subset="w")).empty:
        figures.append(_figure(rows, labels, "w", "Kendall's W", lowest=0))
        findings.append(
            f"Agreement between annotators averages W = {number(known['w'].mean())}, against "
            f"{number(known['chance_w'].mean())} by chance and 1 for identical rankings. "
            f"It is {above_chance(known['p'], 'claim-KPI combination')}."
        )
    if halves is not None:
        paragraphs.append(
            "Where few texts are common to all, split-half reliability splits the annotators "
            f"into random halves {SPLITS} times and correlates the halves' rankings (Spearman's "
            "rho). Reliability is that correlation scaled up to the whole panel (Spearman-Brown)."
        )
        tables.append(
            table(
                "Split-half reliability",
                labels.arranged(halves, "claim"),
                claim,
                kpi,
                Field("Annotators", "n_annotators", whole),
                Field("Texts in both halves", "n_texts", whole),
                Field("Rho", "rho", three_places),
                Field("Chance", "chance_rho", three_places),
                Field("Reliability", "reliability", three_places),
            )
        )
        if halves["rho"].notna().any():
            figures.append(_figure(halves, labels, "rho", "Split-half rho", lowest=-1))
            findings.append(_split_half_finding(halves.dropna(subset="rho")))
    section = Section("concordance", _TITLE, tuple(paragraphs), tuple(figures), tuple(tables))
    unmeasured = (
        "Agreement between annotators cannot be measured: it needs at least two who saw "
        "several of the same texts."
    )
    return Written(section, tuple(findings or [unmeasured]))


def _split_half_finding(halves: pd.DataFrame) -> str:
    solid = halves[halves["n_texts"] >= MIN_TEXTS_IF_MINORITY]
    if solid.empty:
        return (
            "Where few texts were seen by everyone, even halves of the annotators share too few "
            "for their agreement to mean much."
        )
    finding = (
        "Where few texts were seen by everyone, the rankings of random halves of the annotators "
        f"correlate at {number(solid['rho'].mean())} on average, against 0 by chance."
    )
    if n_thin := len(halves) - len(solid):
        finding += f" This leaves out {count(n_thin, 'claim-KPI combination')} with too few texts."
    return finding


def _figure(rows: pd.DataFrame, labels: Labels, column: str, measure: str, lowest: int) -> Figure:
    panels = {
        title: list(map(Estimate, panel["claim"], panel[column], panel[f"chance_{column}"]))
        for title, panel in labels.panels(rows)
    }
    svg = dot_plot(panels, measure=measure, rows="Claim", limits=(lowest, 1))
    return Figure(svg, f"{measure} for each claim, beside chance.")
