"""Which texts the effects model covers, and which of its terms each text carries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.judgments import codes_of, natural_key, signs_of, texts_of
from analysis.ranking.comparisons import Comparisons

# Annotators and claims get no terms for a factor with more levels, such as free-text labels.
MAX_VARYING_LEVELS = 60


@dataclass(frozen=True, eq=False)
class Factors:
    """Some kinds of term, with a coefficient for each level."""

    # Where each kind's coefficients lie, by the name of its scale.
    spans: dict[str, slice]
    # Texts x coefficients, as 0 and 1.
    indicators: sparse.csr_array

    @classmethod
    def of(cls, n_texts: int, levels: Mapping[str, np.ndarray]) -> Self:
        ends = np.cumsum([0, *(codes.max() + 1 for codes in levels.values())]).tolist()
        spans = {name: slice(*span) for name, span in zip(levels, pairwise(ends), strict=True)}
        columns = np.array([spans[name].start + codes for name, codes in levels.items()], dtype=int)
        starts = np.arange(n_texts + 1) * len(levels)
        entries = np.ones(columns.size), columns.T.ravel(), starts
        return cls(spans, sparse.csr_array(entries, (n_texts, ends[-1])))

    @property
    def width(self) -> int:
        return self.indicators.shape[1]

    def under(self, names: Sequence[str]) -> np.ndarray:
        """Coefficients x the named scales, with 1 where a coefficient has that scale."""
        marks = np.zeros((self.width, len(names)))
        for name, span in self.spans.items():
            marks[span, names.index(name)] = 1
        return marks

    def sds(self, scales: Mapping[str, float]) -> np.ndarray:
        """Each coefficient's prior SD."""
        return self.under(list(scales)) @ list(scales.values())


@dataclass(frozen=True, eq=False)
class Layout:
    # Columns claim, text, technique and style, with each claim's texts together. With `source`
    # too, texts that came about in one way share a term. A blank label is a level of its own.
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
        signs = signs_of(rows)
        annotators = codes_of(rows, "annotator").astype(int)
        return Comparisons(self.texts["text"].to_numpy(object), left, right, signs, annotators)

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
        if "source" in self.texts and (sources := _codes(self.texts["source"])).max() > 0:
            levels["source"] = sources
        return levels

    @cached_property
    def claim_numbers(self) -> np.ndarray:
        return pd.factorize(self.texts["claim"])[0]

    @cached_property
    def shared(self) -> Factors:
        """The terms that hold for every annotator and claim."""
        return Factors.of(len(self.texts), self.levels)

    @property
    def terms(self) -> dict[str, slice]:
        """Where each shared term lies among the columns of `design`."""
        return self.shared.spans

    @cached_property
    def design(self) -> np.ndarray:
        """Texts x shared coefficients, as 0 and 1. The last is the side term, which no text has."""
        return np.column_stack([self.shared.indicators.toarray(), np.zeros(len(self.texts))])

    @cached_property
    def claim_terms(self) -> Factors:
        """Those of each claim. Where its texts share no level, their own terms say the same."""
        levels = {
            f"claim_{name}": codes
            for name, codes in self._varying.items()
            if 1
            < len(self.claims)
            < len(set(zip(self.claim_numbers, codes, strict=True)))
            < len(codes)
        }
        return Factors.of(len(self.texts), levels)

    @cached_property
    def tastes(self) -> Factors:
        """Those of each annotator. The last is their habit of side."""
        levels = self._varying | {"side": np.zeros(len(self.texts), dtype=int)}
        return Factors.of(len(self.texts), {f"annotator_{name}": c for name, c in levels.items()})

    @property
    def _varying(self) -> dict[str, np.ndarray]:
        return {
            name: codes
            for name, codes in self.levels.items()
            if name != "interaction" and codes.max() < MAX_VARYING_LEVELS
        }


def _codes(labels: pd.Series) -> np.ndarray:
    return pd.Index(sorted(set(labels), key=natural_key)).get_indexer(pd.Index(labels))
