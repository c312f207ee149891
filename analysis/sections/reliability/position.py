"""The position bias section."""

import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.document import Figure, Section
from analysis.phrases import chance, count, listed, percent, some_of
from analysis.reliability.position import position
from analysis.rendering import tabulating as t
from analysis.rendering.figures import MAX_LABELLED_ROWS, Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import ANNOTATOR, KPI, Labels, Written, empty_section, low_and_high
from analysis.sections.reliability.ties import has_ties
from analysis.sections.spec import SectionSpec

_TITLE = "Position bias"
_PARAGRAPHS = (
    "With sides drawn at random, an annotator with no habit chooses the left text half of the "
    "time. The verdict rests on the adjusted share: the effects model's chance of choosing the "
    "left of two equal texts, which holds even where sides were not randomised.",
    "A raw share's interval and binomial p take judgments as independent. That suits one "
    "annotator, but not several together. Holm's p allows for the number of tests.",
)
_TIES = "A tie counts as half a choice of each side, and the binomial test leaves ties out."
_METHODS = (
    "Position bias was judged by the 95% interval of the effects model's term for the side shown."
)
_ANNOTATOR_METHODS = (
    "Where sides were balanced, each annotator's share of left choices was tested by an exact "
    "binomial test, with Holm's correction."
)
_SHARE = (
    t.whole("Judgments", "n"),
    t.share("Left chosen", "left_share"),
    *low_and_high(percent),
    t.share("Chance", "chance"),
    t.p_value("p", "p"),
)


def write(rows: pd.DataFrame, by_annotator: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty_section("position", _TITLE)
    rows, by_annotator = labels.arranged(rows), labels.arranged(by_annotator, "annotator")
    adjusted = (
        t.share("Adjusted share", "adjusted_share"),
        t.share("Adjusted low", "adjusted_low"),
        t.share("Adjusted high", "adjusted_high"),
    )
    holm = t.p_value("Holm's p", "holm_p")
    tables = (
        t.frame_table("Choices of the left text", rows, KPI, *_SHARE, *adjusted),
        t.frame_table(
            "Choices of the left text by annotator", by_annotator, ANNOTATOR, KPI, *_SHARE, holm
        ),
    )
    alarms, advice, trust = [], [], ""
    biased = rows[(rows["adjusted_low"] > 0.5) | (rows["adjusted_high"] < 0.5)]
    if shares := [
        f"{chance(r['adjusted_share'])} for {r['kpi_name']}" for _, r in biased.iterrows()
    ]:
        alarms.append(
            "Annotators favour one side. Of two equal texts, the chance of choosing the left is "
            f"{listed(shares)}, against 50% with no habit. The effects model allows for this."
        )
    # Where sides were not randomised, a lopsided share may be the texts' doing.
    testable = by_annotator["kpi"].isin(rows.loc[rows["sides_balanced"], "kpi"])
    lopsided = by_annotator[testable & (by_annotator["holm_p"] < SIGNIFICANCE)]
    if names := list(lopsided["annotator"].unique()):
        alarms.append(
            f"{count(len(names), 'annotator')} chose one side more often than luck explains "
            f"(Holm's p < {SIGNIFICANCE}): {some_of(names, 5)}."
        )
        advice.append("Look at the work of those who favour one side before relying on it.")
        everyone = count(by_annotator["annotator"].nunique(), "annotator")
        trust = f"{len(names):,} of {everyone} chose one side more often than luck explains."
    findings = alarms or [
        "Once the texts are allowed for, there is no clear bias towards one side."
    ]
    figures = (_figure(by_annotator, labels),)
    paragraphs = (*_PARAGRAPHS, _TIES) if has_ties(rows) else _PARAGRAPHS
    section = Section("position", _TITLE, paragraphs, figures, tables, tuple(findings))
    return Written(section, certainty=tuple(alarms), advice=tuple(advice), trust=trust)


def _figure(rows: pd.DataFrame, labels: Labels) -> Figure:
    columns = "annotator", "left_share", "chance", "low", "high"
    panels = {
        title: list(map(Estimate, *(own[column] for column in columns)))
        for title, own in labels.panels(rows)
    }
    caption = "Each annotator's share of left choices, with its 95% interval."
    if max(map(len, panels.values())) > MAX_LABELLED_ROWS:
        caption += " Annotators are sorted by that share and named in the table."
    svg = dot_plot(panels, measure="Share choosing left", rows="Annotator", limits=(0, 1))
    return Figure(svg, caption)


def _annotator_methods(report: ReportData) -> str:
    return _ANNOTATOR_METHODS if report.tables["position"]["sides_balanced"].any() else ""


SECTION = SectionSpec(
    "position",
    compute=lambda study: position(study.judgments, study.fits()),
    write=lambda report, labels: write(
        report.tables["position"], report.tables["position_by_annotator"], labels
    ),
    other_tables=("position_by_annotator",),
    tab="reliability",
    order=100,
    methods={"position": _METHODS, "position_by_annotator": _annotator_methods},
)
