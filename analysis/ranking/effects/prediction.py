"""How well the effects model and plain Bradley-Terry predict choices that they have not seen."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.conventions import Z_95
from analysis.inference.resampling import FOLDS, random_stream
from analysis.ranking.bradley_terry import fit_strengths
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.combinations import has_combinations
from analysis.ranking.effects.model import FAVOURITES, Fit, flattening
from analysis.ranking.effects.variation.favourites import Favourites
from analysis.results import Result, Warnings

COLUMNS = ("kpi", "model", "log_loss", "low", "high", "chance_log_loss")
MIN_PAIRS = 30
COIN_LOG_LOSS = math.log(2)


def prediction(fits: Mapping[str, Fit], *, seed: int) -> Result:
    """Per KPI whose texts differ in technique or style."""
    rows, warnings = [], Warnings()
    for kpi, fit in fits.items():
        if not has_combinations(fit):
            continue
        if not (tested := held_out(fit, random_stream(seed, "folds", kpi))):
            reason = f"under {MIN_PAIRS} different pairs were judged"
            warnings.add(f"Held-out prediction is not given where {reason}.", kpi=kpi)
        rows += [(kpi, *row) for row in tested]
    return Result({"prediction": pd.DataFrame(rows, columns=COLUMNS)}, warnings.lines())


def held_out(fit: Fit, rng: np.random.Generator) -> list[tuple[str, float, float, float, float]]:
    """Each model's mean log loss over folds of whole pairs. Scales are estimated anew in each."""
    choices, pair = fit.choices, fit.choices.pair_numbers()
    n_pairs = pair.max() + 1
    if n_pairs < MIN_PAIRS:
        return []
    fold_of = (rng.permutation(n_pairs) % FOLDS)[pair]
    log_odds = {model: np.zeros(len(pair)) for model in ("effects", "bradley_terry")}
    for fold in range(FOLDS):
        held = fold_of == fold
        seen, unseen = choices.among(~held), choices.among(held)
        log_odds["effects"][held] = _predicted(fit.refitted(~held), unseen)
        plain = fit_strengths(seen)
        log_odds["bradley_terry"][held] = plain[unseen.left] - plain[unseen.right]
    rows = []
    for model, predicted in log_odds.items():
        losses = choices.log_losses(predicted)
        mean = float(losses.mean())
        margin = Z_95 * float(np.linalg.norm(np.bincount(pair, losses - mean))) / len(losses)
        rows.append((model, mean, mean - margin, mean + margin, COIN_LOG_LOSS))
    return rows


def _predicted(fit: Fit, unseen: Comparisons) -> np.ndarray:
    means, variances = fit.margins(unseen)
    if FAVOURITES in fit.scales:
        _, weights, residuals = fit.observations
        means += Favourites(fit.choices).leanings(
            unseen, weights, residuals, fit.scales[FAVOURITES]
        )
    return flattening(variances) * means
