"""The kinds of figure that reports use, each returned as an inline <svg> element."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from analysis.rendering.figure_sources import sourced
from analysis.rendering.svg import label, render

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# A panel with more rows has a fixed height and no row labels.
MAX_LABELLED_ROWS = 30

_BLUE = "#1d4ed8"
_PALE_BLUE = "#a9c3f5"
_ORANGE = "#c2410c"
_GREY = "#6b7280"
_FAINT = "#e5e7eb"
_PANELS_ACROSS = 3
_ROW_INCHES = 0.18
_CROWDED_ROWS = 14
# A card is 330 by at most 150 pixels, at 96 to the inch.
_CARD_INCHES = 3.44
_CARD_ROW_INCHES = 0.248
_CARD_AXIS_INCHES = 0.32


@dataclass(frozen=True)
class Estimate:
    """One row of a dot plot. NaN leaves a mark out."""

    label: str
    value: float
    baseline: float = math.nan
    low: float = math.nan
    high: float = math.nan


@sourced
def dot_plot(
    panels: Mapping[str, Sequence[Estimate]],
    *,
    measure: str,
    rows: str,
    limits: tuple[float, float] | None = None,
    baseline: str = "Chance",
    stacked: bool = False,
    compact: bool = False,
) -> str:
    """Estimates with their intervals and baselines, one panel per key, on one scale.

    `stacked` puts the panels one above another, which leaves room for long labels.
    `compact` is for one panel on a card, which has its title and caption.
    """
    if compact:
        ((title, panel),) = panels.items()
        description = f"{measure} by {rows.lower()}: {title}"
        return _card(panel, measure, limits, baseline, description)
    across = 1 if stacked else _PANELS_ACROSS
    label_limit = 48 if stacked else 30 if len(panels) == 1 else 14
    estimates = [estimate for panel in panels.values() for estimate in panel]
    sizes = [len(p) if len(p) <= MAX_LABELLED_ROWS else _CROWDED_ROWS for p in panels.values()]
    n_rows = max(sizes, default=1)

    def draw(figure: "Figure") -> None:
        from matplotlib.lines import Line2D

        all_axes = _panel_axes(figure, list(panels), across)
        for axes, panel in zip(all_axes, panels.values(), strict=True):
            _draw_estimates(axes, panel, n_rows, label_limit)
            if not stacked or axes is all_axes[-1]:
                axes.set_xlabel(measure)
        for axes in all_axes[1:]:
            axes.sharex(all_axes[0])
        for axes in [] if stacked else all_axes[::across]:
            axes.set_ylabel(rows)
        if all_axes and limits:
            margin = 0.03 * (limits[1] - limits[0])
            all_axes[0].set_xlim(limits[0] - margin, limits[1] + margin)
        elif all_axes:
            all_axes[0].autoscale(axis="x")
        key = [Line2D([], [], color=_BLUE, marker="o", ms=4.5, ls="", label="Observed")]
        if any(not math.isnan(estimate.low) for estimate in estimates):
            key.append(Line2D([], [], color=_BLUE, lw=1.2, label="95% interval"))
        if any(not math.isnan(estimate.baseline) for estimate in estimates):
            key.append(Line2D([], [], color=_ORANGE, marker="|", mew=1.6, ls="", label=baseline))
        figure.legend(handles=key, loc="outside lower center", ncols=len(key))

    panel_inches = (0.5 if stacked else 0.75) + _ROW_INCHES * max(n_rows, 3)
    height = _panel_rows(len(panels), across) * panel_inches + (0.45 if stacked else 0.25)
    return render(draw, height, f"{measure} by {rows.lower()}: {', '.join(panels)}")


@sourced
def score_curves(curves: Mapping[str, Sequence[Sequence[float]]]) -> str:
    """Scores from 0 to 100 by iteration: a panel per KPI name and a line per generator."""

    def draw(figure: "Figure") -> None:
        from matplotlib.ticker import MaxNLocator

        if not curves:
            figure.text(0.5, 0.5, "No scores yet", ha="center", va="center", color=_GREY)
        longest = max((len(line) for lines in curves.values() for line in lines), default=1)
        all_axes = _panel_axes(figure, list(curves))
        for axes, lines in zip(all_axes, curves.values(), strict=True):
            for scores in lines:
                # Markers keep a single score visible.
                axes.plot(
                    range(1, len(scores) + 1),
                    scores,
                    color=_BLUE,
                    lw=0.8,
                    marker="o",
                    ms=3 if longest <= 10 or len(scores) == 1 else 1.2,
                    alpha=0.9 if len(lines) <= 5 else 0.45,
                    clip_on=False,
                )
            axes.set(xlim=(0.5, max(longest, 1) + 0.5), ylim=(0, 100), xlabel="Iteration")
            ticks = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(1, longest + 1)
            axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= longest)])
            axes.grid(axis="y")
        for axes in all_axes[::_PANELS_ACROSS]:
            axes.set_ylabel("Mean score")

    height = 2.3 * _panel_rows(len(curves)) if curves else 0.6
    return render(draw, height, f"Mean score by iteration: {', '.join(curves)}")


def _card(
    estimates: Sequence[Estimate],
    measure: str,
    limits: tuple[float, float] | None,
    baseline: str,
    description: str,
) -> str:
    """Each label stands above its interval, where it has the whole width."""
    marks = [(e.value, e.baseline, e.low, e.high) for e in estimates]
    values, baselines, lows, highs = np.array(marks, dtype=float).reshape(-1, 4).T
    places = np.arange(len(estimates))
    n_rows = max(len(estimates), 1)

    def draw(figure: "Figure") -> None:
        # Placed by hand: a layout engine would take longer than the drawing.
        figure.set_layout_engine("none")
        height = figure.get_figheight()
        box = 0.02, _CARD_AXIS_INCHES / height, 0.96, n_rows * _CARD_ROW_INCHES / height
        axes = figure.add_axes(box, yticks=[], ylim=(n_rows - 0.75, -0.75))
        axes.spines["left"].set_visible(False)
        axes.hlines(places, 0, 1, transform=axes.get_yaxis_transform(), color=_FAINT, lw=0.6)
        axes.plot(baselines, places, "|", color=_ORANGE, ms=7.5, mew=1.4)
        axes.plot([lows, highs], [places, places], color=_BLUE, lw=1.6)
        axes.plot(values, places, "o", color=_BLUE, ms=5)
        for place, estimate in enumerate(estimates):
            name = label(estimate.label, 52) + (": n/a" if math.isnan(estimate.value) else "")
            axes.text(0, place - 0.3, name, transform=axes.get_yaxis_transform())
        if limits:
            margin = 0.03 * (limits[1] - limits[0])
            axes.set_xlim(limits[0] - margin, limits[1] + margin)
        _mark_card_axis(axes, baselines[~np.isnan(baselines)], baseline)
        figure.text(0.5, 0.035 / height, label(measure, 56), ha="center", color=_GREY, size=7.5)

    height = _CARD_AXIS_INCHES + n_rows * _CARD_ROW_INCHES
    return render(draw, height, description, _CARD_INCHES)


def _mark_card_axis(axes: "Axes", baselines: np.ndarray, baseline: str) -> None:
    """A few numbers, and the baseline's name under its last mark in place of a legend."""
    from matplotlib.ticker import MaxNLocator

    left, right = axes.get_xlim()
    span = right - left
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(left, right)
    ticks = [tick for tick in ticks if left + 0.02 * span < tick < right - 0.02 * span]
    if len(baselines):
        # Half the name's width, which must stay inside the figure and clear of the numbers.
        half = 0.0095 * len(baseline) * span
        middle = np.clip(baselines[-1], left + half, right - half)
        foot = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        place = {"xy": (middle, 0), "xytext": (0, -3.5), "ha": "center", "va": "top"}
        axes.annotate(baseline, color=_ORANGE, size=7.5, **foot, **place)  # type: ignore[arg-type]
        ticks = [tick for tick in ticks if abs(tick - middle) > half + 0.04 * span]
    axes.set_xticks(ticks)
    axes.tick_params(length=2, pad=1.5, labelsize=7.5, colors=_GREY)


def _panel_rows(n_panels: int, across: int = _PANELS_ACROSS) -> int:
    return max(1, math.ceil(n_panels / across))


def _panel_axes(
    figure: "Figure", titles: Sequence[str], across: int = _PANELS_ACROSS
) -> list["Axes"]:
    down, across = _panel_rows(len(titles), across), min(len(titles), across)
    return [
        figure.add_subplot(down, across, place, title=label(title, 72 // across))
        for place, title in enumerate(titles, start=1)
    ]


def _draw_estimates(
    axes: "Axes", estimates: Sequence[Estimate], n_rows: int, label_limit: int
) -> None:
    from matplotlib.ticker import MaxNLocator

    crowded = len(estimates) > MAX_LABELLED_ROWS
    if crowded:
        estimates = sorted(estimates, key=lambda e: (math.isnan(e.value), -e.value))
    marks = [(e.value, e.baseline, e.low, e.high) for e in estimates]
    values, baselines, lows, highs = np.array(marks, dtype=float).reshape(-1, 4).T
    places = np.arange(len(estimates))
    size = 0.35 if crowded else 1

    spans = ~np.isnan(lows)
    # Crowded intervals merge into a band, which must not hide the dots.
    ink = _PALE_BLUE if crowded else _BLUE
    axes.hlines(places[spans], lows[spans], highs[spans], color=ink, lw=1.2 * size)
    axes.plot(baselines, places, "|", color=_ORANGE, ms=9 * size, mew=1.6)
    axes.plot(values, places, "o", color=_BLUE, ms=4.5 * size)
    axes.set_ylim(max(len(estimates), n_rows) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
    if crowded:
        axes.set_yticks([])
        return
    axes.set_yticks(places, [label(estimate.label, label_limit) for estimate in estimates])
    for place in places[np.isnan(values)]:
        position = axes.get_yaxis_transform()
        axes.text(0.04, place, "n/a", transform=position, va="center", color=_GREY)
