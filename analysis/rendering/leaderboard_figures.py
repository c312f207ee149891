"""A leaderboard and its head-to-head matrix, each as an inline <svg> element."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.rendering.figure_sources import sourced
from analysis.rendering.svg import label, letters_wide, render

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# A larger matrix has colours alone.
MAX_NUMBERED = 12

_BLUE, _ORANGE, _GREY, _PALE = "#1d4ed8", "#c2410c", "#6b7280", "#d1d5db"
_NAME_LETTERS = 30


@sourced
def standings_plot(rows: pd.DataFrame, *, title: str) -> str:
    """Strengths with their intervals, beside the shares of wins, ties and losses.

    `rows` has condition, strength, low, high, wins, ties, losses and `at_equal_length`.
    """
    names = [label(name, _NAME_LETTERS) for name in rows["condition"]]
    places = np.arange(len(rows))

    def draw(figure: "Figure") -> None:
        from matplotlib.ticker import MaxNLocator

        left, right = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
        left.axvline(0, color=_GREY, lw=0.8)
        left.hlines(places, rows["low"], rows["high"], color=_BLUE, lw=1.2)
        left.plot(rows["strength"], places, "o", color=_BLUE, ms=4.5, label="Strength")
        if (adjusted := rows["at_equal_length"]).notna().any():
            left.plot(adjusted, places, "D", mec="black", mfc="none", ms=4, label="At equal length")
        left.set_title(label(title, 36), loc="left")
        left.set(xlabel="Strength (average 0)", ylim=(len(rows) - 0.4, -0.6))
        left.set_yticks(places, names)
        left.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        left.grid(axis="y")
        _draw_outcomes(right, rows)
        for axes in (left, right):
            axes.tick_params(axis="y", length=0)
            axes.spines["left"].set_visible(False)
        figure.legend(loc="outside lower center", ncols=5, handlelength=1, columnspacing=1)

    height = 1.05 + 0.19 * max(len(rows), 3)
    width = 3.5 + _inches_for(names)
    return render(draw, height, f"Leaderboard: {title}", width, true_size=True)


@sourced
def matrix_plot(rates: pd.DataFrame, sure: pd.DataFrame, *, title: str) -> str:
    """Each row's win rate against each column. NaN is grey, and a star marks those `sure`."""
    size, values = len(rates), 100 * rates.to_numpy(dtype=float)
    # Columns go by number, which leaves the width to the cells.
    names = [f"{n}. {label(name, _NAME_LETTERS)}" for n, name in enumerate(rates.index, 1)]
    numbered, middles = size <= MAX_NUMBERED, np.arange(size) + 0.5

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot(facecolor=_PALE)
        cells = axes.pcolormesh(values, cmap="RdBu", vmin=0, vmax=100, ec="white", lw=0.5)
        axes.set_yticks(middles, names, size=8 if numbered else 7)
        axes.set_xticks(middles, map(str, range(1, size + 1)), size=8 if numbered else 6)
        axes.xaxis.tick_top()
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        for row, column in np.argwhere(~np.isnan(values) if numbered else sure.to_numpy()):
            value = values[row, column]
            text = f"{value:.0f}" * numbered + "*" * bool(sure.iat[row, column])
            ink = "white" if abs(value - 50) > 32 else "black"
            cell = axes.text(column + 0.5, row + 0.5, text, size=7.5, color=ink)
            cell.set(ha="center", va="center_baseline", in_layout=False)
        figure.suptitle(label(title, 40), size=9)
        figure.supxlabel("The row's win rate against the column, in %", size=8)
        if not numbered:
            bar = figure.colorbar(cells, aspect=60, fraction=0.02, pad=0.015)
            # As pixels, the bar would be the one part of the figure that is not a vector.
            assert bar.solids is not None
            bar.solids.set(rasterized=False, edgecolor="face")

    across, down = (0.33 * size, 0.27 * size) if numbered else (0.4 + 0.12 * size, 0.135 * size)
    width = max(3.2, across + _inches_for(names))
    return render(draw, 0.75 + down, f"Head to head: {title}", width, true_size=True)


def _draw_outcomes(axes: "Axes", rows: pd.DataFrame) -> None:
    outcomes = {"wins": _BLUE, "ties": _PALE, "losses": _ORANGE}
    totals, start = rows[list(outcomes)].sum(axis=1), np.zeros(len(rows))
    for name, colour in outcomes.items():
        if (shares := (100 * rows[name] / totals).to_numpy()).any():
            axes.barh(range(len(rows)), shares, 0.65, start, color=colour, label=name.capitalize())
            start = start + shares
    axes.set(xlim=(0, 100), xticks=[0, 50, 100], xlabel="% of judgments")


def _inches_for(names: list[str]) -> float:
    return 0.2 + 0.06 * max(map(letters_wide, names))
