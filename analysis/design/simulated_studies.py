"""Simulated studies whose truth is known, for checking the statistics and trying out designs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special, stats

from analysis.conventions import Z_95
from analysis.design.planning import ONE_TASTE, TYPICAL, Spreads, Tastes
from analysis.inference.resampling import random_stream
from analysis.judgments import FACTORS, TIE, prepare
from analysis.ranking.effects.combinations import Contrasts
from analysis.ranking.effects.model import centre
from analysis.ranking.effects.tables import fit_each_kpi

_LOGISTIC_VARIANCE = np.pi**2 / 3


@dataclass(frozen=True, eq=False)
class World:
    # Columns claim, text, technique, style, effect (the combination's) and strength.
    texts: pd.DataFrame
    # The log odds of choosing the left of two equal texts.
    side: float = 0.0
    # With these an effect is that of a typical annotator and claim, and a strength that of a
    # typical annotator. An annotator's number and this seed decide their taste.
    tastes: Tastes = ONE_TASTE
    taste_seed: int = 0
    # The chance of a tie between two equal texts. Several chances go to the annotators in turn.
    ties: float | tuple[float, ...] = 0.0

    @classmethod
    def drawn(
        cls,
        rng: np.random.Generator,
        *,
        claims: int = 3,
        techniques: int = 13,
        styles: int = 10,
        texts: int | None = None,
        spreads: Spreads = TYPICAL,
        side: float = 0.0,
        tastes: Tastes = ONE_TASTE,
        ties: float | tuple[float, ...] = 0.0,
    ) -> Self:
        """Each claim has `texts` texts, spread over the combinations; by default one of each."""
        grid = (
            rng.normal(0, spreads.technique, (techniques, 1))
            + rng.normal(0, spreads.style, (1, styles))
            + rng.normal(0, spreads.interaction, (techniques, styles))
        )
        n = texts or grid.size
        cells = np.resize(rng.permutation(grid.size), claims * n)
        effects = grid.ravel()[cells]
        ids = {
            "claim": np.repeat(np.arange(claims), n),
            "text": np.tile(np.arange(n), claims),
            "technique": cells // styles,
            "style": cells % styles,
        }
        frame = (pd.DataFrame(ids) + 1).astype(str)
        strengths = effects + rng.normal(0, spreads.text, len(cells))
        if tastes == ONE_TASTE:
            return cls(frame.assign(effect=effects, strength=strengths), side, ties=ties)
        for factor, sd in ("technique", tastes.claim_technique), ("style", tastes.claim_style):
            strengths += rng.normal(0, sd, (claims, ids[factor].max() + 1))[
                ids["claim"], ids[factor]
            ]
        frame = frame.assign(effect=effects, strength=strengths)
        return cls(frame, side, tastes, int(rng.integers(2**32)), ties)

    def judge(
        self,
        left: np.ndarray,
        right: np.ndarray,
        rng: np.random.Generator,
        kpi: str = "simulated",
        annotators: np.ndarray | int = 1,
    ) -> pd.DataFrame:
        """Judgments of pairs, which are given as rows of `texts`, by numbered annotators."""
        strengths, who = self.texts["strength"].to_numpy(), np.broadcast_to(annotators, len(left))
        margins = strengths[left] - strengths[right] + self.side
        # Log odds are averaged over likings for single texts, so those are part of the noise.
        noise = np.sqrt(1 - 2 * self.tastes.text**2 / _LOGISTIC_VARIANCE)
        p_left = special.expit((margins + self._leanings(left, right, who)) / noise)
        claims = self.texts["claim"].to_numpy()[left]
        columns = {"annotator": who.astype(str), "claim": claims, "kpi": kpi}
        for side, rows in (("left", left), ("right", right)):
            columns[side] = self.texts["text"].to_numpy()[rows]
            for factor in ("technique", "style"):
                columns[f"{side}_{factor}"] = self.texts[factor].to_numpy()[rows]
        return pd.DataFrame(columns).assign(left_chosen=self._answers(p_left, who, rng))

    def study(
        self, annotators: int, pairs_each: int, rng: np.random.Generator, kpi: str = "simulated"
    ) -> pd.DataFrame:
        """Each annotator judges `pairs_each` random pairs a claim. Texts appear about equally."""
        n_pairs, frames = annotators * pairs_each, []
        for _, texts in self.texts.groupby("claim", sort=False):
            per_round = len(texts) // 2
            rounds = np.tile(texts.index, (-(-n_pairs // per_round), 1))
            pairs = rng.permuted(rounds, axis=1)[:, : 2 * per_round].reshape(-1, 2)[:n_pairs]
            owners = np.arange(n_pairs) // pairs_each + 1
            frames.append(self.judge(pairs[:, 0], pairs[:, 1], rng, kpi, owners))
        return pd.concat(frames, ignore_index=True)

    def _answers(self, p_left: np.ndarray, who: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Ties take equally from both sides, so each text's expected share of the win stays."""
        draws, rates = rng.random(len(p_left)), np.atleast_1d(self.ties)
        if not rates.any():
            return draws < p_left
        from_each = 2 * rates[who % len(rates)] * p_left * (1 - p_left)
        from_each = from_each.clip(max=np.minimum(p_left, 1 - p_left))
        return np.where(np.abs(draws - p_left) < from_each, TIE, draws < p_left)

    def _leanings(self, left: np.ndarray, right: np.ndarray, who: np.ndarray) -> np.ndarray:
        """What each choice's annotator adds to the log odds of choosing left."""
        leanings = np.zeros(len(who))
        if self.tastes == ONE_TASTE:
            return leanings
        levels = {factor: pd.factorize(self.texts[factor])[0] for factor in FACTORS}
        for annotator, own in pd.Series(who).groupby(who).indices.items():
            rng = random_stream(self.taste_seed, str(annotator))
            liking = rng.normal(0, self.tastes.text, len(self.texts))
            for factor, codes in levels.items():
                liking += rng.normal(0, getattr(self.tastes, factor), codes.max() + 1)[codes]
            leanings[own] = liking[left[own]] - liking[right[own]] + rng.normal(0, self.tastes.side)
        return leanings


def recovery(world: World, judgments: pd.DataFrame) -> dict[str, float]:
    """How near the effects model comes to the truth, from a linked study of one KPI."""
    (fit,) = fit_each_kpi(prepare(judgments)[0]).values()
    found = fit.layout.texts.merge(world.texts[["claim", "text", "strength"]])
    truth = found["strength"] - found.groupby("claim")["strength"].transform("mean")
    means = centre(fit.strengths, pd.factorize(found["claim"])[0])
    text_margins = Z_95 * np.sqrt(fit.variances)
    correlations = [
        stats.spearmanr(means[s], truth[s]).statistic for s in fit.layout.claims.values()
    ]

    contrasts = Contrasts.of_combinations(fit)
    cells = world.texts.drop_duplicates(["technique", "style"])
    effects = contrasts.labels.merge(cells, on=["technique", "style"])["effect"]
    estimates = contrasts.matrix @ fit.shared
    errors = estimates - (effects - effects.mean())
    margins = Z_95 * np.linalg.norm(contrasts.matrix @ fit.shared_root, axis=1)
    side, side_sd = fit.side
    leader, text_leader = estimates.argmax(), means.argmax()
    return {
        "effect_coverage": float((errors.abs() <= margins).mean()),
        "text_coverage": float(((means - truth).abs() <= text_margins).mean()),
        "leader_coverage": float(abs(errors[leader]) <= margins[leader]),
        "text_leader_coverage": float(abs(means - truth)[text_leader] <= text_margins[text_leader]),
        "leader_above_chance": float(estimates[leader] > margins[leader]),
        "leader_is_best": float(effects[leader] == effects.max()),
        "side_coverage": float(abs(side - world.side) <= Z_95 * side_sd),
        "effect_margin": float(margins.mean()),
        "text_margin": float(text_margins.mean()),
        "rank_correlation": float(np.mean(correlations)),
    }
