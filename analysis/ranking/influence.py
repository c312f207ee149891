"""How the effects model's results move when each annotator is left out.

Leaving out any judgments moves them, so chance is the movement from leaving out as many at random.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.inference.resampling import random_stream
from analysis.judgments import annotator_numbers, codes_of, groups
from analysis.ranking.effects.combinations import Contrasts, has_combinations
from analysis.ranking.effects.model import Fit
from analysis.results import Result, Warnings, stacked

_WHO = ("annotator", "kpi", "n", "refitted")
COLUMNS = (*_WHO, "rho", "chance_rho", "n_claims", "new_leaders", "chance_new_leaders")
EFFECT_COLUMNS = (
    *_WHO,
    "rho",
    "chance_rho",
    "largest_shift",
    "chance_largest_shift",
    "technique",
    "style",
    "new_winner",
    "chance_new_winner",
)
# With a smaller share of the judgments, one linear step from the full fit stands in for the refit.
REFIT_SHARE = 0.08
RANDOM_DROPS = 3
_ANNOTATORS_AT_ONCE = 200

_ONE_ANNOTATOR = "Leaving one annotator out is not possible where there is only one."
_ALL_ALIKE = "A rank correlation is not given where a fit rates all texts or combinations alike."


def influence(judgments: pd.DataFrame, fits: Mapping[str, Fit], *, seed: int) -> Result:
    """Per annotator x KPI, from prepared judgments and the effects model's fit to them."""
    on_texts, on_effects = [], []
    warnings = Warnings()
    for (kpi,), rows in groups(judgments, ["kpi"]):
        owner, fit = annotator_numbers(rows), fits[kpi]
        if not owner.any():
            warnings.add(_ONE_ANNOTATOR, kpi=kpi)
            continue
        sizes = np.bincount(owner)
        refitted = sizes >= REFIT_SHARE * len(owner)
        names = rows["annotator"].cat.categories[np.unique(codes_of(rows, "annotator"))]
        who = pd.DataFrame({"annotator": names, "kpi": kpi, "n": sizes, "refitted": refitted})
        rng = random_stream(seed, "influence", kpi)
        dealt = [owner, *(rng.permutation(owner) for _ in range(RANDOM_DROPS))]
        contrasts = Contrasts.of_combinations(fit) if has_combinations(fit) else None
        if contrasts and contrasts.labels["component"].max() > 1:
            contrasts = None
        moved = (_movement(fit, contrasts, o, refitted, real=o is owner) for o in dealt)
        texts, effects = zip(*moved, strict=True)
        on_texts.append(pd.concat([who, _beside_chance(*texts)], axis=1))
        if contrasts:
            on_effects.append(pd.concat([who, _beside_chance(*effects)], axis=1))
    tables = {
        "influence": stacked(on_texts, COLUMNS),
        "influence_on_effects": stacked(on_effects, EFFECT_COLUMNS),
    }
    if any(table.isna().any(axis=None) for table in tables.values()):
        warnings.add(_ALL_ALIKE)
    return Result(tables, warnings.lines())


def _beside_chance(real: pd.DataFrame, *random: pd.DataFrame) -> pd.DataFrame:
    chance = pd.concat(random).groupby(level=0).mean(numeric_only=True)
    return real.join(chance.add_prefix("chance_"))


def _movement(
    fit: Fit, contrasts: Contrasts | None, owner: np.ndarray, refitted: np.ndarray, real: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each owner of judgments, how the texts and the combinations move without them."""
    component = fit.choices.components()
    # No rank spans components, so each claim is represented by its largest.
    claims = [
        span.start + np.flatnonzero(component[span] == component[span].min())
        for span in fit.layout.claims.values()
    ]
    texts, effects = [], []
    for shared, strengths in _without_each(fit, owner, refitted, real):
        rho, changed = zip(*(_compare(fit.strengths[c], strengths[c]) for c in claims), strict=True)
        moved = {"rho": pd.DataFrame(rho).mean(), "new_leaders": np.sum(changed, axis=0)}
        texts.append(pd.DataFrame(moved).assign(n_claims=len(claims)))
        if contrasts:
            before, after = contrasts.matrix @ fit.shared, contrasts.matrix @ shared
            correlation, new_winner = _compare(before, after)
            shift = np.abs(after - before[:, None]).max(axis=0)
            winners = contrasts.labels.iloc[after.round(9).argmax(axis=0)][["technique", "style"]]
            effects.append(
                winners.assign(rho=correlation, largest_shift=shift, new_winner=new_winner)
            )
    return pd.concat(texts, ignore_index=True), pd.concat(effects or texts, ignore_index=True)


def _without_each(
    fit: Fit, owner: np.ndarray, refitted: np.ndarray, real: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The shared coefficients and the strengths, a column for each owner left out, in batches."""
    choices = fit.choices
    _, weights, residuals = fit.observations
    # A choice pulls the fit towards itself, which hides part of its own surprise.
    typical = fit.gaussian.margin_variances(replace(choices, annotators=None))
    surprise = fit.worth * residuals / (1 - (fit.worth * weights * typical).clip(max=0.9))
    by_owner = sparse.csc_array((surprise, (np.arange(len(owner)), owner)))
    to_texts = choices.incidence().T
    for start in range(0, len(refitted), _ANNOTATORS_AT_ONCE):
        batch = slice(start, start + _ANNOTATORS_AT_ONCE)
        pulls = by_owner[:, batch]
        shift, strength_shift = fit.response((to_texts @ pulls).toarray(), pulls.sum(axis=0))
        shared, strengths = fit.shared[:, None] - shift, fit.strengths[:, None] - strength_shift
        for column in np.flatnonzero(refitted[batch]):
            keep = owner != start + column
            # Losing random judgments leaves the scales much as they are, so one step serves.
            refit = fit.refitted(keep) if real else fit.stepped(keep)
            shared[:, column], strengths[:, column] = refit.shared, refit.strengths
        yield shared, strengths


def _compare(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Spearman's rho with each column of `after`, and whether its first place is another's."""
    from scipy import stats

    values = np.column_stack([before, after]).round(9)
    ranks = stats.rankdata(values, axis=0) - (len(values) + 1) / 2
    norms = np.linalg.norm(ranks, axis=0)
    ranks /= np.where(norms > 0, norms, np.nan)
    first = values.argmax(axis=0)
    return (ranks[:, 0] @ ranks[:, 1:]).clip(-1, 1), first[1:] != first[0]
