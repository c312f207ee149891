"""Plots and tables of rows that each hold one statistic of one KPI."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agents.kinds.judge.presentation import sentences as say
from analysis.document import Table
from analysis.phrases import MISSING, number
from analysis.rendering import tabulating as t

if TYPE_CHECKING:
    from analysis.rendering.figures import Estimate

Names = Mapping[str, str]


@dataclass(frozen=True)
class Measures:
    rows: Sequence[t.Row]
    # Of the KPIs to show.
    names: Names

    def of(self, kpi: str, *statistics: str) -> list[t.Row]:
        return [row for name in statistics for row in t.where(self.rows, kpi=kpi, statistic=name)]

    def plot(self, labels: Names, measure: str) -> str:
        from analysis.rendering.figures import dot_plot

        panels = {
            name: [estimate(labels[row["statistic"]], row) for row in self.of(slug, *labels)]
            for slug, name in self.names.items()
        }
        return dot_plot(panels, measure=measure, rows="Judge", limits=(0, 1))

    def table(self, title: str, labels: Names) -> Table:
        rows = [row for slug in self.names for row in self.of(slug, *labels)]
        naming = t.text("KPI", "kpi", self.names), t.text("Statistic", "statistic", labels)
        return t.table(title, rows, *naming, *figures("Value"), collapsed=True)


def estimate(label: str, row: t.Row) -> "Estimate":
    from analysis.rendering.figures import Estimate

    return Estimate(label, *(t.or_nan(row[key]) for key in ("value", "chance", "low", "high")))


def figures(title: str) -> list[t.Field]:
    def shown(row: t.Row, key: str) -> str:
        statistic = row.get("statistic", "")
        if statistic == "left_lead":
            return number(t.or_nan(row[key]), 1)
        return say.points(row[key]) if statistic.endswith("less_people") else say.share(row[key])

    def interval(row: t.Row) -> str:
        return MISSING if row["low"] is None else f"{shown(row, 'low')} to {shown(row, 'high')}"

    return [
        t.whole("Pairs", "n_pairs"),
        (title, lambda row: shown(row, "value"), True),
        ("95% interval", interval, True),
        ("Chance", lambda row: shown(row, "chance"), True),
    ]
