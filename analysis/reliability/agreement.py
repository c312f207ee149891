"""Whether annotators who judged the same pair chose the same text.

Chance agreement is what habits of choosing a side would give, on the sides that each annotator saw.
So no figure depends on the texts' ids. Where all saw the same sides, the coefficients are the usual
ones, with left, right and tie as their categories.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from analysis.inference.resampling import permutation_p, random_stream
from analysis.inference.shares import alike, wilson_interval
from analysis.judgments import (
    annotator_numbers,
    codes_of,
    groups,
    pair_numbers,
    signs_of,
    tied,
    unordered_pairs,
)
from analysis.results import Result, Warnings

_FIGURES = ("value", "low", "high", "chance", "p")
COLUMNS = ("kpi", "statistic", "n_pairs", "n_annotators", *_FIGURES, "ties")
TWO_COLUMNS = (
    "kpi",
    "annotator",
    "other",
    "n_pairs",
    "agreement",
    "chance_agreement",
    "kappa",
    "low",
    "high",
)
SHUFFLES = 500
# Two annotators get a kappa of their own from this many shared pairs, among this many annotators.
MIN_SHARED = 5
MAX_ANNOTATORS = 20

_NOT_SHARED = (
    "Kappa and alpha are not given where no pair was judged by two annotators. A design with "
    "overlap or shared anchors makes them possible."
)
_FORCED = (
    "Kappa and alpha are not given where their chance level is full agreement, because each "
    "annotator always chose one side."
)
_FORCED_TIES = (
    "Kappa and alpha are not given where their chance level is full agreement, because each "
    "annotator always gave one answer: the same side, or a tie."
)
_ONE_PAIR = "An interval for agreement is not given where only one pair was shared."


def agreement(judgments: pd.DataFrame, *, seed: int) -> Result:
    """Per KPI, over all claims, from prepared judgments."""
    rows: list[tuple[object, ...]] = []
    by_two = []
    warnings = Warnings()
    for (kpi,), choices in groups(judgments, ["kpi"]):
        shared = shared_rows(choices)
        if shared.empty:
            warnings.add(_NOT_SHARED, kpi=kpi)
            continue
        votes = _Votes.of(shared)
        shuffled = votes.shuffled_agreement(random_stream(seed, "agreement", kpi))
        observed = votes.agreement(votes.signs)
        p = permutation_p(observed.mean() - 1e-12, shuffled)
        sizes, ties = (len(observed), votes.annotator.max() + 1), int(tied(shared).sum())
        share, low, high = _share(observed, np.ones(len(observed)), votes.judges)
        rows.append((kpi, "agreement", *sizes, share, low, high, shuffled.mean(), p, ties))
        for name, (weights, expected) in votes.expectations().items():
            figures = _beyond(expected, *_share(observed, weights, votes.judges))
            rows.append((kpi, name, *sizes, *figures, 0.0, p, ties))
        names = np.unique(codes_of(shared, "annotator"))
        by_two += [(kpi, *row) for row in _by_two(votes, shared["annotator"].cat.categories[names])]
        if len(observed) == 1:
            warnings.add(_ONE_PAIR, kpi=kpi)
    tables = {
        "agreement": pd.DataFrame(rows, columns=COLUMNS),
        "agreement_by_annotators": pd.DataFrame(by_two, columns=TWO_COLUMNS),
    }
    figures_of = zip(tables.values(), ("value", "kappa"), strict=True)
    for kpi in pd.concat(t.loc[t[column].isna(), "kpi"] for t, column in figures_of).unique():
        with_ties = tied(judgments[judgments["kpi"] == kpi]).any()
        warnings.add(_FORCED_TIES if with_ties else _FORCED, kpi=kpi)
    return Result(tables, warnings.lines())


def shared_rows(judgments: pd.DataFrame) -> pd.DataFrame:
    """The choices on pairs that several annotators judged on the same KPI.

    Someone who judged a pair twice has no single answer, and is left out of that pair.
    """
    keys = judgments[["kpi", "annotator"]].assign(pair=pair_numbers(judgments))
    keys = keys[~keys.duplicated(keep=False)]
    return judgments.loc[keys.index[keys.duplicated(["kpi", "pair"], keep=False)]]


@dataclass(frozen=True, eq=False)
class _Votes:
    # One entry a choice, each annotator's together.
    pair: np.ndarray
    annotator: np.ndarray
    # +1 where left was chosen and 0 in a tie; and +1 where the left text has the pair's lower id.
    # Only products of `facing` within a pair are used, and those do not depend on ids.
    signs: np.ndarray
    facing: np.ndarray
    # For each pair.
    judges: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        pair = pair_numbers(rows)
        facing = np.where(codes_of(rows, "left") == unordered_pairs(rows)[0], 1, -1)
        return cls(pair, annotator_numbers(rows), signs_of(rows), facing, np.bincount(pair))

    def agreement(self, signs: np.ndarray) -> np.ndarray:
        """For each pair, the share of twos of its annotators who answered alike."""
        return self._alike(signs, np.abs(signs))

    def shuffled_agreement(self, rng: np.random.Generator) -> np.ndarray:
        """Mean agreement when each annotator's answers are dealt out anew."""
        orders = ((self.annotator + rng.random(len(self.pair))).argsort() for _ in range(SHUFFLES))
        return np.array([self.agreement(self.signs[order]).mean() for order in orders])

    def expectations(self) -> dict[str, tuple[np.ndarray, float]]:
        """For each coefficient, the weight of each pair and the agreement expected by chance."""
        equal, n = np.ones(len(self.judges)), len(self.signs)
        chose = np.abs(self.signs)
        habits = (
            (np.bincount(self.annotator, each) / np.bincount(self.annotator))[self.annotator]
            for each in (self.signs, chose)
        )
        # The mean product of two signs from the pool, drawn with replacement and without.
        replaced = (np.bincount(self.pair, self.signs) / self.judges).mean() ** 2
        unreplaced = (self.signs.sum() ** 2 - chose.sum()) / (n * (n - 1))
        # Likewise, the agreement of two answers from the pool if they favoured no side.
        rate, ties = (np.bincount(self.pair, chose) / self.judges).mean(), n - chose.sum()
        even_replaced = alike(0, rate**2, (1 - rate) ** 2)
        even_unreplaced = alike(0, (n - ties) * (n - ties - 1), ties * (ties - 1)) / (n * (n - 1))
        # A shared habit makes for agreement on the same sides, and against it on opposite ones.
        same_sides = self.agreement(np.ones(n)) - 0.5
        return {
            # With more than two annotators this is Conger's extension.
            "cohen_kappa": (equal, self._alike(*habits).mean()),
            "fleiss_kappa": (equal, even_replaced + replaced * same_sides.mean()),
            "krippendorff_alpha": (
                self.judges,
                even_unreplaced + unreplaced * same_sides @ self.judges / n,
            ),
        }

    def _alike(self, signs: np.ndarray, chose: np.ndarray) -> np.ndarray:
        """`chose` is 1 for a choice and 0 for a tie. Expected values of both serve too."""
        # Without ties every shuffle is spared two thirds of its work.
        others = (1, 0) if chose.min() == 1 else map(self._mean_product, (chose, 1 - chose))
        return alike(self._mean_product(signs * self.facing), *others)

    def _mean_product(self, values: np.ndarray) -> np.ndarray:
        # Over twos, sum x_i x_j = (sum x)^2 - sum x^2.
        products = np.bincount(self.pair, values) ** 2 - np.bincount(self.pair, values**2)
        return products / (self.judges * (self.judges - 1))


def _share(
    agreeing: np.ndarray, weights: np.ndarray, judges: np.ndarray
) -> tuple[float, float, float]:
    """Mean agreement, with Wilson's interval on the sample size that its variance implies.

    That size is at most the number of twos of annotators. `judges` counts each pair's annotators.
    """
    n, share = len(agreeing), float(np.average(agreeing, weights=weights))
    if n < 2:
        return share, np.nan, np.nan
    variance = n / (n - 1) * ((weights * (agreeing - share)) ** 2).sum() / weights.sum() ** 2
    spread = share * (1 - share)
    size = min(spread / variance, (judges * (judges - 1) / 2).sum()) if variance > 1e-15 else n
    return share, *wilson_interval(share, size, n - 1)


def _beyond(expected: float, *shares: float) -> list[float]:
    """Agreement as the share of the way from chance to 1. No coefficient can be under -1."""
    if expected > 1 - 1e-12:
        return [np.nan] * len(shares)
    return [float(np.maximum(-1, (share - expected) / (1 - expected))) for share in shares]


def _by_two(votes: _Votes, names: pd.Index) -> Iterator[tuple[object, ...]]:
    busiest = np.sort(np.argsort(-np.bincount(votes.annotator), kind="stable")[:MAX_ANNOTATORS])
    signs, facing = np.zeros((2, len(busiest), len(votes.judges)))
    for row, annotator in enumerate(busiest):
        own = votes.annotator == annotator
        signs[row, votes.pair[own]] = votes.signs[own]
        facing[row, votes.pair[own]] = votes.facing[own]
    for a, b in combinations(range(len(busiest)), 2):
        both = facing[a] * facing[b] != 0
        one, other, same_sides = signs[a, both], signs[b, both], (facing[a] * facing[b])[both]
        if len(one) < MIN_SHARED:
            continue
        ones = np.ones(len(one))
        shares = _share((one * same_sides == other) * 1.0, ones, 2 * ones)
        rates = np.abs([one, other]).mean(axis=1)
        votes_product = one.mean() * other.mean() * same_sides.mean()
        expected = alike(votes_product, rates.prod(), (1 - rates).prod())
        who = names[busiest[a]], names[busiest[b]]
        yield *who, len(one), shares[0], expected, *_beyond(expected, *shares)
