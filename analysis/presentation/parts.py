"""What the section writers share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.document import Column, Section, Table
from analysis.judgments import natural_key
from analysis.phrases import count, number
from analysis.results import SIGNIFICANCE

MAX_OPEN_ROWS = 12


@dataclass(frozen=True)
class Written:
    """A section, and its sentences for the opening summary."""

    section: Section
    findings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Field:
    """A table column: its title, the frame's column and, for a number, how to print it."""

    title: str
    source: str
    as_text: Callable[[Any], str] | None = None


@dataclass(frozen=True)
class Labels:
    kpi_names: Mapping[str, str]
    wording: Mapping[tuple[str, str], str]

    def arranged(self, frame: pd.DataFrame, *outer: str) -> pd.DataFrame:
        """With a `kpi_name` column, sorted by the `outer` columns and then in the KPIs' order."""
        unnamed = sorted(set(frame["kpi"]) - set(self.kpi_names), key=natural_key)
        orders = {column: sorted(set(frame[column]), key=natural_key) for column in outer}
        orders["kpi"] = [*self.kpi_names, *unnamed]
        frame = frame.assign(kpi_name=[self.kpi_names.get(kpi, kpi) for kpi in frame["kpi"]])
        return frame.sort_values(
            list(orders),
            key=lambda c: c.map({value: i for i, value in enumerate(orders[str(c.name)])}),
            kind="stable",
        )

    def panels(self, frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each KPI's rows under a title of its own, even if two KPIs share a name."""
        names = list(self.kpi_names.values())
        for kpi, rows in self.arranged(frame).groupby("kpi", sort=False):
            name = rows["kpi_name"].iloc[0]
            yield f"{name} ({kpi})" if names.count(name) > 1 else name, rows


def table(title: str, frame: pd.DataFrame, *fields: Field, collapsed: bool = False) -> Table:
    cells = (map(field.as_text or str, frame[field.source]) for field in fields)
    return Table(
        title,
        tuple(Column(field.title, numeric=field.as_text is not None) for field in fields),
        tuple(zip(*cells, strict=True)),
        collapsed=collapsed or len(frame) > MAX_OPEN_ROWS,
    )


def whole(value: int) -> str:
    return f"{value:,}"


def three_places(value: float) -> str:
    return number(value, 3)


def above_chance(p_values: pd.Series, noun: str) -> str:
    """How many tests pass, beside how many would with random choices."""
    return (
        f"above chance (p < {SIGNIFICANCE}) in {int((p_values < SIGNIFICANCE).sum()):,} of "
        f"{count(len(p_values), noun)}, where luck alone passes up to 1 in {1 / SIGNIFICANCE:.0f}"
    )


def empty(key: str, title: str) -> Written:
    return Written(Section(key, title, ("No judgments apply to this section.",)))
