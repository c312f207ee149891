"""What a race's ratings say of each prompt, as the score that the whole panel would give it.

A rating is its prompt's value, plus its persona's offset, plus noise. A rewrite's value is its
parent's, plus a trend that all rewrites share, plus a step of its own. The offsets, the noise, the
trend and the size of the steps are all estimated from the generator's own ratings.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agents.loop.history import History, Prompt

Floats = NDArray[np.float64]

# The SD of a step may be any of these multiples of the SD of a text's score. All are equally
# likely beforehand, and the posterior is their weighted mean.
STEP_SIZES = np.geomspace(1 / 8, 2, 5)
# The prior SD of the trend, in steps, and of the first prompt's value, in SDs of a text's score.
TREND, START = 0.2, 10
# One imagined text this far from its prompt's value, so that a few equal scores prove little.
PRIOR_NOISE = 10
Z_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Posterior:
    # Prompt 1 is at place 0.
    means: Floats
    covariance: Floats
    # The variance of one text's score around its prompt's value.
    noise: float

    @property
    def sds(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    def value(self, prompt: int) -> Estimate:
        return self._estimate({prompt: 1})

    def change(self, prompt: int, since: int) -> Estimate:
        return self._estimate({prompt: 1, since: -1})

    def _estimate(self, signs: Mapping[int, int]) -> Estimate:
        weights = np.array([signs.get(place + 1, 0) for place in range(len(self.means))])
        mean = float(weights @ self.means)
        margin = Z_95 * float(np.sqrt(weights @ self.covariance @ weights))
        return Estimate(mean, mean - margin, mean + margin)


def posterior_of(history: History, target: str) -> Posterior:
    """It needs one rated text. A prompt with none is known by its relatives."""
    ratings = [
        {persona: by_kpi[target].score for persona, by_kpi in each.ratings.items()}
        for each in history.iterations
    ]
    scores = adjusted_scores(ratings)
    places = np.array([each.prompt - 1 for each in history.iterations])
    tried, own, counts = np.unique(places, return_inverse=True, return_counts=True)
    centre = scores.mean()
    seen = np.bincount(own, scores - centre) / counts
    within = ((scores - centre - seen[own]) ** 2).sum()

    # One layer for each step size, in units of the noise, which has a conjugate prior.
    priors = STEP_SIZES[:, None, None] ** 2 * _kinship(history.prompts) + START**2
    cross = priors[:, :, tried]
    precisions = np.linalg.inv(cross[:, tried] + np.diag(1 / counts))
    squares = PRIOR_NOISE**2 + within + precisions @ seen @ seen
    fits = (np.linalg.slogdet(precisions)[1] - len(scores) * np.log(squares)) / 2
    weights = np.exp(fits - fits.max())
    weights /= weights.sum()
    noises = squares / max(1, len(scores) - 2)
    gains = cross @ precisions
    means = gains @ seen
    spreads = noises[:, None, None] * (priors - gains @ cross.transpose(0, 2, 1))

    mean = weights @ means
    covariance = np.tensordot(weights, spreads, 1) + (weights * (means - mean).T) @ (means - mean)
    return Posterior(centre + mean, covariance, float(weights @ noises))


def adjusted_scores(ratings: Sequence[Mapping[str, int]]) -> Floats:
    """Each text's mean rating, less the offsets of those who rated it.

    Offsets come from how personas differ on the same text, so that no prompt's merit can enter
    them. They are shrunk as random effects, with variances by Henderson's third method.
    """
    personas = sorted({persona for given in ratings for persona in given})
    rated = np.array([[persona in given for persona in personas] for given in ratings], float)
    values = np.array([[given.get(persona, 0) for persona in personas] for given in ratings], float)
    shares = rated / rated.sum(axis=1, keepdims=True)
    means = (shares * values).sum(axis=1)
    apart = rated * (values - means[:, None])

    sizes, axes = np.linalg.eigh(np.diag(rated.sum(axis=0)) - shares.T @ rated)
    sizes, axes = sizes[sizes > 1e-9], axes[:, sizes > 1e-9]
    totals = axes.T @ apart.sum(axis=0)
    if (freedom := rated.sum() - len(ratings) - len(sizes)) < 1 or not len(sizes):
        return means
    explained = (totals**2 / sizes).sum()
    noise = max(0, (apart**2).sum() - explained) / freedom
    if (spread := (explained - len(sizes) * noise) / sizes.sum()) <= 0:
        return means
    return means - shares @ axes @ (totals / (sizes + noise / spread))


def _kinship(prompts: Sequence[Prompt]) -> Floats:
    """The prior covariance of the prompts' values, in steps: the rewrites that two have shared."""
    paths = np.zeros((len(prompts), len(prompts)))
    for place, prompt in enumerate(prompts):
        if prompt.parent:
            paths[place] = paths[prompt.parent - 1]
            paths[place, place] = 1
    depths = paths.sum(axis=1)
    return paths @ paths.T + TREND**2 * np.outer(depths, depths)
