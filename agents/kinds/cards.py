"""The small figure that stands beside an answer."""

from collections.abc import Iterable, Mapping

from analysis.document import Figure
from analysis.rendering import tabulating as t

MOST_ROWS = 5


def card(
    title: str,
    rows: Mapping[str, t.Row],
    value: str,
    *,
    measure: str,
    caption: str,
    baseline: tuple[str, float | None] = ("", None),
    limits: tuple[float, float] | None = None,
) -> Figure | None:
    """A dot for each row's `value`, with any `low` and `high`. None if no row has a value."""
    from analysis.rendering.figures import Estimate, dot_plot

    if all(row[value] is None for row in rows.values()):
        return None
    estimates = [
        Estimate(label, *map(t.or_nan, (row[value], baseline[1], row.get("low"), row.get("high"))))
        for label, row in rows.items()
    ]
    plot = dot_plot(
        {title: estimates},
        measure=measure,
        rows="Row",
        limits=limits,
        baseline=baseline[0],
        compact=True,
    )
    return Figure(plot, caption)


def common_scale(rows: Iterable[t.Row], value: str) -> tuple[float, float] | None:
    """Limits that hold zero and all these differences, so that cards side by side compare."""
    ends = [0, *(row[key] for row in rows for key in (value, "low", "high") if row[key])]
    return (min(ends), max(ends)) if len(ends) > 1 else None
