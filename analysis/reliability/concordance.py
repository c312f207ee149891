"""How far annotators rank the texts alike: Kendall's W, or split halves where W cannot serve."""

from collections import Counter

import numpy as np
import pandas as pd

from analysis.inference.resampling import batch_sizes, permutation_p, random_stream
from analysis.judgments import annotator_numbers, groups
from analysis.ranking.bradley_terry import average_ranks, fit_strengths
from analysis.ranking.comparisons import Comparisons
from analysis.reliability.split_half import split_half
from analysis.results import Result, Warnings

COLUMNS = ("claim", "kpi", "n_texts", "w", "chance_w", "p")
MIN_TEXTS = 3
# Where the common texts are a minority, W needs this many of them to be worth giving.
MIN_TEXTS_IF_MINORITY = 10

_ONE_ANNOTATOR = "Concordance needs at least two annotators, so W is not given where there is one."
_TOO_FEW = (
    "Too few texts were seen by every annotator, so W is not given. "
    "See split-half reliability instead."
)
_MINORITY = (
    "Fewer than half of the texts were seen by every annotator, and W describes only those. "
    "See split-half reliability as well."
)
_ONE_SIDE = (
    "Concordance includes an annotator who chose the same side every time. Their ranking "
    "reflects only the sides shown, which can lower agreement or fake it."
)


def concordance(judgments: pd.DataFrame, *, seed: int, permutations: int) -> Result:
    """Kendall's W per claim x KPI, from prepared judgments."""
    rows, to_split = [], []
    warnings = Warnings()
    for (claim, kpi), choices in groups(judgments, COLUMNS[:2]):
        pooled = Comparisons.of(choices)
        shares = pooled.split(annotator_numbers(choices))
        seen_by = Counter(text for share in shares for text in share.texts)
        common = [text for text, n in seen_by.items() if n == len(shares)]
        minority = 2 * len(common) < len(pooled.texts)
        too_few = len(common) < (MIN_TEXTS_IF_MINORITY if minority else MIN_TEXTS)

        if len(shares) == 1 or too_few:
            figures = np.nan, np.nan, np.nan
        else:
            ranks = np.array([_ranks_of(common, share) for share in shares])
            figures = _kendall_w(ranks, permutations, random_stream(seed, "w", claim, kpi))
        rows.append((claim, kpi, len(common), *figures))

        if len(shares) > 1 and not too_few and any(share.is_one_sided() for share in shares):
            warnings.add(_ONE_SIDE, claim=claim, kpi=kpi)
        if len(shares) == 1:
            warnings.add(_ONE_ANNOTATOR, claim=claim, kpi=kpi)
        elif too_few or minority:
            warnings.add(_TOO_FEW if too_few else _MINORITY, claim=claim, kpi=kpi)
            to_split.append(choices)

    result = Result({"concordance": pd.DataFrame(rows, columns=COLUMNS)}, warnings.lines())
    if not to_split:
        return result
    halves = split_half(pd.concat(to_split), seed=seed)
    return Result({**result.tables, **halves.tables}, result.warnings + halves.warnings)


def _ranks_of(texts: list[str], comparisons: Comparisons) -> np.ndarray:
    """Fit on all the choices, then rank only these texts."""
    strengths = dict(zip(comparisons.texts, fit_strengths(comparisons), strict=True))
    return average_ranks(np.array([strengths[text] for text in texts]))


def _kendall_w(
    ranks: np.ndarray, permutations: int, rng: np.random.Generator
) -> tuple[float, float, float]:
    """W with no tie correction, its chance level and p, from annotators x texts ranks."""
    n_annotators, n_texts = ranks.shape
    # Ranks are multiples of a half, so these sums of squares are exact and ties in p are real.
    centred = ranks - (n_texts + 1) / 2
    observed = (centred.sum(axis=0) ** 2).sum()
    shuffled = np.concatenate(
        [
            (rng.permuted(np.tile(centred, (size, 1, 1)), axis=2).sum(axis=1) ** 2).sum(axis=1)
            for size in batch_sizes(permutations, ranks.size)
        ]
    )
    perfect = n_annotators**2 * (n_texts**3 - n_texts) / 12
    # The mean over all permutations: 1 / annotators, less where ranks tie.
    chance = (centred**2).sum()
    return observed / perfect, chance / perfect, permutation_p(observed, shuffled)
