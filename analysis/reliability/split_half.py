"""Whether one random half of the annotators ranks the texts as the other half does."""

import numpy as np
import pandas as pd

from analysis.inference.resampling import batch_sizes, random_stream
from analysis.judgments import annotator_numbers, groups
from analysis.ranking.bradley_terry import average_ranks, fit_strengths
from analysis.ranking.comparisons import Comparisons
from analysis.results import Result, Warnings

COLUMNS = ("claim", "kpi", "n_annotators", "n_texts", "rho", "chance_rho", "reliability")
SPLITS = 20
MIN_TEXTS = 3
SOLID_TEXTS = 10

_THIN = (
    f"Split-half reliability rests on under {SOLID_TEXTS} texts, so luck alone can "
    "make it very high or very low."
)
_NONE = (
    f"Split-half reliability is not given where the halves have under {MIN_TEXTS} texts in "
    "common, or one half ranks them all alike."
)
_ONE_ANNOTATOR = "Split-half reliability is not given where there is one annotator."


def split_half(judgments: pd.DataFrame, *, seed: int) -> Result:
    """Per claim x KPI, from prepared judgments."""
    rows = []
    warnings = Warnings()
    for (claim, kpi), choices in groups(judgments, COLUMNS[:2]):
        annotators = annotator_numbers(choices)
        if not annotators.any():
            warnings.add(_ONE_ANNOTATOR, claim=claim, kpi=kpi)
            rows.append((claim, kpi, 1, 0, np.nan, 0.0, np.nan))
            continue
        rng = random_stream(seed, "half", claim, kpi)
        n_texts, rho = _correlation(Comparisons.of(choices), annotators, rng)
        # Spearman-Brown has no meaning for halves that disagree.
        reliability = 0.0 if rho <= 0 else 2 * rho / (1 + rho)
        rows.append((claim, kpi, annotators.max() + 1, n_texts, rho, 0.0, reliability))
        if np.isnan(rho):
            warnings.add(_NONE, claim=claim, kpi=kpi)
        elif n_texts < SOLID_TEXTS:
            warnings.add(_THIN, claim=claim, kpi=kpi)
    return Result({"split_half": pd.DataFrame(rows, columns=COLUMNS)}, warnings.lines())


def _correlation(
    pooled: Comparisons, annotators: np.ndarray, rng: np.random.Generator
) -> tuple[int, float]:
    """Texts in common and Spearman's rho between the halves, on average."""
    n_annotators, n = annotators.max() + 1, len(pooled.texts)
    sizes, correlations = [], []
    for splits in batch_sizes(SPLITS, 20 * len(annotators)):
        second = [rng.permutation(n_annotators) >= n_annotators // 2 for _ in range(splits)]
        # Each half gets its own copy of the texts, so that one fit serves them all.
        offsets = (2 * np.arange(splits)[:, None] + np.array(second)[:, annotators]) * n
        copies = Comparisons(
            np.arange(2 * splits * n),
            (offsets + pooled.left).ravel(),
            (offsets + pooled.right).ravel(),
            np.tile(pooled.signs, splits),
        )
        strengths = fit_strengths(copies).reshape(splits, 2, n)
        in_both = copies.appearances().reshape(splits, 2, n).min(axis=1) > 0
        for halves, common in zip(strengths, in_both, strict=True):
            if common.sum() < MIN_TEXTS:
                continue
            ranks = np.array([average_ranks(half[common]) for half in halves])
            if np.ptp(ranks, axis=1).all():
                sizes.append(common.sum())
                correlations.append(np.corrcoef(ranks)[0, 1])
    if not correlations:
        return 0, np.nan
    return round(float(np.mean(sizes))), float(np.mean(correlations))
