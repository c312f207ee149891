"""The figures of runs' reports, each returned as an inline <svg> element."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.rendering.figure_sources import sourced
from analysis.rendering.svg import label, render

_BLUE = "#1d4ed8"
_PALE = "#dbeafe"
_GREY = "#6b7280"
_MOST_NUMBERED = 60

# An iteration's number of generators, their mean, and their SD or NaN.
CurvePoint = tuple[int, float, float]
# A prompt's parent, by its number from 1, and its estimate with the two ends of its interval.
TreePoint = tuple[int | None, float, float, float]


@sourced
def mean_curves(title: str, panels: Mapping[str, Sequence[CurvePoint]]) -> str:
    """Mean and SD by iteration, with the number behind them wherever it changes."""
    across = min(len(panels), 3)
    down = math.ceil(len(panels) / across)

    def draw(figure: Figure) -> None:
        first = None
        for place, (name, points) in enumerate(panels.items(), start=1):
            axes = figure.add_subplot(down, across, place, sharex=first, sharey=first)
            first = first or axes
            sizes, means, spreads = np.array(points, dtype=float).T
            steps = np.arange(1, len(points) + 1)
            axes.vlines(steps, means - spreads, means + spreads, color=_BLUE, lw=1.4, alpha=0.45)
            axes.plot(steps, means, color="black", lw=1, marker="o", ms=2)
            foot = axes.get_xaxis_transform()
            for step in steps[np.diff(sizes, prepend=0) != 0]:
                size = f"{sizes[step - 1]:.0f}"
                axes.text(step, 0.02, size, transform=foot, ha="center", color=_GREY, size=6.5)
            axes.set_title(label(name, 96 // across), size=7.5)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            axes.margins(y=0.15)
            axes.grid(axis="y")
        figure.supxlabel("Iteration", size=8)
        figure.supylabel(label(title, 14 + 16 * down), size=8)

    return render(draw, 0.5 + 1.5 * down, f"{title} by iteration: {', '.join(panels)}")


@sourced
def boxes(
    panels: Mapping[str, Mapping[str, Sequence[float]]], *, measure: str, one_scale: bool = True
) -> str:
    """A box and its values for each group, in a panel for each key. Panels share their rows."""
    groups = list(dict.fromkeys(group for panel in panels.values() for group in panel))
    across = 2 if len(panels) == 4 else min(len(panels), 3)
    down = math.ceil(len(panels) / across)

    def draw(figure: Figure) -> None:
        first = None
        for place, (title, panel) in enumerate(panels.items()):
            axes = figure.add_subplot(down, across, place + 1, sharex=first if one_scale else None)
            first = first or axes
            _draw_boxes(axes, [panel.get(group, ()) for group in groups])
            names = [label(group, 30) if place % across == 0 else "" for group in groups]
            axes.set_yticks(range(len(groups)), names)
            axes.set(title=label(title, 66 // across), xlabel=measure)

    return render(draw, down * (0.85 + 0.26 * len(groups)), f"{measure}: {', '.join(panels)}")


@sourced
def bars(values: Mapping[str, float], *, measure: str) -> str:
    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel=measure)
        axes.barh(range(len(values)), list(values.values()), color=_BLUE, height=0.65)
        axes.set_yticks(range(len(values)), [label(name, 30) for name in values])
        axes.set_ylim(len(values) - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="x")

    return render(draw, 0.7 + 0.18 * len(values), measure)


@sourced
def cluster_map(points: Sequence[Sequence[float]]) -> str:
    """From rows of x, y and cluster, where 0 is none. Numbers name what colours cannot."""
    xs, ys, clusters = np.array(points, dtype=float).reshape(-1, 3).T
    # Its grey would pass for no cluster.
    palette = np.delete(colormaps["tab10"](np.arange(10)), 7, axis=0)

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        axes.set_axis_off()
        axes.margins(0.08)
        for number in np.unique(clusters).astype(int):
            x, y = xs[clusters == number], ys[clusters == number]
            colour = tuple(palette[(number - 1) % len(palette)]) if number else "#c7cbd1"
            axes.plot(x, y, "o", color=colour, ms=3, mew=0, alpha=0.75)
            if 0 < number <= _MOST_NUMBERED:
                # On a post, since the middle of a cluster in two patches is empty.
                middle = np.hypot(x - np.median(x), y - np.median(y)).argmin()
                box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": colour, "alpha": 0.9}
                place = x[middle], y[middle]
                # Beside it, or the number would hide a small cluster.
                beside = {"xytext": (7, 7), "textcoords": "offset points", "in_layout": False}
                axes.annotate(str(number), place, bbox=box, **beside)  # type: ignore[arg-type]

    return render(draw, 4.2, "A map of the posts, coloured and numbered by cluster")


def _draw_boxes(axes: Axes, samples: Sequence[Sequence[float]]) -> None:
    rng = np.random.default_rng(0)
    for row, values in enumerate(samples):
        if not len(values):
            continue
        axes.boxplot(
            values,
            positions=[row],
            orientation="horizontal",
            widths=0.6,
            showfliers=False,
            showcaps=False,
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": _PALE, "edgecolor": _GREY, "lw": 0.7},
            whiskerprops={"color": _GREY, "lw": 0.7},
            medianprops={"color": "black"},
        )
        rows = row + rng.uniform(-0.18, 0.18, len(values))
        size = 2.6 if len(values) <= 30 else 1.6
        axes.plot(values, rows, "o", color=_BLUE, ms=size, mew=0, alpha=0.7, zorder=3)
    axes.set_ylim(len(samples) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


@sourced
def prompt_tree(
    measure: str, prompts: Sequence[TreePoint], line: Sequence[int], failing: Collection[int] = ()
) -> str:
    """Each prompt's estimate and interval, joined to its parent's. `line` leads to the best."""
    numbers = np.arange(1, len(prompts) + 1)
    means, lows, highs = np.array([each[1:] for each in prompts]).T
    on_line, fails = np.isin(numbers, line), np.isin(numbers, list(failing))

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        axes.vlines(numbers, lows, highs, color=_PALE, lw=min(3, 110 / len(prompts)), zorder=1)
        for number, (parent, mean, _, _) in enumerate(prompts, start=1):
            if parent:
                colour, width = (_BLUE, 1.6) if number in line else (_GREY, 0.6)
                axes.plot([parent, number], [means[parent - 1], mean], color=colour, lw=width)
        for shown, colour in ((~on_line, _GREY), (on_line, _BLUE)):
            for marked, marker in ((shown & ~fails, "o"), (shown & fails, "x")):
                axes.scatter(numbers[marked], means[marked], 9, colour, marker=marker, zorder=3)
        best = line[-1]
        axes.scatter(best, means[best - 1], 70, "none", edgecolors=_BLUE, zorder=3)
        axes.set(xlabel="Prompt, in the order of writing", ylabel=label(measure, 40))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.grid(axis="y")

    about = f"The tree of {len(prompts)} prompts, with their estimates: {measure}"
    # Narrow enough that a phone shows all of it, since the best is often at the far end.
    return render(draw, 2.5, about, width_inches=4.4)
