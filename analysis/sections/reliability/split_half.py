"""The split-half section."""

import pandas as pd

from analysis.document import Section
from analysis.phrases import count, number
from analysis.reliability.split_half import SOLID_TEXTS, SPLITS, split_half
from analysis.rendering import tabulating as t
from analysis.sections.data import ReportData
from analysis.sections.parts import CLAIM, KPI, Labels, Written, empty_section
from analysis.sections.reliability.concordance import by_claim
from analysis.sections.spec import SectionSpec

_TITLE = "Split-half reliability"
_PARAGRAPHS = (
    f"The annotators are split into random halves {SPLITS} times, and the halves' Bradley-Terry "
    "rankings are correlated (Spearman's rho). Reliability is that correlation scaled up to the "
    "whole panel (Spearman-Brown): about how well a second panel of this size would match it.",
)


def write(rows: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty_section("split_half", _TITLE)
    known = rows.dropna(subset="rho")
    if known.empty:
        reason = "This needs two halves of the annotators who saw several of the same texts."
        return empty_section("split_half", _TITLE, reason)
    halves = t.frame_table(
        _TITLE,
        labels.arranged(rows, "claim"),
        CLAIM,
        KPI,
        t.whole("Annotators", "n_annotators"),
        t.whole("Texts in both halves", "n_texts"),
        t.decimal("Rho", "rho", 3),
        t.decimal("Chance", "chance_rho", 3),
        t.decimal("Reliability", "reliability", 3),
    )
    figure = by_claim(rows, labels, "rho", "Split-half rho", lowest=-1)
    section = Section("split_half", _TITLE, _PARAGRAPHS, (figure,), (halves,))
    solid = known[known["n_texts"] >= SOLID_TEXTS]
    return Written(section, certainty=(_finding(solid, len(rows)),), trust=_trust(solid))


def _trust(solid: pd.DataFrame) -> str:
    if solid.empty:
        return ""
    rho = number(solid["rho"].mean())
    return f"Rankings by two halves of the annotators correlate at {rho} (chance 0, identical 1)."


def _finding(solid: pd.DataFrame, n_rows: int) -> str:
    if solid.empty:
        return "Even halves of the annotators share too few texts for their agreement to mean much."
    finding = (
        "The rankings of random halves of the annotators correlate at "
        f"{number(solid['rho'].mean())} on average, against 0 by chance."
    )
    if n_thin := n_rows - len(solid):
        thin = count(n_thin, "claim-KPI combination")
        finding += f" This leaves out {thin} with too few texts or annotators."
    return finding


def _methods(report: ReportData) -> str:
    if report.tables["split_half"]["rho"].isna().all():
        return ""
    return "Split-half reliability is over random halves of the annotators."


SECTION = SectionSpec(
    "split_half",
    compute=lambda study: split_half(study.judgments, seed=study.settings.seed),
    write=lambda report, labels: write(report.tables["split_half"], labels),
    pairs="fixed",
    noun="split halves",
    suits=lambda study: study.judgments["annotator"].nunique() > 1,
    tab="reliability",
    order=80,
    methods={"split_half": _methods},
)
