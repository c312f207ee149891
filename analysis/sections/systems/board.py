"""One KPI's part of the leaderboard's tables, and what can be said of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.phrases import count, counted_share, listed, number, these
from analysis.ranking.systems.length import REASONS
from analysis.ranking.systems.spread import MANY_ANNOTATORS
from analysis.sections.parts import Labels

_NAMED = 4


@dataclass(frozen=True, eq=False)
class Board:
    kpi: str
    title: str
    # What the study calls a condition.
    noun: str
    rows: pd.DataFrame
    # Of the largest component.
    scope: pd.Series
    length: pd.Series
    at_equal_length: pd.DataFrame
    by_theme: pd.DataFrame

    @property
    def linked(self) -> bool:
        return bool(self.rows["component"].max() == 1)

    @property
    def leaders(self) -> list[str]:
        return _firsts(self.rows) if self.linked else []

    @property
    def clear(self) -> bool:
        """One claim's texts can be told apart, but they cannot speak for their systems."""
        return self.linked and self.rows["rank_high"].iloc[0] == 1 and self.scope["n_claims"] > 1

    @property
    def finding(self) -> str:
        noun, first = self.noun, self.rows.iloc[0]
        if not self.linked:
            return f"No best {noun} can be named."
        if self.scope["ties"] == self.scope["n"]:
            return f"No {noun} is in front: every judgment was a tie."
        if len(self.leaders) > 1:
            return f"No {noun} is in front: {_few(self.leaders)} are level."
        record = f"with a win rate of {counted_share(first['win_rate'])}"
        if first["wins"] == first["n"]:
            record = f"which won every comparison ({first['n']:,})"
        elif first["ties"]:
            record += " (a tie counts half)"
        standing = f"best {noun}" if self.clear else f"{noun} in front"
        return f"The {standing} is {first['condition']}, {record}."

    @property
    def certainty(self) -> str:
        if not self.linked:
            return f"The {self.noun}s fall into groups that never met."
        others = self.rows.iloc[1:]
        rivals = list(others.loc[~others["behind_first"].astype(bool), "condition"])
        if len(self.leaders) > 1:
            verdict = ""
        elif self.clear:
            verdict = f"Clear: its lead over every other {self.noun} is beyond chance. "
        elif rivals:
            verdict = f"No clear winner yet: its lead over {_few(rivals)} could be chance. "
        else:
            verdict = f"No clear winner: one claim cannot show which {self.noun} is best. "
        n, claims = self.scope["n_annotators"], self.scope["n_claims"]
        people = f"annotators like these {n:,}" if n >= MANY_ANNOTATORS else these(n, "annotator")
        material = f"claims like these {claims:,}" if claims > 1 else "this claim"
        return f"{verdict}Describes {people}, on {material}."

    @property
    def cautions(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.length_caution]))

    @property
    def length_caution(self) -> str:
        """Where the lead may be that of longer or shorter texts, and not of better ones."""
        if len(self.leaders) != 1:
            return ""
        if self.length["reason"] == "confounded":
            return f"Length goes so closely with the {self.noun} that it may explain the ranking."
        if self.at_equal_length.empty:
            return ""
        first = self.at_equal_length.iloc[0]
        # Among equals the lead changes by chance, which says nothing of length.
        matters = self.length["low"] > 0 or self.length["high"] < 0
        if first["condition"] != self.leaders[0] and (matters or self.clear):
            return f"At equal length, {first['condition']} is in front."
        if self.clear and first["rank_high"] > 1 and matters:
            return "At equal length, its lead is no longer clear."
        return ""

    @property
    def on_length(self) -> str:
        if reason := self.length["reason"]:
            why = REASONS[reason].replace("condition", self.noun)
            return f"Length is not controlled for: {why}."
        effect, low, high = (number(self.length[key]) for key in ("effect", "low", "high"))
        rows = self.at_equal_length[self.at_equal_length["component"] == 1]
        moved = int((rows["rank"] != rows["plain_rank"]).sum())
        order = "the order stays as it is"
        if moved:
            order = f"{moved:,} of {count(len(rows), self.noun)} change places"
            order += f", with {_few(_firsts(rows))} in front" * self.linked
        return (
            f"Twice the length is worth {effect} in strength (95% interval {low} to {high}). "
            f"At equal length, {order}."
        )

    @property
    def on_themes(self) -> str:
        if self.by_theme.empty or len(self.leaders) != 1:
            return ""
        leaders = theme_leaders(self.by_theme)
        own = int((leaders["condition"] == self.leaders[0]).sum())
        themes = count(self.by_theme["theme"].nunique(), "theme")
        return f"{self.leaders[0]} is in front in {own:,} of {themes}."


def boards(tables: Mapping[str, pd.DataFrame], labels: Labels, noun: str) -> Iterator[Board]:
    """`tables` are those of `ranking.systems.leaderboard`."""
    for title, rows in labels.panels(tables["leaderboard"]):
        kpi = rows["kpi"].iloc[0]
        scope, length, at_equal_length, by_theme = (
            tables[key][tables[key]["kpi"] == kpi]
            for key in (
                "leaderboard_scope",
                "length_effect",
                "leaderboard_at_equal_length",
                "leaderboard_by_theme",
            )
        )
        yield Board(
            kpi, title, noun, rows, scope.iloc[0], length.iloc[0], at_equal_length, by_theme
        )


def theme_leaders(by_theme: pd.DataFrame) -> pd.DataFrame:
    """The first row of each KPI and theme in which one condition leads all others."""
    each = by_theme.assign(first=by_theme["rank"] == 1).groupby(["kpi", "theme"])
    return by_theme[(by_theme["rank"] == 1) & (each["first"].transform("sum") == 1)]


def _firsts(rows: pd.DataFrame) -> list[str]:
    return list(rows.loc[rows["rank"] == 1, "condition"])


def _few(names: Sequence[str]) -> str:
    if len(names) <= _NAMED:
        return listed(names)
    return listed([*names[: _NAMED - 1], count(len(names) - _NAMED + 1, "other")])
