"""Which texts the effects model covers, and which of its terms each text carries."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from analysis.judgments import codes_of, natural_key, texts_of
from analysis.ranking.comparisons import Comparisons


@dataclass(frozen=True, eq=False)
class Layout:
    # Columns claim, text, technique and style, with each claim's texts together.
    # A blank technique or style is a level of its own.
    texts: pd.DataFrame

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        """The texts that appear in prepared judgments."""
        return cls(texts_of(rows))

    def comparisons(self, rows: pd.DataFrame) -> Comparisons:
        """Prepared judgments of one KPI, over all claims, as indices into `texts`."""
        claims, ids = rows["claim"].cat.categories, rows["left"].cat.categories
        claim = claims.get_indexer(pd.Index(self.texts["claim"]))
        text = ids.get_indexer(pd.Index(self.texts["text"]))
        judged = np.flatnonzero((claim >= 0) & (text >= 0))
        places = pd.Index(claim[judged] * len(ids) + text[judged])
        offsets = codes_of(rows, "claim").astype(np.int64) * len(ids)
        left, right = (
            judged[places.get_indexer(offsets + codes_of(rows, side))] for side in ("left", "right")
        )
        signs = np.where(rows["left_chosen"], 1, -1)
        return Comparisons(self.texts["text"].to_numpy(dtype=object), left, right, signs)

    @cached_property
    def claims(self) -> dict[str, slice]:
        """Where each claim's texts lie."""
        names = self.texts["claim"].to_numpy()
        starts = [0, *(np.flatnonzero(names[1:] != names[:-1]) + 1), len(names)]
        return {names[start]: slice(int(start), int(end)) for start, end in pairwise(starts)}

    @cached_property
    def levels(self) -> dict[str, np.ndarray]:
        """Each text's level of every shared term. A term with one level cancels, and is absent."""
        levels = {name: _codes(self.texts[name]) for name in ("technique", "style")}
        levels = {name: codes for name, codes in levels.items() if codes.max() > 0}
        if len(levels) == 2:
            both = levels["technique"] * len(self.texts) + levels["style"]
            levels["interaction"] = np.unique(both, return_inverse=True)[1]
        return levels

    @cached_property
    def terms(self) -> dict[str, slice]:
        """Where each shared term lies among the columns of `design`."""
        ends = np.cumsum([0, *(codes.max() + 1 for codes in self.levels.values())])
        return {
            name: slice(*map(int, span))
            for name, span in zip(self.levels, pairwise(ends), strict=True)
        }

    @cached_property
    def design(self) -> np.ndarray:
        """Texts x shared coefficients, as 0 and 1. The last is the side term, which no text has."""
        width = max((span.stop for span in self.terms.values()), default=0) + 1
        design = np.zeros((len(self.texts), width))
        for name, codes in self.levels.items():
            design[np.arange(len(codes)), self.terms[name].start + codes] = 1
        return design


def _codes(labels: pd.Series) -> np.ndarray:
    return pd.Index(sorted(set(labels), key=natural_key)).get_indexer(pd.Index(labels))
