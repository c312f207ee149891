"""The effects model's results as tables: combinations, their two factors, and single texts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.conventions import Z_95
from analysis.document import Caution
from analysis.inference.resampling import batch_sizes, random_stream
from analysis.judgments import groups
from analysis.phrases import count
from analysis.ranking.effects.combinations import (
    Contrasts,
    exceptions,
    factors_in_use,
    has_combinations,
)
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.leaders import NEGLIGIBLE, chances_by_group
from analysis.ranking.effects.model import Fit, fit_effects, narrowed
from analysis.ranking.effects.prediction import prediction
from analysis.results import Result, Warnings, stacked

_ESTIMATE = ("effect", "low", "high", "p_best", "chance_p_best", "component", "n_texts", "n_pairs")
COLUMNS = ("kpi", "technique", "style", *_ESTIMATE)
MAIN_COLUMNS = ("kpi", "factor", "level", *_ESTIMATE)
SCALE_COLUMNS = ("kpi", "term", "sd")
STRENGTH_COLUMNS = (
    "claim",
    "kpi",
    "text",
    "technique",
    "style",
    "component",
    "strength",
    "low",
    "high",
    "p_best",
    "chance_p_best",
    "p_near_best",
    "n_pairs",
)
COMBINATION_DRAWS = 20_000
TEXT_DRAWS = 4000

_NO_LABELS = (
    "Effects are not given where the texts have under two combinations of technique and style."
)
_UNLINKED = (
    "Some techniques or styles were never compared with the others, even indirectly. Effects "
    "from different components cannot be compared, so no combination is recommended."
)
_ONE_TEXT_EACH = (
    "Each combination has a single text, so the data cannot tell a combination's own effect from "
    "its text's. The prior decides that split, and the intervals may be too narrow."
)
_EXCEPTION = Caution(
    "A combination did far better than its technique and style suggest. The model shrinks such "
    "an exception, so it may be the best without leading. Look at its texts' strengths."
)
UNCONNECTED_STRENGTHS = Caution(
    "The texts fall into unconnected groups, with no comparison between them, so strengths from "
    "different components cannot be compared. One estimate of how much texts differ serves them "
    "all, so groups of similar texts draw the strengths of the others towards 0."
)


def fit_each_kpi(judgments: pd.DataFrame) -> dict[str, Fit]:
    """From prepared judgments. Each fit's choices are in the order of its KPI's rows."""
    fits = {}
    for (kpi,), rows in groups(judgments, ["kpi"]):
        layout = Layout.of(rows)
        fits[kpi] = fit_effects(layout, layout.comparisons(rows))
    return fits


def effects(fits: Mapping[str, Fit], *, seed: int) -> Result:
    """`combination_effects`, with the model's held-out prediction."""
    found, tested = combination_effects(fits, seed=seed), prediction(fits, seed=seed)
    return Result({**found.tables, **tested.tables}, found.warnings + tested.warnings)


def combination_effects(fits: Mapping[str, Fit], *, seed: int) -> Result:
    """Each combination's effect against the average combination, best first in each component."""
    combinations, mains, scales = [], [], []
    warnings = Warnings()
    for kpi, fit in fits.items():
        if not has_combinations(fit):
            warnings.add(_NO_LABELS, kpi=kpi)
            continue
        rows = _estimates(fit, Contrasts.of_combinations(fit), random_stream(seed, "effects", kpi))
        combinations.append(rows.assign(kpi=kpi))
        for factor in factors_in_use(fit):
            rng = random_stream(seed, factor, kpi)
            levels = _estimates(fit, Contrasts.of_factor(fit, factor), rng)
            mains.append(levels.assign(kpi=kpi, factor=factor))
        scales += [(kpi, term, sd) for term, sd in fit.scales.items()]

        if rows["component"].max() > 1:
            warnings.add(_UNLINKED, kpi=kpi)
        if rows["n_texts"].max() == 1:
            warnings.add(_ONE_TEXT_EACH, kpi=kpi)
        for technique, style in exceptions(fit).to_numpy():
            warnings.add(_EXCEPTION, kpi=kpi, technique=technique, style=style)
        if unlabelled := len(fit.layout.texts) - int(rows["n_texts"].sum()):
            warnings.add(
                f"In no combination: {count(unlabelled, 'text')} without a technique or a style. "
                "They still count as opponents.",
                kpi=kpi,
            )
    tables = {
        "effects": stacked(combinations, COLUMNS),
        "main_effects": stacked(mains, MAIN_COLUMNS),
        "effect_scales": pd.DataFrame(scales, columns=SCALE_COLUMNS),
    }
    return Result(tables, warnings.lines())


def strengths(fits: Mapping[str, Fit], *, seed: int) -> Result:
    """Each text's strength against the average of its component, best first."""
    parts = []
    warnings = Warnings()
    for kpi, fit in fits.items():
        overall = fit.choices.components() - 1
        means, variances = fit.centred(overall)
        margins = Z_95 * np.sqrt(variances)
        texts = fit.layout.texts.assign(
            kpi=kpi,
            strength=means,
            low=means - margins,
            high=means + margins,
            n_pairs=fit.choices.appearances(),
        )
        for claim, span in fit.layout.claims.items():
            group = np.unique(overall[span], return_inverse=True)[1]
            draws = fit.draws(claim, TEXT_DRAWS, random_stream(seed, "strengths", claim, kpi))
            p_best, p_near_best = chances_by_group(draws, group, (0, NEGLIGIBLE))
            rows = texts.iloc[span].assign(
                component=group + 1,
                p_best=p_best,
                chance_p_best=1 / np.bincount(group)[group],
                p_near_best=p_near_best,
            )
            parts.append(_best_first(rows, "strength"))
            if group.any():
                warnings.add(UNCONNECTED_STRENGTHS, claim=claim, kpi=kpi)
    return Result({"strengths": stacked(parts, STRENGTH_COLUMNS)}, warnings.lines())


def _estimates(fit: Fit, contrasts: Contrasts, rng: np.random.Generator) -> pd.DataFrame:
    means, root = contrasts.matrix @ fit.shared, contrasts.matrix @ fit.shared_root
    margins = Z_95 * np.linalg.norm(root, axis=1)
    root = narrowed(root)
    draws = (
        means[:, None] + root @ rng.standard_normal((root.shape[1], size))
        for size in batch_sizes(COMBINATION_DRAWS, max(root.shape))
    )
    group = contrasts.labels["component"].to_numpy() - 1
    rows = contrasts.labels.assign(
        effect=means,
        low=means - margins,
        high=means + margins,
        p_best=chances_by_group(draws, group, (0,))[0],
        chance_p_best=1 / np.bincount(group)[group],
    )
    return _best_first(rows, "effect")


def _best_first(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    # Rounding keeps true ties in natural order.
    return rows.iloc[np.lexsort((-rows[column].round(9), rows["component"]))]
