"""A leaderboard's figures and tables. They take any judge's: people's, or a model's."""

from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd
from scipy import special

from analysis.document import Figure, Table
from analysis.phrases import count
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.rendering.leaderboard_figures import standings_plot
from analysis.sections.parts import KPI, Labels, component_field, low_and_high
from analysis.sections.systems.board import Board, theme_leaders

MAX_DRAWN = 60
_ON_A_CARD = 5
_STRENGTH = t.decimal("Strength", "strength", 2), *low_and_high()
_RANGE = t.whole("Best rank", "rank_low"), t.whole("Worst rank", "rank_high")


def card(board: Board) -> Figure | None:
    """The first few, for a report's first screen."""
    if not board.linked:
        return None
    rows = board.rows.head(_ON_A_CARD)
    which = f"the first {len(rows)}" if len(rows) < len(board.rows) else f"each {board.noun}"
    if board.scope["one_sided"]:
        # The strengths' intervals are then the prior's, and would hide a plain result.
        estimates = list(map(Estimate, rows["condition"], 100 * rows["win_rate"], repeat(50.0)))
        measure, caption = "Win rate, in %", f"the win rate of {which}."
    else:
        share, low, high = (100 * special.expit(rows[key]) for key in ("strength", "low", "high"))
        estimates = list(map(Estimate, rows["condition"], share, repeat(50.0), low, high))
        measure = f"% of wins against an average {board.noun}"
        caption = f"how often {which} would beat an average one. Bars are 95% intervals."
    svg = dot_plot(
        {board.title: estimates}, measure=measure, rows=board.noun, baseline="Even", compact=True
    )
    return Figure(svg, f"{board.title}: {caption}")


def standings_figure(board: Board) -> Figure:
    rows = board.rows[board.rows["component"] == 1]
    caption = f"{board.title}: each {board.noun}'s strength with its 95% interval, and its record."
    caption += " Only the largest linked group is drawn." * (not board.linked)
    if len(rows) > MAX_DRAWN:
        caption += f" These are the first {MAX_DRAWN} of {count(len(rows), board.noun)}."
    adjusted = board.at_equal_length.set_index("condition")["strength"]
    rows = rows.assign(at_equal_length=rows["condition"].map(adjusted).astype(float))
    shown = ["condition", "strength", "low", "high", "at_equal_length", "wins", "ties", "losses"]
    return Figure(standings_plot(rows[shown].head(MAX_DRAWN), title=board.title), caption)


def standings_table(rows: pd.DataFrame, labels: Labels, noun: str) -> Table:
    """Of the table `leaderboard`."""
    outcomes = {"Won": "wins", "Tied": "ties", "Lost": "losses"}
    rows = labels.arranged(rows).assign(**{key: rows[n] / rows["n"] for key, n in outcomes.items()})
    shares = [t.share(key, key) for key in outcomes] if rows["ties"].any() else []
    fields = (
        *(KPI, *component_field(rows), t.whole("Rank", "rank"), _name(noun), *_STRENGTH, *_RANGE),
        *(t.share("Win rate", "win_rate"), *shares),
        *(t.whole("Judgments", "n"), t.whole("Claims", "n_claims")),
    )
    return replace(t.frame_table("Leaderboard", rows, *fields), collapsed=False)


def length_table(rows: pd.DataFrame, labels: Labels, noun: str) -> Table:
    """Of the table `leaderboard_at_equal_length`."""
    ranks = t.whole("Rank", "rank"), t.whole("Rank as judged", "plain_rank")
    length = t.decimal("Mean length in characters", "mean_length", 0)
    fields = KPI, *component_field(rows), *ranks, _name(noun), *_STRENGTH, *_RANGE, length
    return t.frame_table("At equal length", labels.arranged(rows), *fields)


def theme_tables(rows: pd.DataFrame, labels: Labels, noun: str) -> list[Table]:
    """Of the table `leaderboard_by_theme`."""
    rows = labels.arranged(rows)
    rows["theme"] = np.where(rows["theme"] == "", "(no theme)", rows["theme"])
    where = KPI, t.KeyField("Theme", "theme")
    figures = _name(noun), *_STRENGTH, *_RANGE, t.share("Win rate", "win_rate")
    sizes = t.whole("Judgments", "n"), t.whole("Claims", "n_claims")
    place = *component_field(rows), t.whole("Rank", "rank")
    tables = [t.frame_table("By theme", rows, *where, *place, *figures, *sizes, collapsed=True)]
    if len(leaders := theme_leaders(rows)):
        tables.append(t.frame_table("In front in each theme", leaders, *where, *figures, *sizes))
    return tables


def _name(noun: str) -> t.KeyField:
    return t.KeyField(noun.capitalize(), "condition")
