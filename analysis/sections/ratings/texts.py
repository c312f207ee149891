"""The section on single texts' mean ratings."""

from functools import partial

import pandas as pd

from analysis.document import Answer, Figure, Reply, Section
from analysis.phrases import count, number
from analysis.ratings.texts import text_means
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import (
    CLAIM,
    KPI,
    Labels,
    Written,
    empty_section,
    low_and_high,
    text_fields,
)
from analysis.sections.ratings.verdict import Verdict, best_first, digits_for, verdicts
from analysis.sections.spec import SectionSpec

_TITLE = "Ratings of each text"
_DRAWN = 20
_PARAGRAPHS = (
    "Each text's mean has its annotators' offsets removed, and stays within the scale. Its "
    "interval is for annotators like these. It assumes that they differ about as much on this "
    "text as on the others, so it is too narrow for a text that divides people.",
    "Among many texts with a few ratings each, the first place goes partly by luck. Expect that "
    "text to do less well with new annotators.",
)


def write(report: ReportData, labels: Labels) -> Written:
    texts = report.tables["text_ratings"]
    if texts.empty:
        return empty_section("text_ratings", _TITLE, "No ratings count yet.")
    texts = labels.with_wording(labels.arranged(texts))
    each = [
        (one, best_first(texts[texts["kpi"] == one.kpi], one.scale["aim"]))
        for one in verdicts(report, labels)
    ]
    digits = digits_for(report.tables["rating_scales"])
    fields = (
        *(KPI, CLAIM, *text_fields(texts)),
        *[t.KeyField("Condition", "condition")] * bool((texts["condition"] != "").any()),
        *(t.decimal("Mean", "mean", digits), *low_and_high(partial(number, digits=digits))),
        *(t.decimal("Raw mean", "raw_mean", digits), t.whole("Ratings", "n")),
    )
    section = Section(
        "text_ratings",
        _TITLE,
        _PARAGRAPHS,
        tuple(_figure(one, rows) for one, rows in each),
        (t.frame_table("Means by text", pd.concat(rows for _, rows in each), *fields),),
        tuple(f"{one.title}: {_finding(one, rows)}" for one, rows in each),
    )
    # Where conditions are compared, one text would only distract from that answer.
    answers = {
        one.kpi: Answer(one.title, "", replies=_first_reply(one, rows))
        for one, rows in each
        if len(one.named) < 2
    }
    return Written(section, answers=answers)


def _level(rows: pd.DataFrame) -> int:
    """How many share the first place."""
    means = rows["mean"].round(9)
    return int((means == means.iloc[0]).sum())


def _finding(one: Verdict, rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    if (level := _level(rows)) > 1:
        return f"{level:,} texts share the {one.end} mean, {one.figure(first['mean'])}."
    return (
        f"Text {first['text']} of claim {first['claim']} is rated {one.end}, with a mean of "
        f"{one.mean_in_words(first)} from {count(first['n'], 'rating')}."
    )


def _first_reply(one: Verdict, rows: pd.DataFrame) -> tuple[Reply, ...]:
    first = rows.iloc[0]
    if len(rows) < 2 or _level(rows) > 1 or not first["wording"]:
        return ()
    note = (
        f"Rated {one.end} of {len(rows):,} texts: {one.figure(first['mean'])} from "
        f"{count(first['n'], 'rating')}. Luck has a part in that."
    )
    return (Reply(first["wording"], note),)


def _figure(one: Verdict, rows: pd.DataFrame) -> Figure:
    estimates = [
        Estimate(
            row["wording"] or f"Claim {row['claim']}, text {row['text']}",
            row["mean"],
            low=row["low"],
            high=row["high"],
        )
        for _, row in rows.head(_DRAWN).iterrows()
    ]
    svg = dot_plot(
        {one.title: estimates}, measure=one.measure, rows="Text", limits=one.limits, stacked=True
    )
    which = f"the {one.end} {_DRAWN} of {len(rows):,} texts" if len(rows) > _DRAWN else "each text"
    bars = " Bars are 95% intervals." * bool(rows["low"].notna().any())
    return Figure(svg, f"{one.title}: the mean rating of {which}.{bars}")


SECTION = SectionSpec(
    "text_ratings",
    lambda study: text_means(study.rows),
    write,
    brings=("ratings",),
    tab="rankings",
    order=20,
    progress="Computing each text's mean",
    noun="the texts' means",
)
