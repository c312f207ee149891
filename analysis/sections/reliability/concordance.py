"""The concordance section."""

from dataclasses import replace

import pandas as pd

from analysis.document import Figure, Section
from analysis.phrases import count, number
from analysis.reliability.concordance import concordance
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import CLAIM, KPI, Labels, Written, above_chance, empty_section
from analysis.sections.reliability.trust import beyond_chance
from analysis.sections.spec import SectionSpec

_TITLE = "Agreement between annotators"
_NO_W = "W is not given here: it needs two annotators, and texts seen by all."
_UNMEASURED = (
    "Agreement between annotators' rankings cannot be measured: it needs at least two who saw "
    "several of the same texts."
)


def write(
    rows: pd.DataFrame, halves: pd.DataFrame | None, labels: Labels, permutations: int
) -> Written:
    if rows.empty:
        return empty_section("concordance", _TITLE)
    known = rows.dropna(subset="w")
    if known.empty:
        by_halves = halves is not None and halves["rho"].notna().any()
        written = empty_section("concordance", _TITLE, _NO_W)
        return written if by_halves else replace(written, certainty=(_UNMEASURED,))
    paragraphs = (
        "Kendall's W compares the annotators' rankings of the texts that all of them saw. It is "
        "1 when the rankings are identical. Unrelated rankings give 1 divided by the number of "
        "annotators, or less where ranks tie. The p-value comes from "
        f"{count(permutations, 'shuffle')} of each annotator's ranks.",
    )
    table = t.frame_table(
        "Kendall's W",
        labels.arranged(rows, "claim"),
        CLAIM,
        KPI,
        t.whole("Common texts", "n_texts"),
        t.decimal("W", "w", 3),
        t.decimal("Chance", "chance_w", 3),
        t.p_value("p", "p"),
    )
    figure = by_claim(rows, labels, "w", "Kendall's W", lowest=0)
    w, chance = number(known["w"].mean()), number(known["chance_w"].mean())
    finding = (
        f"Agreement between annotators averages W = {w}, against {chance} by chance and 1 for "
        f"identical rankings. It is {above_chance(known['p'], 'claim-KPI combination')}."
    )
    return Written(
        Section("concordance", _TITLE, paragraphs, (figure,), (table,)),
        certainty=(finding,),
        trust=beyond_chance("agree", known["p"], "test", f"Kendall's W {w}, against {chance}"),
    )


def by_claim(rows: pd.DataFrame, labels: Labels, column: str, measure: str, lowest: int) -> Figure:
    panels = {
        title: list(map(Estimate, panel["claim"], panel[column], panel[f"chance_{column}"]))
        for title, panel in labels.panels(rows)
    }
    svg = dot_plot(panels, measure=measure, rows="Claim", limits=(lowest, 1))
    return Figure(svg, f"{measure} for each claim, beside chance.")


def _methods(report: ReportData) -> str:
    if report.tables["concordance"]["w"].isna().all():
        return ""
    return (
        "Concordance is Kendall's W over the annotators' Bradley-Terry rankings, tested by "
        f"{count(report.settings.concordance_permutations, 'permutation')}."
    )


SECTION = SectionSpec(
    "concordance",
    compute=lambda study: concordance(
        study.judgments,
        seed=study.settings.seed,
        permutations=study.settings.concordance_permutations,
    ),
    write=lambda report, labels: write(
        report.tables["concordance"],
        report.split_half,
        labels,
        report.settings.concordance_permutations,
    ),
    pairs="fixed",
    essential=True,
    tab="paper",
    order=70,
    methods={"concordance": _methods},
)
