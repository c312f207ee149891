"""The ratings section: each condition's mean, and the differences between conditions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from analysis.document import Answer, Figure, Section, Table
from analysis.phrases import count, listed, number
from analysis.ratings.means import COLUMNS, mean_ratings
from analysis.rendering import tabulating as t
from analysis.rendering.figures import MAX_LABELLED_ROWS, Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import KPI, Labels, Written, empty_section, low_and_high
from analysis.sections.ratings.verdict import Verdict, digits_for, verdicts
from analysis.sections.spec import SectionSpec

_TITLE = "Mean ratings"
_ON_A_CARD = 5
_PARAGRAPHS = (
    "Some annotators rate everything higher than others do. That offset is taken off each rating "
    "first, so that it does not matter who happened to get a text. A condition's mean is then the "
    "mean of its texts, however often each was rated. The raw mean has the offsets left in.",
    "The intervals allow for having asked only these annotators and tried only these claims, so "
    "they are wide where either are few. Two means can overlap and still differ clearly, since "
    "the same people rated both: read the table of differences. Its adjusted p allows for the "
    "number of comparisons on that KPI, and its intervals do not.",
)


def write(report: ReportData, labels: Labels) -> Written:
    if report.tables["ratings"].empty:
        return empty_section("ratings", _TITLE, "No ratings count yet.")
    each = list(verdicts(report, labels))
    digits = digits_for(report.tables["rating_scales"])
    tables = [_means_table(pd.concat(one.rows for one in each), digits)]
    if len(gaps := report.tables["rating_differences"]):
        tables.append(_differences_table(labels.arranged(gaps), digits))
    figures = tuple(_figure(one) for one in each if len(one.rows) > 1)
    return Written(
        Section("ratings", _TITLE, _PARAGRAPHS, figures, tuple(tables)),
        findings=tuple(f"{one.title}: {one.finding} {one.certainty}" for one in each),
        advice=_advice(each),
        answers={
            one.kpi: Answer(one.title, one.finding, one.certainty, _card(one)) for one in each
        },
    )


def _names(rows: pd.DataFrame) -> pd.Series:
    unnamed = "(no condition)" if (rows["condition"] != "").any() else "All texts"
    return rows["condition"].replace("", unnamed)


def _estimates(rows: pd.DataFrame) -> list[Estimate]:
    marks = zip(_names(rows), rows["mean"], rows["low"], rows["high"], strict=True)
    return [Estimate(name, mean, low=low, high=high) for name, mean, low, high in marks]


def _plot(one: Verdict, most: int, compact: bool) -> Figure:
    svg = dot_plot(
        {one.title: _estimates(one.rows)[:most]},
        measure=one.measure,
        rows="Condition",
        limits=one.limits,
        stacked=True,
        compact=compact,
    )
    caption = f"{one.title}: mean ratings with annotators' offsets removed."
    caption += " Bars are 95% intervals." * bool(one.rows["low"].notna().any())
    if len(one.rows) > most:
        caption += f" These are the {one.end} {most} of {count(len(one.rows), 'condition')}."
    return Figure(svg, caption)


def _card(one: Verdict) -> Figure:
    return _plot(one, _ON_A_CARD, compact=True)


def _figure(one: Verdict) -> Figure:
    return _plot(one, MAX_LABELLED_ROWS, compact=False)


def _means_table(rows: pd.DataFrame, digits: int) -> Table:
    mean = t.decimal("Mean", "mean", digits)
    fields = (
        *(
            KPI,
            t.KeyField("Condition", "condition"),
            mean,
            *low_and_high(partial(number, digits=digits)),
        ),
        *(t.decimal("Raw mean", "raw_mean", digits), t.whole("Ratings", "n")),
        *(t.whole("Texts", "n_texts"), t.whole("Claims", "n_claims")),
        t.whole("Annotators", "n_annotators"),
    )
    table = t.frame_table("Means by condition", rows.assign(condition=_names(rows)), *fields)
    return replace(table, collapsed=len(rows) > MAX_LABELLED_ROWS)


def _differences_table(rows: pd.DataFrame, digits: int) -> Table:
    difference = t.decimal("Difference", "difference", digits)
    fields = (
        *(KPI, t.KeyField("Higher", "condition"), t.KeyField("Lower", "other")),
        *(difference, *low_and_high(partial(number, digits=digits))),
        *(t.p_value("p", "p"), t.p_value("Adjusted p", "p_adjusted")),
    )
    return t.frame_table("Differences between conditions", rows, *fields)


def _advice(each: Sequence[Verdict]) -> tuple[str, ...]:
    steps: dict[str, list[str]] = {}
    for one in each:
        steps.setdefault(one.advice, []).append(one.title)
    return tuple(f"For {listed(titles)}, {step}." for step, titles in steps.items())


def _methods(report: ReportData) -> str:
    said = (
        "We took each annotator's offset off their ratings, as predicted by a linear mixed model "
        "with a mean for each condition and random effects of annotators, claims and texts. "
        "A condition's mean was the mean of its texts' means."
    )
    if report.tables["ratings"]["low"].isna().all():
        return said
    units = "claim" if (report.tables["rating_scales"]["n_claims"] > 1).any() else "text"
    return (
        f"{said} Its 95% interval used standard errors clustered by both annotator and {units}, "
        "with a small-sample correction and Student's t."
    )


def _methods_of_differences(report: ReportData) -> str:
    return (
        "We tested the difference of each two conditions in the same way, with Holm's adjustment "
        "within each scale."
    ) * bool(report.tables["rating_differences"]["p"].notna().any())


SECTION = SectionSpec(
    "ratings",
    lambda study: mean_ratings(study.rows),
    write,
    other_tables=tuple(key for key in COLUMNS if key != "ratings"),
    essential=True,
    order=10,
    progress="Computing mean ratings",
    noun="mean ratings",
    methods={"ratings": _methods, "rating_differences": _methods_of_differences},
)
