"""One measure's effects, with what the sections need to put them into words."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from analysis.experiments.conclusions import LOWERED, RAISED, conclusions
from analysis.experiments.responses import HIGHER, LOWER
from analysis.phrases import number
from analysis.rendering.forest import Effect, Panel
from analysis.rendering.tabulating import KeyField
from analysis.sections.data import ReportData
from analysis.sections.parts import Labels, low_and_high

CONDITION = KeyField("Condition", "condition")
MAX_DRAWN = 40
HOLLOW = "A hollow dot could be luck. Bars are 95% intervals."
Row = Mapping[Any, Any]


@dataclass(frozen=True, eq=False)
class Outcome:
    slug: str
    title: str
    # Its row of the table `measures`.
    about: Row
    # Its rows of `condition_effects`, and of the same without the excluded.
    given: pd.DataFrame
    without_excluded: pd.DataFrame

    @property
    def aim(self) -> str:
        return str(self.about["aim"])

    @property
    def noun(self) -> str:
        """Its name inside a sentence."""
        name = self.title.lower() if self.title[1:].islower() else self.title
        return "the outcome" if name == "outcome" else name

    @property
    def digits(self) -> int:
        """Enough for two figures of a small effect."""
        small = self.about["small"]
        return min(max(1, 1 - math.floor(math.log10(small) + 0.3)), 6) if small > 0 else 1

    @property
    def wrong_way(self) -> str:
        """The conclusion that is a backfire, or "" where there is no aim."""
        return {LOWER: RAISED, HIGHER: LOWERED}.get(self.aim, "")

    @cached_property
    def arms(self) -> pd.DataFrame:
        """With their `conclusion`. The best come first, or with no aim the highest."""
        return self.concluded(self.given)

    def concluded(self, effects: pd.DataFrame) -> pd.DataFrame:
        effects = effects.sort_values("effect", ascending=self.aim == LOWER, kind="stable")
        return effects.assign(conclusion=conclusions(effects, self.about["small"]))

    def those(self, conclusion: str) -> list[Row]:
        """The arms with it, the largest effect first."""
        arms = self.arms[self.arms["conclusion"] == conclusion]
        return list(arms.sort_values("effect", key=abs, ascending=False).to_dict("records"))

    def points(self, value: float) -> str:
        return f"{number(value, self.digits)} points"

    def signed(self, row: Row) -> str:
        """An effect with its interval."""
        effect, low, high = (f"{row[k]:+z.{self.digits}f}" for k in ("effect", "low", "high"))
        interval = "" if math.isnan(row["low"]) else f" (95% interval {low} to {high})"
        return f"{effect} points{interval}"

    def size(self, row: Row) -> str:
        """The same after "lowered it by", for an effect whose interval is on one side of 0."""
        low, high = (
            number(end, self.digits) for end in sorted(map(abs, (row["low"], row["high"])))
        )
        return f"{self.points(abs(row['effect']))} (95% interval {low} to {high})"

    def fields(
        self, title: str = "Effect", key: str = "effect", prefix: str = ""
    ) -> list[KeyField]:
        shown = partial(number, digits=self.digits + 1)
        return [KeyField(title, key, shown), *low_and_high(shown, prefix)]

    def panel(self, arms: pd.DataFrame, general: bool = False, title: str = "") -> Panel:
        effects = [
            Effect(
                arm["condition"],
                arm["effect"],
                arm["low"],
                arm["high"],
                arm["general_low"] if general else math.nan,
                arm["general_high"] if general else math.nan,
                sure=arm["conclusion"] in (LOWERED, RAISED),
                harmful=arm["conclusion"] == self.wrong_way,
            )
            for arm in arms.to_dict("records")
        ]
        return Panel(effects, self.axis, title, self.digits, HOLLOW)

    @property
    def axis(self) -> str:
        better = f"; {self.aim} is better" * bool(self.aim)
        return f"Points against the control{better}"


def outcomes(report: ReportData, labels: Labels) -> Iterator[Outcome]:
    """Those with an arm besides the control, in the researcher's order."""
    tables = report.tables
    if "condition_effects" not in tables:
        return
    everyone, without = tables["condition_effects"], tables["effects_without_excluded"]
    for title, rows in labels.panels(tables["measures"].rename(columns={"measure": "kpi"})):
        about = rows.to_dict("records")[0]
        slug = about["kpi"]
        if len(given := everyone[everyone["measure"] == slug]):
            title = title[0].upper() + title[1:]
            yield Outcome(slug, title, about, given, without[without["measure"] == slug])


def at_both_ends(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """The first and the last, where there are too many to draw."""
    return rows if len(rows) <= most else pd.concat([rows.head(most // 2), rows.tail(most // 2)])
