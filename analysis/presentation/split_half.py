"""The split-half section."""

import pandas as pd

from analysis.document import Section
from analysis.phrases import count, number
from analysis.presentation.concordance import by_claim
from analysis.presentation.parts import (
    CLAIM,
    KPI,
    Field,
    Labels,
    Written,
    empty,
    table,
    three_places,
    whole,
)
from analysis.reliability.split_half import SOLID_TEXTS, SPLITS

_TITLE = "Split-half reliability"
_PARAGRAPHS = (
    f"The annotators are split into random halves {SPLITS} times, and the halves' Bradley-Terry "
    "rankings are correlated (Spearman's rho). Reliability is that correlation scaled up to the "
    "whole panel (Spearman-Brown): about how well a second panel of this size would match it.",
)


def write(rows: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty("split_half", _TITLE)
    known = rows.dropna(subset="rho")
    if known.empty:
        reason = "This needs two halves of the annotators who saw several of the same texts."
        return empty("split_half", _TITLE, reason)
    halves = table(
        _TITLE,
        labels.arranged(rows, "claim"),
        CLAIM,
        KPI,
        Field("Annotators", "n_annotators", whole),
        Field("Texts in both halves", "n_texts", whole),
        Field("Rho", "rho", three_places),
        Field("Chance", "chance_rho", three_places),
        Field("Reliability", "reliability", three_places),
    )
    figure = by_claim(rows, labels, "rho", "Split-half rho", lowest=-1)
    section = Section("split_half", _TITLE, _PARAGRAPHS, (figure,), (halves,))
    return Written(section, certainty=(_finding(known),))


def _finding(halves: pd.DataFrame) -> str:
    solid = halves[halves["n_texts"] >= SOLID_TEXTS]
    if solid.empty:
        return "Even halves of the annotators share too few texts for their agreement to mean much."
    finding = (
        "The rankings of random halves of the annotators correlate at "
        f"{number(solid['rho'].mean())} on average, against 0 by chance."
    )
    if n_thin := len(halves) - len(solid):
        finding += f" This leaves out {count(n_thin, 'claim-KPI combination')} with too few texts."
    return finding
