"""How well the effects model and plain Bradley-Terry predict choices that they have not seen."""

import math

import numpy as np

from analysis.conventions import Z_95
from analysis.inference.resampling import FOLDS
from analysis.ranking.bradley_terry import fit_strengths
from analysis.ranking.effects.model import Fit, fit_effects, flattening

COLUMNS = ("kpi", "model", "log_loss", "low", "high", "chance_log_loss")
MIN_PAIRS = 30
COIN_LOG_LOSS = math.log(2)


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
        means, variances = fit_effects(fit.layout, seen, start=fit).margins(unseen)
        log_odds["effects"][held] = flattening(variances) * means
        plain = fit_strengths(seen)
        log_odds["bradley_terry"][held] = plain[unseen.left] - plain[unseen.right]
    rows = []
    for model, predicted in log_odds.items():
        losses = np.logaddexp(0, -choices.signs * predicted)
        mean = float(losses.mean())
        margin = Z_95 * float(np.linalg.norm(np.bincount(pair, losses - mean))) / len(losses)
        rows.append((model, mean, mean - margin, mean + margin, COIN_LOG_LOSS))
    return rows
