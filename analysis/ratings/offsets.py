"""How generous each annotator is, from a mixed model of one KPI's ratings.

A rating is its condition's mean, plus random effects of its claim, its text and its annotator,
plus noise. An offset is an annotator's predicted effect. It is shrunk where they gave few ratings,
and it exists even where no text was rated twice.

statsmodels' MixedLM fits the same model, but not crossed effects at the size of a real study.
Here each step is linear in the number of ratings.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.inference.solving import conjugate_gradients
from analysis.ratings.rows import text_numbers

# Bounds on a variance, as a multiple of the noise's.
_LEAST, _MOST = 1e-6, 1e5
_STEPS, _SETTLED, _TOLERANCE = 60, 0.002, 1e-10
# For one effect's probes: the fewest random signs, and a size up to which more cost little.
_SIGNS, _CELLS = 256, 20_000


def indicators(numbers: np.ndarray) -> sparse.csr_array:
    """A row for each rating, with a 1 in the column of its number."""
    return sparse.csr_array((np.ones(len(numbers)), (np.arange(len(numbers)), numbers)))


@dataclass(frozen=True, eq=False)
class Layout:
    """One KPI's ratings, with the ids of each numbered from 0 in the order of the rows."""

    rating: np.ndarray
    condition: np.ndarray
    annotator: np.ndarray
    claim: np.ndarray
    text: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Layout":
        ids = (pd.factorize(rows[name])[0] for name in ("condition", "annotator", "claim"))
        condition, annotator, claim = ids
        return cls(rows["rating"].to_numpy(float), condition, annotator, claim, text_numbers(rows))

    @cached_property
    def terms(self) -> sparse.csr_array:
        """The conditions' columns, and then the annotators'."""
        return sparse.hstack([indicators(self.condition), indicators(self.annotator)], "csr")

    @cached_property
    def texts(self) -> sparse.csr_array:
        return indicators(self.text)

    @cached_property
    def claims(self) -> sparse.csr_array:
        return indicators(self.claim)

    @property
    def n_conditions(self) -> int:
        return int(self.condition.max()) + 1


class Model:
    """The model's equations, at given variances of annotators, claims and texts over the noise's.

    Texts lie within claims, so both are taken out in closed form.
    """

    def __init__(self, layout: Layout, ratios: np.ndarray) -> None:
        self.layout, self.ratios = layout, ratios
        annotators, claims, texts = ratios
        kept = 1 / (1 + texts * np.bincount(layout.text))
        by_claim = claims / (1 + claims * np.bincount(layout.claim, kept[layout.text]))
        # The inverse of the ratings' covariance is the identity less this times its transpose.
        self._shared = sparse.hstack(
            [
                layout.texts * np.sqrt(texts * kept),
                layout.claims * kept[layout.text, None] * np.sqrt(by_claim),
            ],
            "csr",
        )
        terms = layout.terms
        ridge = np.where(np.arange(terms.shape[1]) < layout.n_conditions, 0, 1 / annotators)
        self._plain = terms.T @ terms + sparse.diags_array(ridge)
        self._across = (self._shared.T @ terms).tocsr()
        self._diagonal = self._plain.diagonal() - self._across.power(2).sum(axis=0)

        # Centring keeps digits where the scale is far from 0.
        centred = layout.rating - layout.rating.mean()
        found = self._solve(terms.T @ self._weighed(centred)[:, None])[:, 0]
        self.offsets = found[layout.n_conditions :]
        self.noise = self._weighed(centred - terms @ found)
        df = len(centred) - layout.n_conditions
        self.noise_variance = max(float(centred @ self.noise), 0) / max(df, 1)

    @classmethod
    def fitted(cls, layout: Layout) -> "Model":
        """By REML, with the fixed-point steps of Harville (1977)."""
        means = np.bincount(layout.condition, layout.rating) / np.bincount(layout.condition)
        if np.allclose(layout.rating, means[layout.condition], rtol=1e-12, atol=0):
            return cls(layout, np.full(3, _LEAST))
        effects = layout.annotator, layout.claim, layout.text
        each = [_probes(numbers) for numbers in effects]
        probes = np.hstack(each)
        of_effect = np.repeat(np.arange(3), [own.shape[1] for own in each])
        model = cls(layout, np.ones(3))
        for _ in range(_STEPS):
            seen = np.array([(np.bincount(ids, model.noise) ** 2).sum() for ids in effects])
            expected = np.bincount(of_effect, model._unexplained(probes))
            # An effect that the conditions' means take up whole, as of one annotator, has none.
            change = seen / np.where(expected > 1e-8, expected * model.noise_variance, np.inf)
            ratios = np.clip(model.ratios * change, _LEAST, _MOST)
            if np.allclose(ratios, model.ratios, _SETTLED, _SETTLED / 20):
                break
            model = cls(layout, ratios)
        return model

    @property
    def adjusted(self) -> np.ndarray:
        """Each rating less its annotator's offset."""
        return self.layout.rating - self.offsets[self.layout.annotator]

    def on_raw_ratings(self, weights: np.ndarray) -> np.ndarray:
        """For each column, the weights that give its sum of adjusted ratings from the raw ones."""
        totals = self.layout.terms.T @ weights
        totals[: self.layout.n_conditions] = 0
        return weights - self._weighed(self.layout.terms @ self._solve(totals))

    def _unexplained(self, columns: np.ndarray) -> np.ndarray:
        """Each column's weighted sum of squares once the model is fitted to it."""
        weighed = self._weighed(columns)
        totals = self.layout.terms.T @ weighed
        return (columns * weighed).sum(axis=0) - (totals * self._solve(totals)).sum(axis=0)

    def _weighed(self, values: np.ndarray) -> np.ndarray:
        return values - self._shared @ (self._shared.T @ values)

    def _solve(self, columns: np.ndarray) -> np.ndarray:
        across, back = self._across, self._across.T
        return conjugate_gradients(
            lambda x: self._plain @ x - back @ (across @ x),
            columns,
            lambda x: x / self._diagonal[:, None],
            _TOLERANCE,
        )


def _probes(numbers: np.ndarray) -> np.ndarray:
    """Columns whose quadratic forms add up to a trace over an effect's levels.

    A column for each level gives it exactly. Where that is too much work, a few of random signs
    give it closely (Hutchinson 1989), and more closely the more levels there are.
    """
    levels = int(numbers.max()) + 1
    wanted = max(-(-_SIGNS // levels), _CELLS // len(numbers))
    if levels <= wanted:
        return np.eye(levels)[numbers]
    return np.random.default_rng(0).choice([-1, 1], (levels, wanted))[numbers] / np.sqrt(wanted)
