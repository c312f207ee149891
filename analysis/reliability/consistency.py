"""How well each annotator's choices fit their own Copeland scores, against shuffled choices.

A tie moves no score, and neither follows nor contradicts one. It is left out, so that someone who
often ties does not look inconsistent.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.inference.resampling import batch_sizes, permutation_p, random_stream
from analysis.judgments import groups, tied
from analysis.phrases import count
from analysis.ranking.comparisons import Comparisons
from analysis.results import Result, Warnings

COLUMNS = ("annotator", "claim", "kpi", "n_pairs", "n_texts", "r", "chance_r", "p")
UNINFORMATIVE_CHANCE = 0.9

_UNINFORMATIVE = (
    f"Consistency is uninformative where shuffled choices already give r above "
    f"{UNINFORMATIVE_CHANCE}: each text was seen too few times for choices to conflict."
)
_ONE_SIDE = (
    "An annotator chose the same side every time. Shuffling constant choices changes nothing, "
    "so chance equals r and p is 1: this is no evidence of consistency."
)
_ONLY_TIES = "Consistency is not given where an annotator answered every pair with a tie."


def consistency(judgments: pd.DataFrame, *, seed: int, permutations: int) -> Result:
    """Rank-biserial r per annotator x claim x KPI, from prepared judgments."""
    rows = []
    warnings = Warnings()
    if ties := int(tied(judgments).sum()):
        warnings.add(f"Left out of consistency, which needs a chosen text: {count(ties, 'tie')}.")
    for (annotator, claim, kpi), choices in groups(judgments, COLUMNS[:3]):
        answers = Comparisons.of(choices)
        comparisons = answers.where(answers.signs != 0) if ties else answers
        if not len(comparisons.signs):
            rows.append((annotator, claim, kpi, 0, 0, np.nan, np.nan, np.nan))
            warnings.add(_ONLY_TIES, annotator=annotator, claim=claim, kpi=kpi)
            continue
        rng = random_stream(seed, "consistency", annotator, claim, kpi)
        r, chance_r, p = _test(comparisons, permutations, rng)
        n_pairs = len(comparisons.signs)
        rows.append((annotator, claim, kpi, n_pairs, len(comparisons.texts), r, chance_r, p))
        if chance_r > UNINFORMATIVE_CHANCE:
            warnings.add(_UNINFORMATIVE, annotator=annotator, claim=claim, kpi=kpi)
        if answers.is_one_sided():
            warnings.add(_ONE_SIDE, annotator=annotator, claim=claim, kpi=kpi)
    return Result({"consistency": pd.DataFrame(rows, columns=COLUMNS)}, warnings.lines())


def _test(
    comparisons: Comparisons, permutations: int, rng: np.random.Generator
) -> tuple[float, float, float]:
    incidence, signs = comparisons.incidence(), comparisons.signs
    observed = _net_fits(incidence, signs[np.newaxis])[0]
    shuffled = np.concatenate(
        [
            _net_fits(incidence, rng.permuted(np.tile(signs, (size, 1)), axis=1))
            for size in batch_sizes(permutations, len(signs))
        ]
    )
    return observed / len(signs), shuffled.mean() / len(signs), permutation_p(observed, shuffled)


def _net_fits(incidence: sparse.csr_array, signs: np.ndarray) -> np.ndarray:
    """For each row of signs, the choices that follow its Copeland scores minus those against.

    Divided by the number of pairs this is r. As a whole number it compares exactly.
    """
    columns = np.ascontiguousarray(signs.T, dtype=np.int32)
    score_gaps = incidence @ (incidence.T @ columns)
    return (np.sign(score_gaps) * columns).sum(axis=0)
