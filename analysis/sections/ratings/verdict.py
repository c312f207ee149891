"""What one KPI's means by condition say, in sentences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.phrases import count, listed, number, these
from analysis.ratings.rows import LOWER
from analysis.sections.data import ReportData
from analysis.sections.parts import Labels

# With fewer, Student's t makes an interval much wider than its standard error suggests.
FEW = 5
_NAMED = 3


@dataclass(frozen=True, eq=False)
class Verdict:
    kpi: str
    title: str
    # The best first, by the scale's aim.
    rows: pd.DataFrame
    differences: pd.DataFrame
    scale: pd.Series

    @property
    def end(self) -> str:
        return "lowest" if self.scale["aim"] == LOWER else "highest"

    @property
    def limits(self) -> tuple[float, float] | None:
        ends = float(self.scale["scale_min"]), float(self.scale["scale_max"])
        return None if math.isnan(sum(ends)) else ends

    @property
    def named(self) -> pd.DataFrame:
        return self.rows[self.rows["condition"] != ""]

    @property
    def compares(self) -> bool:
        return not self.differences.empty

    @property
    def leaders(self) -> list[str]:
        means = self.named["mean"].round(9)
        return list(self.named.loc[means == means.iloc[0], "condition"])

    @property
    def lead(self) -> pd.Series:
        """The adjusted p of the first condition's difference from each other, by that one."""
        first, gaps = self.leaders[0], self.differences
        gaps = gaps[(gaps["condition"] == first) | (gaps["other"] == first)]
        rivals = gaps["other"].where(gaps["condition"] == first, gaps["condition"])
        return gaps["p_adjusted"].set_axis(rivals).reindex(self.named["condition"].iloc[1:])

    @property
    def clear(self) -> bool:
        return self.compares and bool((self.lead < SIGNIFICANCE).all())

    @property
    def finding(self) -> str:
        if len(self.named) < 2:
            means = (
                f"{self.mean_in_words(row)}{self._whose(row['condition'])}"
                for _, row in self.rows.iterrows()
            )
            return f"The mean rating is {listed(list(means))}."
        first = self.mean_in_words(self.named.iloc[0])
        if len(self.leaders) > 1:
            mean = self.figure(self.named["mean"].iloc[0])
            return f"No condition is rated {self.end}: {_few(self.leaders)} are level at {mean}."
        lead = f"The condition rated {self.end}"
        if not self.clear:
            lead = f"No condition is clearly rated {self.end}. In front"
        return f"{lead} is {self.leaders[0]}, with a mean of {first}."

    @property
    def certainty(self) -> str:
        n, claims = self.scale["n_annotators"], self.scale["n_claims"]
        general = self.rows["low"].notna().any()
        people = f"annotators like these {n:,}" if general else these(n, "annotator")
        texts = (
            f"claims like these {claims:,}" if general and claims > 1 else these(claims, "claim")
        )
        return f"{self._sureness}Describes {people}, on {texts}."

    @property
    def advice(self) -> str:
        if self.scale["n_annotators"] == 1:
            return "have more annotators rate the texts"
        if len(self.named) < 2:
            return "give the texts conditions, to compare groups of them"
        if self.clear:
            return "quote the means with their intervals"
        few = [
            noun for noun in ("annotators", "claims") if self.named[f"n_{noun}"].min() < FEW
        ] or ["annotators or claims"]
        return f"add {listed(few)} before calling one condition the best"

    def figure(self, value: float) -> str:
        return number(value, digits_for(self.scale.to_frame().T))

    def mean_in_words(self, row: pd.Series) -> str:
        mean, low, high = (self.figure(row[key]) for key in ("mean", "low", "high"))
        return mean if math.isnan(row["low"]) else f"{mean} (95% interval {low} to {high})"

    @property
    def measure(self) -> str:
        return "Mean rating" + (", {:g} to {:g}".format(*self.limits) if self.limits else "")

    @property
    def _sureness(self) -> str:
        if not self.compares or len(self.leaders) > 1:
            return ""
        if self.clear:
            return "Clear: its difference from every other condition is beyond chance. "
        if close := list(self.lead.index[self.lead >= SIGNIFICANCE]):
            return f"Its difference from {_few(close)} could be chance. "
        untested = list(self.lead.index[self.lead.isna()])
        return f"Its difference from {_few(untested)} cannot be tested. "

    def _whose(self, condition: str) -> str:
        return f" for {condition or 'the other texts'}" if len(self.named) else ""


def verdicts(report: ReportData, labels: Labels) -> Iterator[Verdict]:
    tables = report.tables
    scales, gaps = tables["rating_scales"].set_index("kpi"), tables["rating_differences"]
    for title, rows in labels.panels(tables["ratings"]):
        kpi = rows["kpi"].iloc[0]
        scale = scales.loc[[kpi]].iloc[0]
        yield Verdict(kpi, title, best_first(rows, scale["aim"]), gaps[gaps["kpi"] == kpi], scale)


def best_first(rows: pd.DataFrame, aim: str) -> pd.DataFrame:
    """Equal means keep their order, whatever rounding errors say."""
    return rows.sort_values("mean", ascending=aim == LOWER, kind="stable", key=lambda m: m.round(9))


def digits_for(scales: pd.DataFrame) -> int:
    """A scale from 0 to 100 needs one decimal, and a short or unknown one two."""
    return 1 if (scales["scale_max"] - scales["scale_min"] >= 50).all() else 2


def _few(names: Sequence[str]) -> str:
    if len(names) <= _NAMED:
        return listed(names)
    return listed([*names[: _NAMED - 1], count(len(names) - _NAMED + 1, "other")])
