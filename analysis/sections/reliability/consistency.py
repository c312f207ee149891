"""The consistency section."""

import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.document import Figure, Section
from analysis.phrases import count, number
from analysis.reliability.consistency import UNINFORMATIVE_CHANCE, consistency
from analysis.rendering import tabulating as t
from analysis.rendering.figures import MAX_LABELLED_ROWS, Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import (
    ANNOTATOR,
    CLAIM,
    KPI,
    Labels,
    Written,
    above_chance,
    empty_section,
)
from analysis.sections.reliability.trust import beyond_chance
from analysis.sections.spec import SectionSpec

_TITLE = "Consistency of each annotator"
# Of all 10 pairs of five texts, shuffled choices are flawless 12% of the time.
_TOO_FEW_TO_PASS = 10


def write(
    rows: pd.DataFrame, labels: Labels, permutations: int, unit: str = "condition"
) -> Written:
    """`unit` is the name for one annotator's choices on a claim and KPI."""
    if rows.empty:
        return empty_section("consistency", _TITLE)
    if rows["r"].isna().all():
        return empty_section("consistency", _TITLE, "Every answer was a tie.")
    every, rows = rows, rows.dropna(subset="r")
    paragraphs = (
        "Rank-biserial r measures how often an annotator chose the text with the better record "
        "(wins minus losses) in their own choices. The record comes from those same choices, so "
        "random clicking scores well above 0. Read r against chance, never against a fixed "
        "threshold.",
        f"Chance is the mean r over {count(permutations, 'shuffle')} of the annotator's left and "
        f"right choices. A {unit} is one annotator, claim and KPI. The p-values are not "
        "adjusted for their number.",
    )
    r, chance = t.decimal("r", "r", 3), t.decimal("Chance", "chance_r", 3)
    tables = (
        t.frame_table(
            "Mean consistency by annotator",
            _by_annotator(rows),
            ANNOTATOR,
            r,
            chance,
            t.whole(f"{unit.capitalize()}s", "conditions"),
            t.whole(f"With p < {SIGNIFICANCE}", "passed"),
        ),
        t.frame_table(
            f"Consistency in each {unit}",
            labels.arranged(every, "annotator", "claim"),
            ANNOTATOR,
            CLAIM,
            KPI,
            t.whole("Pairs", "n_pairs"),
            t.whole("Texts", "n_texts"),
            r,
            chance,
            t.p_value("p", "p"),
            collapsed=True,
        ),
    )
    section = Section("consistency", _TITLE, paragraphs, (_figure(rows, labels),), tables)
    return Written(section, certainty=(_finding(rows, unit),), trust=_trust(rows))


def _trust(rows: pd.DataFrame) -> str:
    """Shown only where no section that compares annotators has anything to say."""
    informative = rows[rows["chance_r"] <= UNINFORMATIVE_CHANCE]
    if informative.empty:
        return "The annotators' reliability cannot be checked on these judgments."
    r, chance = (number(informative[column].mean()) for column in ("r", "chance_r"))
    return beyond_chance(
        "choose consistently", informative["p"], "test", f"r {r}, against {chance}"
    )


def _by_annotator(rows: pd.DataFrame) -> pd.DataFrame:
    return (
        rows.assign(passed=rows["p"] < SIGNIFICANCE)
        .groupby("annotator", sort=False, as_index=False)
        .agg(
            r=("r", "mean"),
            chance_r=("chance_r", "mean"),
            conditions=("r", "size"),
            passed=("passed", "sum"),
        )
    )


def _figure(rows: pd.DataFrame, labels: Labels) -> Figure:
    panels = {}
    for title, panel in labels.panels(rows):
        means = _by_annotator(panel)
        panels[title] = list(map(Estimate, means["annotator"], means["r"], means["chance_r"]))
    caption = "Each annotator's r beside chance, averaged over claims."
    if max(map(len, panels.values())) > MAX_LABELLED_ROWS:
        caption += " Annotators are sorted by r and named in the table."
    limits = min(0, rows["r"].min()), 1
    return Figure(dot_plot(panels, measure="Mean r", rows="Annotator", limits=limits), caption)


def _finding(rows: pd.DataFrame, unit: str) -> str:
    informative = rows[rows["chance_r"] <= UNINFORMATIVE_CHANCE]
    if informative.empty:
        return (
            "Consistency is uninformative so far: the same choices in a random order would give "
            f"r = {number(rows['chance_r'].mean())}."
        )
    finding = (
        f"Annotators' consistency averages r = {number(informative['r'].mean())}, against "
        f"{number(informative['chance_r'].mean())} by chance. "
        f"It is {above_chance(informative['p'], unit)}."
    )
    if informative["n_pairs"].median() <= _TOO_FEW_TO_PASS:
        finding += " Most have so few pairs that even flawless choices rarely pass."
    if len(informative) < len(rows):
        finding += f" This leaves out {count(len(rows) - len(informative), 'uninformative one')}."
    return finding


def _methods(report: ReportData) -> str:
    if report.tables["consistency"]["r"].isna().all():
        return ""
    return (
        "Each annotator's consistency is the rank-biserial correlation of their choices with "
        "their Copeland scores, tested by "
        f"{count(report.settings.consistency_permutations, 'permutation')}."
    )


SECTION = SectionSpec(
    "consistency",
    compute=lambda study: consistency(
        study.judgments,
        seed=study.settings.seed,
        permutations=study.settings.consistency_permutations,
    ),
    write=lambda report, labels: write(
        report.tables["consistency"],
        labels,
        report.settings.consistency_permutations,
        # The paper's word, unless the texts have conditions of their own.
        "case" if report.extent.conditions else "condition",
    ),
    pairs="fixed",
    essential=True,
    opens=False,
    tab="paper",
    order=60,
    methods={"consistency": _methods},
)
