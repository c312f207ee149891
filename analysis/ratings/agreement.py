"""How far annotators agree on the texts that several of them rated."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from analysis.conventions import FEWEST_UNITS
from analysis.ratings.rows import by_kpi, text_numbers
from analysis.results import Result, Warnings

COLUMNS = (
    *("kpi", "n", "n_texts", "n_annotators", "ratings_per_text"),
    *("alpha", "alpha_low", "alpha_high", "icc", "icc_low", "icc_high"),
    *("icc_consistency", "icc_of_means"),
)
# The jackknife leaves out texts in at most this many groups.
_GROUPS = 40

NO_OVERLAP = "Agreement needs two texts that were each rated by several annotators."
ALL_THE_SAME = "Agreement is not defined where all ratings of shared texts are the same."
NO_INTERVAL = (
    f"Agreement has no interval where it rests on fewer than {FEWEST_UNITS} texts or is perfect, "
    "or where a few texts hold all the variation."
)
FEW_EACH = "Consistency is not given where annotators rated under two shared texts each."


def rating_agreement(rows: pd.DataFrame) -> Result:
    """A row for each KPI of prepared ratings."""
    warnings, found = Warnings(), []
    for kpi, own in by_kpi(rows):
        text = text_numbers(own)
        own = own[np.bincount(text)[text] > 1]
        figures, gaps = _of_shared(own)
        found.append({"kpi": kpi, **figures})
        for gap in gaps:
            warnings.add(gap, kpi=kpi)
    return Result({"rating_agreement": pd.DataFrame(found, columns=COLUMNS)}, warnings.lines())


def ordinal_alpha(rating: np.ndarray, text: np.ndarray) -> float:
    """Krippendorff's, for texts with two or more ratings each.

    His ordinal distance between two values is the gap between their mid-ranks, so this needs no
    table of coincidences, and is as quick for a scale of 101 points as for one of 5.
    """
    _, level, counts = np.unique(rating, return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return np.nan
    ranks = (np.cumsum(counts) - counts / 2)[level]
    sizes = np.bincount(text)[text]
    observed = (sizes / (sizes - 1)) @ _within(ranks, text) ** 2 / len(ranks)
    return float(1 - observed / ranks.var(ddof=1))


def variances(rating: np.ndarray, text: np.ndarray, annotator: np.ndarray) -> np.ndarray:
    """Of texts, annotators and noise, by Henderson's method I, which allows any overlap.

    Where everyone rated every text, these are the analysis of variance's, and can be below 0.
    """
    n = len(rating)
    of_texts, of_people = np.bincount(text), np.bincount(annotator)
    # Two ratings of one text differ by annotator and noise, and two by one annotator by text and
    # noise. All ratings together differ by all three.
    same_text = (_within(rating, text) ** 2).sum() / (n - np.count_nonzero(of_texts))
    same_person = (_within(rating, annotator) ** 2).sum() / max(n - np.count_nonzero(of_people), 1)
    by_text, by_person = n - of_texts @ of_texts / n, n - of_people @ of_people / n
    excess = same_person * by_text + same_text * by_person - n * rating.var()
    noise = excess / (by_text + by_person - (n - 1))
    return np.array([same_person - noise, same_text - noise, noise])


def _icc(rating: np.ndarray, text: np.ndarray, annotator: np.ndarray) -> float:
    """Shrout and Fleiss's ICC(2,1)."""
    parts = variances(rating, text, annotator)
    return _share(parts[0], parts.sum())


def _of_shared(rows: pd.DataFrame) -> tuple[dict[str, float], list[str]]:
    rating, text = rows["rating"].to_numpy(float), text_numbers(rows)
    annotator, people = pd.factorize(rows["annotator"])
    sizes = np.bincount(text)
    figures: dict[str, float] = {"n": len(rows), "n_texts": len(sizes), "n_annotators": len(people)}
    if len(sizes) < 2:
        return figures, [NO_OVERLAP]
    figures["ratings_per_text"] = each = len(sizes) / (1 / sizes).sum()
    if np.ptp(rating) == 0:
        return figures, [ALL_THE_SAME]
    figures |= _with_interval("alpha", lambda keep: ordinal_alpha(rating[keep], text[keep]), text)
    figures |= _with_interval("icc", lambda k: _icc(rating[k], text[k], annotator[k]), text)
    texts, annotators, noise = variances(rating, text, annotator)
    figures["icc_of_means"] = _share(texts, texts + (annotators + noise) / each)
    gaps = [NO_INTERVAL] * bool(np.isnan(figures["alpha_low"] + figures["icc_low"]))
    if len(rows) < 2 * len(people):
        return figures, [*gaps, FEW_EACH]
    return figures | {"icc_consistency": _share(texts, texts + max(noise, 0))}, gaps


def _with_interval(
    name: str, statistic: Callable[[np.ndarray], float], text: np.ndarray
) -> dict[str, float]:
    """By a jackknife over texts, on Fisher's scale. It takes the annotators as given."""
    value, margin, groups = statistic(text >= 0), np.nan, min(_GROUPS, int(text.max()) + 1)
    if groups >= FEWEST_UNITS:
        # Scrambled, since texts in a row can follow a pattern of conditions.
        group = np.random.default_rng(0).permutation(text.max() + 1)[text] % groups
        without = np.array([statistic(group != left_out) for left_out in range(groups)])
        if np.ptp(without) > 1e-12 and abs(value) < 1:
            se = np.sqrt((groups - 1) * without.var()) / (1 - value**2)
            margin = special.stdtrit(groups - 1, 0.975) * se
    middle = np.arctanh(value) if abs(value) < 1 else np.nan
    low, high = np.tanh([middle - margin, middle + margin])
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def _within(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    return values - np.bincount(group, values)[group] / np.bincount(group)[group]


def _share(part: float, whole: float) -> float:
    """Where the estimates leave no variance at all, nothing of it is shared."""
    return float(np.clip(part / whole, -1, 1)) if whole > 1e-12 else 0.0
