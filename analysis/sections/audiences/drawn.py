"""The tables and figures of a split, for each kind of main result."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from textwrap import shorten

import pandas as pd

from analysis.document import Figure, Table
from analysis.phrases import number, percent
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.parts import Labels, component_field, low_and_high

HOW_HIGH = "how high they rate"
_MOST_MARKS = 18
_MOST_PANELS = 6
_NAME_LENGTH = 22


@dataclass(frozen=True)
class View:
    # What the groups may differ in.
    subject: str
    # What a row is of, and the names of some rows.
    item: str
    names: Callable[[pd.DataFrame, Labels], Iterable[str]]
    # The figure's heading and column, and the prefix of its interval's columns.
    heading: str
    column: str
    interval: str = ""
    as_text: Callable[[float], str] = number
    baseline: tuple[str, float] = ("Average", 0)
    outcome: str = "KPI"

    def named(self, rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
        rows = labels.arranged(rows.rename(columns={"measure": "kpi"})).sort_index()
        return rows.assign(item=list(self.names(rows, labels)))


def _conditions(rows: pd.DataFrame, labels: Labels) -> Iterable[str]:
    return (name or "(none)" for name in rows["condition"])


def _combinations(rows: pd.DataFrame, labels: Labels) -> Iterable[str]:
    return map(labels.combination, rows["technique"], rows["style"])


def _texts(rows: pd.DataFrame, labels: Labels) -> Iterable[str]:
    for claim, text in zip(rows["claim"], rows["text"], strict=True):
        wording = shorten(labels.wording.get((claim, text), ""), 80, placeholder="…")
        yield f"{claim}/{text} {wording}".strip()


def _pairs(rows: pd.DataFrame, labels: Labels) -> Iterable[str]:
    return ("High-difference" if kind == "high" else kind.title() for kind in rows["pair_type"])


VIEWS = {
    "condition_effects": View(
        "the conditions' effects",
        "Condition",
        _conditions,
        "Effect in points",
        "effect",
        as_text=partial(number, digits=1),
        baseline=("Control", 0),
        outcome="Measure",
    ),
    "ratings": View(
        "how they rate one condition against another",
        "Condition",
        _conditions,
        "Mean rating",
        "mean",
        baseline=("", float("nan")),
        outcome="Scale",
    ),
    "leaderboard": View("the leaderboard", "Condition", _conditions, "Strength", "strength"),
    "validation": View(
        "accuracy", "Pairs", _pairs, "Accuracy", "accuracy", "pair_", percent, ("Chance", 0.5)
    ),
    "effects": View(
        "the techniques and styles that they prefer",
        "Combination",
        _combinations,
        "Effect",
        "effect",
    ),
    "strengths": View("the texts that they prefer", "Text", _texts, "Strength", "strength"),
}


def tests_table(tests: pd.DataFrame, view: View) -> Table:
    return t.frame_table(
        "Do the groups differ?",
        tests,
        t.text("Question", "question"),
        t.text(view.outcome, "kpi_name"),
        *[t.text("Difference in", "subject")] * (tests["subject"].nunique() > 1),
        t.whole("Groups", "n_groups"),
        t.p_value("p", "p"),
        t.p_value("Adjusted p", "p_adjusted"),
    )


def groups_table(rows: pd.DataFrame, view: View) -> Table:
    """Of one question. The groups of each item stand together."""
    together = rows.groupby(["kpi", "item"], sort=False).ngroup()
    return t.frame_table(
        f"By “{rows['question'].iloc[0]}”",
        rows.loc[together.sort_values(kind="stable").index],
        t.text(view.outcome, "kpi_name"),
        t.text(view.item, "item"),
        t.text("Group", "answer"),
        t.whole("People in the group", "n_people"),
        *(component_field(rows) if "component" in rows else ()),
        t.KeyField(view.heading, view.column, view.as_text),
        *low_and_high(view.as_text, view.interval),
    )


def groups_figure(rows: pd.DataFrame, view: View, labels: Labels) -> Figure:
    """Of one question: the items that lie furthest from the baseline, or highest."""
    panels, drawn = {}, 0
    for title, own in list(labels.panels(rows))[:_MOST_PANELS]:
        means = own.groupby("item", sort=False)[view.column].mean()
        # A condition that backfires matters as much as one that works.
        means = means.abs() if view.baseline[0] == "Control" else means
        most = max(1, _MOST_MARKS // own["answer"].nunique())
        items = means.index[means.rank(method="first", ascending=False, na_option="bottom") <= most]
        shown = pd.concat([own[own["item"] == item] for item in items])
        names = (
            f"{_cut(item)}: {answer}" if len(means) > 1 else answer
            for item, answer in zip(shown["item"], shown["answer"], strict=True)
        )
        ends = shown[f"{view.interval}low"], shown[f"{view.interval}high"]
        marks = names, shown[view.column], repeat(view.baseline[1]), *ends
        panels[title], drawn = list(map(Estimate, *marks)), drawn + len(shown)
    svg = dot_plot(
        panels, measure=view.heading, rows="Group", baseline=view.baseline[0], stacked=True
    )
    caption = f"{view.heading} by “{rows['question'].iloc[0]}”, with 95% intervals."
    return Figure(svg, caption + " The table has the rest." * (drawn < len(rows)))


def _cut(name: str) -> str:
    """So that the group's name still fits after it."""
    return name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH - 1]}…"
