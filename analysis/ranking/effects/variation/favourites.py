"""An annotator who meets a text again brings the same liking for it, so their choices count less.

A term for every annotator and text would outnumber the choices. Each choice is weighted by its
design effect instead, which equals such a term where an annotator judged all of a claim's pairs.
"""

import numpy as np
import pandas as pd

from analysis.ranking.comparisons import Comparisons


class Favourites:
    def __init__(self, choices: Comparisons) -> None:
        judges, self._n = choices.judges.astype(np.int64), len(choices.signs)
        # An annotator with one text, for each side of each choice; and with one pair.
        self._met, self._meeting = np.unique(_meetings(choices), return_inverse=True)
        self._pair = np.unique(judges * self._n + choices.pair_numbers(), return_inverse=True)[1]

    @property
    def met_again(self) -> bool:
        return bool(self._n and self._meeting.max() + 1 < 2 * self._n)

    def worth(self, weights: np.ndarray, scale: float) -> np.ndarray:
        """Each choice's worth from 0 to 1, given the SD of an annotator's liking for a text."""
        of_texts = self._totals(weights)[self._meeting].reshape(2, -1).mean(axis=0)
        of_pair = np.bincount(self._pair, weights)[self._pair]
        return 1 / (1 + scale**2 * (of_texts + of_pair - 2 * weights))

    def evidence(
        self, weights: np.ndarray, residuals: np.ndarray, variances: np.ndarray, scale: float
    ) -> tuple[float, float]:
        """The score of the log scale, and its information.

        An annotator's residuals for one text agree by the scale's square, less what the fit has
        absorbed, which is half the variance of the gap between two texts.
        """
        products = self._net(residuals) ** 2 - self._totals(residuals**2)
        total = self._totals(weights)
        # Two choices of one pair share both texts, and so count twice.
        same_pair = self._totals(weights * np.bincount(self._pair, weights)[self._pair])
        expected = total**2 + same_pair - 2 * self._totals(weights**2)
        absorbed = self._totals(weights * variances) / total / 2
        precision = (scale / (1 + scale**2 * total)) ** 2
        score = precision @ (products + expected * (absorbed - scale**2))
        return float(score), float(2 * scale**2 * precision @ expected)

    def leanings(
        self, others: Comparisons, weights: np.ndarray, residuals: np.ndarray, scale: float
    ) -> np.ndarray:
        """What their annotators' known likings add to the margins of other choices."""
        likings = self._net(residuals) / (scale**-2 + self._totals(weights))
        place = pd.Index(self._met).get_indexer(pd.Index(_meetings(others)))
        left, right = np.where(place >= 0, likings[place], 0).reshape(2, -1)
        return left - right

    def _net(self, residuals: np.ndarray) -> np.ndarray:
        return np.bincount(self._meeting, np.concatenate([residuals, -residuals]))

    def _totals(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._meeting, np.tile(values, 2))


def _meetings(choices: Comparisons) -> np.ndarray:
    judges = np.tile(choices.judges.astype(np.int64), 2)
    return judges * len(choices.texts) + np.concatenate([choices.left, choices.right])
