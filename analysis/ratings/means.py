"""Mean ratings by condition, with annotators' offsets removed."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from analysis.document import Caution
from analysis.inference.multiple_tests import holm
from analysis.judgments import natural_key
from analysis.phrases import some_of
from analysis.ratings.offsets import Layout, Model, indicators
from analysis.ratings.rows import by_kpi, ends_of
from analysis.ratings.spread import Spread, on_scale, two_way, with_interval
from analysis.results import Result, Warnings, stacked

_SIZES = ("n_texts", "n_claims", "n_annotators")
COLUMNS = {
    "ratings": ("kpi", "condition", "n", "mean", "low", "high", "se", "df", "raw_mean", *_SIZES),
    "rating_differences": (
        *("kpi", "condition", "other", "difference", "low", "high"),
        *("se", "df", "p", "p_adjusted"),
    ),
    "rating_scales": ("kpi", "scale_min", "scale_max", "aim", "n", *_SIZES),
}
# With more on one KPI, conditions get means alone.
MAX_CONDITIONS = 100
# Two conditions that have less of their claims in common are not compared like for like.
_SAME_CLAIMS = 0.8

ONE_ANNOTATOR = Caution(
    "No interval is given where all ratings are one annotator's, since nothing shows how far "
    "another would differ."
)
ONE_CLAIM = Caution(
    "No interval is given for a condition that was rated on one claim, since nothing shows how it "
    "would do on another. Its texts have their own intervals."
)
THIS_CLAIM = Caution(
    "All texts answer one claim, so the intervals hold for that claim alone. They allow for "
    "having tried only these texts."
)
ONE_TEXT = Caution("No interval is given for a condition with one text. See that text's own.")
NO_VARIATION = "No interval is given where the ratings show no variation to base one on."
TOO_MANY = Caution(
    f"With over {MAX_CONDITIONS} conditions, they get no intervals and are not compared. "
    "Check that the condition names a group of texts, and not each text."
)
CONFOUNDED = Caution(
    "Annotators and conditions are confounded: most ratings of a condition come from people who "
    "rated no other. A generous annotator then looks like a good condition, so compare them only "
    "if chance decided who rated which."
)
OTHER_CLAIMS = Caution(
    "The conditions were not all rated on the same claims, so a difference between them may come "
    "from the claims."
)


def mean_ratings(rows: pd.DataFrame) -> Result:
    """The tables of `COLUMNS`, from prepared ratings."""
    fits = [Means(kpi, own) for kpi, own in by_kpi(rows)]
    parts = {
        "ratings": [fit.conditions for fit in fits],
        "rating_differences": [fit.differences for fit in fits],
        "rating_scales": [fit.scale for fit in fits],
    }
    warnings = Warnings()
    for fit in fits:
        for message, conditions in fit.doubts():
            named = {"condition": some_of(conditions)} if any(conditions) else {}
            warnings.add(message, kpi=fit.kpi, **named)
    return Result({key: stacked(parts[key], COLUMNS[key]) for key in COLUMNS}, warnings.lines())


def condition_means(rows: pd.DataFrame) -> pd.DataFrame:
    """The table `ratings` alone, of any prepared rows, such as one group of annotators'.

    Offsets average 0 within those rows, so a generous group keeps its higher means.
    """
    return stacked([Means(kpi, own).conditions for kpi, own in by_kpi(rows)], COLUMNS["ratings"])


class Means:
    """Of one KPI. A condition's mean is that of its texts, however often each was rated."""

    def __init__(self, kpi: str, rows: pd.DataFrame) -> None:
        self.kpi, self._layout = kpi, Layout.of(rows)
        layout = self._layout
        self._model = Model.fitted(layout)
        self._rows = rows.assign(adjusted=self._model.adjusted)
        self._groups = self._rows.groupby("condition", sort=False).agg(
            n=("rating", "size"),
            n_claims=("claim", "nunique"),
            n_annotators=("annotator", "nunique"),
            n_values=("rating", "nunique"),
        )
        each = 1 / np.bincount(layout.text)[layout.text]
        n_texts = np.bincount(layout.condition, each).round().astype(int)
        self._groups["n_texts"], self._weights = n_texts, each / n_texts[layout.condition]
        for name, source in (("mean", "adjusted"), ("raw_mean", "rating")):
            self._groups[name] = np.bincount(layout.condition, self._weights * self._rows[source])
        self._one_claim = not layout.claim.any()

    @cached_property
    def conditions(self) -> pd.DataFrame:
        se, df = np.diag(self._spread.se), np.diag(self._spread.df)
        se = np.where(self._groups["n_values"] > 1, se, np.nan)
        table = self._groups.reset_index().assign(kpi=self.kpi)
        table = on_scale(with_interval(table, "mean", se, df), self._rows)
        return table.iloc[self._in_order]

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each two named conditions once, the higher first. Holm's adjustment is over them all."""
        names, means = self._groups.index.to_numpy(), self._groups["mean"].to_numpy()
        named = [k for k in self._in_order if names[k] and len(names) <= MAX_CONDITIONS]
        ranked = np.array(named, dtype=np.int64)[np.argsort(-means[named].round(9), kind="stable")]
        one, other = (ranked[places] for places in np.triu_indices(len(ranked), 1))
        table = pd.DataFrame({"kpi": self.kpi, "condition": names[one], "other": names[other]})
        table["difference"] = means[one] - means[other]
        if table.empty:
            return table.reindex(columns=COLUMNS["rating_differences"])
        spread = self._spread
        table = with_interval(table, "difference", spread.se[one, other], spread.df[one, other])
        p = 2 * special.stdtr(table["df"], -(table["difference"] / table["se"]).abs())
        return table.assign(p=p, p_adjusted=holm(p))

    @property
    def scale(self) -> pd.DataFrame:
        layout = self._layout
        sizes = (int(ids.max()) + 1 for ids in (layout.text, layout.claim, layout.annotator))
        row = self.kpi, *ends_of(self._rows), self._rows["aim"].max(), len(self._rows), *sizes
        return pd.DataFrame([row], columns=COLUMNS["rating_scales"])

    def doubts(self) -> Iterator[tuple[str, list[str]]]:
        """Each message that applies, with its conditions unless it applies to them all."""
        groups, layout = self._groups, self._layout
        if len(groups) > MAX_CONDITIONS:
            yield TOO_MANY, []
            return
        flat = self.conditions["se"].sort_index().isna().to_numpy()
        where = {**self._lacks, NO_VARIATION: flat & self._testable}
        if len(groups) > 1:
            mixing = self._rows.groupby("annotator")["condition"].transform("nunique") > 1
            where[CONFOUNDED] = np.bincount(layout.condition, self._weights * mixing) < 0.5
        for message, applies in where.items():
            if applies.any():
                yield message, [] if applies.all() else sorted(groups.index[applies])
        if self._one_claim and self._testable.any():
            yield THIS_CLAIM, []
        on = (indicators(layout.condition).T @ layout.claims > 0).astype(int)[groups.index != ""]
        both = (on @ on.T).toarray()
        if (both < _SAME_CLAIMS * (np.diag(both)[:, None] + np.diag(both) - both)).any():
            yield OTHER_CLAIMS, []

    @property
    def _in_order(self) -> list[int]:
        return sorted(range(len(self._groups)), key=lambda k: natural_key(self._groups.index[k]))

    @property
    def _lacks(self) -> dict[str, pd.Series]:
        """Which conditions can have no interval, by the reason."""
        alone = self._groups["n_annotators"] == 1
        reason, units = (ONE_TEXT, "n_texts") if self._one_claim else (ONE_CLAIM, "n_claims")
        return {ONE_ANNOTATOR: alone, reason: (self._groups[units] == 1) & ~alone}

    @property
    def _testable(self) -> np.ndarray:
        return ~np.any(list(self._lacks.values()), axis=0)

    @cached_property
    def _spread(self) -> Spread:
        layout, size = self._layout, len(self._groups)
        if size > MAX_CONDITIONS or not self._testable.any():
            return Spread(*[np.broadcast_to(np.nan, (size, size))] * 2)
        weights = indicators(layout.condition).toarray() * self._weights[:, None]
        found = two_way(
            self._model.on_raw_ratings(weights),
            layout.rating - self._groups["mean"].to_numpy()[layout.condition],
            layout.condition,
            layout.annotator,
            layout.text if self._one_claim else layout.claim,
        )
        given = np.outer(self._testable, self._testable) & (found.se > 1e-6 * layout.rating.std())
        return Spread(np.where(given, found.se, np.nan), found.df)
