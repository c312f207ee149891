"""A grid of signed values, as an inline <svg> element."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.phrases import number
from analysis.rendering.figure_sources import sourced
from analysis.rendering.svg import label, render

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A larger grid has no room for its numbers.
_MAX_NUMBERED = 30, 16
_MAX_LABELLED = 60


@sourced
def heat_map(grid: pd.DataFrame, *, title: str, measure: str, limit: float, mark: bool) -> str:
    """Colours run from -limit to limit. NaN is grey, and `mark` outlines the largest value."""
    values = grid.to_numpy(dtype=float)
    down, across = values.shape
    limit = max(limit, 0.1)

    def draw(figure: "Figure") -> None:
        from matplotlib import colormaps
        from matplotlib.patches import Rectangle

        colours = colormaps["RdBu"].resampled(41)
        axes = figure.add_subplot(title=label(title, 72), facecolor="#d1d5db")
        cells = axes.pcolormesh(
            values, cmap=colours, vmin=-limit, vmax=limit, edgecolors="white", linewidth=0.5
        )
        for axis, names in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
            shown = [label(name, 26) for name in names] if len(names) <= _MAX_LABELLED else []
            axis.set_ticks(np.arange(len(shown)) + 0.5, shown)
        for name in axes.get_xticklabels():
            name.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if down <= _MAX_NUMBERED[0] and across <= _MAX_NUMBERED[1]:
            for row, column in np.argwhere(~np.isnan(values)):
                value = values[row, column]
                ink = "white" if abs(value) > 0.65 * limit else "black"
                cell = axes.text(column + 0.5, row + 0.5, number(value), size=6.5, color=ink)
                cell.set(ha="center", va="center_baseline", in_layout=False)
        if mark:
            row, column = divmod(int(np.nanargmax(values.round(9))), across)
            outline = Rectangle((column, row), 1, 1, fill=False, ec="black", lw=2, clip_on=False)
            axes.add_patch(outline)
        bar = figure.colorbar(cells, label=measure, aspect=30)
        # As pixels, the bar would be the one part of the figure that is not a vector.
        assert bar.solids is not None
        bar.solids.set(rasterized=False, edgecolor="face")

    height = 1.2 + min(0.21 * max(down, 4), 7.5)
    return render(draw, height, f"{measure} by technique and style: {title}")
