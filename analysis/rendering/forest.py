"""A forest plot, narrow enough for a phone: each effect with its interval, drawn and in figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from analysis.phrases import MISSING
from analysis.rendering.figure_sources import sourced
from analysis.rendering.svg import label, letters_wide, render

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BLUE, _PALE_BLUE, _ORANGE, _GREY, _FAINT = "#1d4ed8", "#a9c3f5", "#c2410c", "#6b7280", "#e5e7eb"
_WIDTH_INCHES, _AXIS_INCHES, _TITLE_INCHES, _NOTE_INCHES = 3.44, 0.36, 0.2, 0.14
# With more rows, each one's words stand beside its interval and not above it.
_ROOMY_ROWS = 8
_ROOMY_INCHES, _CLOSE_INCHES = 0.34, 0.165
# The letters that fit on a line, and one letter's share of the width in close rows.
_LINE_LETTERS, _CLOSE_LETTER = 52, 0.0175


@dataclass(frozen=True)
class Effect:
    """One row. NaN leaves a mark out."""

    label: str
    value: float
    low: float = math.nan
    high: float = math.nan
    # A wider interval, drawn pale behind the other.
    outer_low: float = math.nan
    outer_high: float = math.nan
    # The dot is filled if it is sure, and orange if it is the wrong way.
    sure: bool = True
    harmful: bool = False


@dataclass(frozen=True)
class Panel:
    effects: Sequence[Effect]
    # What its own axis measures.
    axis: str
    title: str = ""
    digits: int = 1
    # A line under that, on how to read the marks.
    note: str = ""


@sourced
def forest_plot(panels: Sequence[Panel], *, description: str, true_size: bool = False) -> str:
    """The panels stand one above another."""
    close = max(len(panel.effects) for panel in panels) > _ROOMY_ROWS
    rows = [len(p.effects) * (_CLOSE_INCHES if close else _ROOMY_INCHES) for p in panels]
    height = sum(rows) + sum(
        _AXIS_INCHES + _TITLE_INCHES * bool(p.title) + _NOTE_INCHES * bool(p.note) for p in panels
    )

    def draw(figure: "Figure") -> None:
        # Placed by hand, from the foot: a stamp may take room at the top.
        figure.set_layout_engine("none")
        top, whole = height, figure.get_figheight()
        for panel, inches in zip(panels, rows, strict=True):
            if panel.title:
                top -= _TITLE_INCHES
                figure.text(0.02, (top + 0.06) / whole, label(panel.title, 48), weight="bold")
            top -= inches
            _draw_panel(figure, panel, top / whole, inches / whole, close)
            for words, room in ((panel.axis, _AXIS_INCHES), (panel.note, _NOTE_INCHES)):
                top -= room * bool(words)
                foot = (top + 0.07) / whole
                figure.text(0.5, foot, label(words, 58), ha="center", color=_GREY, size=7.5)

    return render(draw, height, description, _WIDTH_INCHES, true_size=true_size)


def _draw_panel(figure: "Figure", panel: Panel, foot: float, height: float, close: bool) -> None:
    from matplotlib.transforms import blended_transform_factory

    figures = [_in_figures(effect, panel.digits) for effect in panel.effects]
    room = 17 if close else max(12, _LINE_LETTERS - 2 - max(map(len, figures)))
    names = [label(effect.label, room) for effect in panel.effects]
    left, right = 0.02, 0.98
    if close:
        left += _CLOSE_LETTER * (max(map(letters_wide, names)) + 1)
        right -= 0.0155 * min(max(map(len, figures)), 24)
    axes = figure.add_axes((left, foot, right - left, height), yticks=[])
    rise = 0 if close else 0.42
    axes.set_ylim(len(names) - 0.5 - rise / 2, -0.5 - rise / 2)
    _draw_marks(axes, panel.effects, close)
    words = {
        "transform": blended_transform_factory(figure.transFigure, axes.transData),
        "va": "center",
        "bbox": None if close else {"fc": "white", "ec": "none", "pad": 0.5},
    }
    for place, (name, said) in enumerate(zip(names, figures, strict=True)):
        axes.text(0.02, place - rise, name, size=7.2 if close else 8, **words)  # type: ignore[arg-type]
        axes.text(0.98, place - rise, said, size=6.8 if close else 8, ha="right", **words)  # type: ignore[arg-type]


def _draw_marks(axes: "Axes", effects: Sequence[Effect], close: bool) -> None:
    from matplotlib.ticker import MaxNLocator

    marks = np.array([(e.value, e.low, e.high, e.outer_low, e.outer_high) for e in effects], float)
    values, lows, highs, outer_lows, outer_highs = marks.T
    places, (start, end) = np.arange(len(effects)), _limits(marks)
    inks = [_ORANGE if effect.harmful else _BLUE for effect in effects]
    axes.hlines(places, start, end, color=_FAINT, lw=0.6)
    axes.axvline(0, color=_GREY, lw=0.8)
    axes.hlines(places, outer_lows, outer_highs, color=_PALE_BLUE, lw=5)
    for edge, beyond, arrow in ((start, outer_lows < start, "<"), (end, outer_highs > end, ">")):
        axes.plot([edge] * beyond.sum(), places[beyond], arrow, c=_PALE_BLUE, ms=8, clip_on=False)
    axes.hlines(places, lows, highs, color=inks, lw=1.5)
    fills = [ink if effect.sure else "white" for ink, effect in zip(inks, effects, strict=True)]
    axes.scatter(values, places, 16 if close else 26, fills, edgecolors=inks, lw=1.1, zorder=3)
    axes.set_xlim(start, end)
    axes.spines["left"].set_visible(False)
    ticks = MaxNLocator(4 if close else 6, steps=[1, 2, 5, 10]).tick_values(start, end)
    inset = 0 if close else 0.03 * (end - start)
    axes.set_xticks([tick for tick in ticks if start + inset <= tick <= end - inset])
    axes.tick_params(length=2, pad=1.5, labelsize=7.5, colors=_GREY)


def _limits(marks: np.ndarray) -> tuple[float, float]:
    """With 0 inside. A very wide outer interval is cut, so that the others can still be read."""
    inner, outer = np.append(marks[:, :3], 0), np.append(marks, 0)
    span = float(np.nanmax(inner) - np.nanmin(inner)) or 1
    start = max(np.nanmin(outer), np.nanmin(inner) - span / 2)
    end = min(np.nanmax(outer), np.nanmax(inner) + span / 2)
    return start - 0.08 * span, end + 0.08 * span


def _in_figures(effect: Effect, digits: int) -> str:
    if math.isnan(effect.value):
        return MISSING
    interval = f" ({effect.low:z.{digits}f} to {effect.high:z.{digits}f})"
    return f"{effect.value:+z.{digits}f}{interval * (not math.isnan(effect.low))}"
