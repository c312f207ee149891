"""Annotators who are one person, or one file, under two names.

The same answers at the same times are certain, and the results library counts those once. The same
answers alone are only a sign, of which a study's report warns.
"""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from analysis.document import Caution
from analysis.judgments import annotator_numbers, codes_of, pair_numbers, signs_of, unordered_pairs
from analysis.phrases import listed, some_of
from analysis.ranking.bradley_terry import fit_strengths
from analysis.ranking.comparisons import Comparisons
from analysis.reliability.twins import FALSE_ALARMS, find_twins
from analysis.reliability.twins import FEWEST_REPEATED as FEWEST_REPEATED
from analysis.reliability.twins import MOST_CHANGED as MOST_CHANGED

# Times that have seconds meet by chance far less often than whole minutes do.
FEWEST_TO_THE_SECOND = 3
_PAIRS_A_TEXT = 2


def same_person(meetings: Iterable[tuple[datetime, bool]]) -> bool:
    """From each time at which two annotators answered one question, and if they chose alike."""
    times, alike = zip(*meetings, strict=True)
    distinct = set(times)
    to_the_second = sum(bool(time.second or time.microsecond) for time in distinct)
    enough = len(distinct) >= FEWEST_REPEATED or to_the_second >= FEWEST_TO_THE_SECOND
    return enough and alike.count(False) <= MOST_CHANGED * len(alike)


def copy_warnings(judgments: pd.DataFrame) -> list[str]:
    """From prepared judgments."""
    if not (found := copied_annotators(judgments)):
        return []
    return [
        Caution(
            "Some annotators gave the same answers to the same pairs, far beyond what agreement "
            f"explains: {some_of([listed(names) for names in found])}. Copies count twice, and "
            "make results look surer than they are. If they are copies, exclude all but one."
        )
    ]


def copied_annotators(judgments: pd.DataFrame) -> list[list[str]]:
    """The names in each group of likely copies.

    Honest annotators agree on easy pairs, and some share a taste. So the yardstick for two with
    the same answers is how closely anything else matches them: a ranking of the texts, or the
    nearest other annotator. They are copies if someone that close would hardly ever match as well.
    """
    if judgments.empty:
        return []
    annotator, pair = annotator_numbers(judgments), pair_numbers(judgments)
    question = pair * len(judgments["kpi"].cat.categories) + codes_of(judgments, "kpi")
    signs, at = signs_of(judgments), (annotator, question)
    for_first = (
        np.where(codes_of(judgments, "left") == unordered_pairs(judgments)[0], 1, -1) * signs
    )
    votes = sparse.csr_array((for_first, at)).sign()
    ties = sparse.csr_array((signs == 0, at)) > abs(votes)
    twins, nearest, n_compared = find_twins(
        (votes > 0) * np.int8(1) + (votes < 0) * np.int8(2) + ties * np.int8(3)
    )
    # Two who always click one button match as well, and the position section shows those.
    answers = np.bincount(annotator)
    varied = np.max([np.bincount(annotator, signs == sign) for sign in (1, 0, -1)], 0) < answers
    one, other, shared, changed = twins[varied[twins[:, :2]].all(axis=1)].T
    if not len(one):
        return []

    upsets = sparse.csr_array((~_follows_ranking(judgments), at))
    ranking = 1 - upsets[one].multiply(upsets[other]).sum(axis=1) / shared
    closest = np.max([ranking, nearest[one], nearest[other]], axis=0)
    # A pair's answers on several KPIs go together, so the evidence is counted in pairs.
    n_pairs = np.diff(sparse.csr_array((np.ones(len(pair)), (annotator, pair))).indptr)
    per_answer = (n_pairs / answers)[one]
    slips, trials = (np.rint(n * per_answer).astype(int) for n in (changed, shared))
    luck = special.bdtr(slips, trials, 1 - closest)
    # `nearest` is already the best of many, which leaves one test for each annotator.
    copied = luck * min(n_compared, len(answers)) < FALSE_ALARMS
    links = sparse.coo_array((shared[copied], (one[copied], other[copied])), (len(answers),) * 2)
    group = connected_components(links, directed=False)[1]
    names = judgments["annotator"].cat.categories[np.unique(codes_of(judgments, "annotator"))]
    return [list(names[group == own]) for own in np.flatnonzero(np.bincount(group) > 1)]


def _follows_ranking(judgments: pd.DataFrame) -> np.ndarray:
    """Whether each choice fits the annotator's own ranking, or else everyone's together.

    Their own allows for a rare taste, but with few pairs a text it fits whatever they chose.
    A tie fits any ranking.
    """
    own, pairs_a_text = _fits(judgments, ["claim", "kpi", "annotator"])
    return np.where(pairs_a_text >= _PAIRS_A_TEXT, own, _fits(judgments, ["claim", "kpi"])[0])


def _fits(judgments: pd.DataFrame, by: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each choice: whether its group ranks that text no lower, and the group's pairs a text."""
    group = judgments.groupby(by, observed=True).ngroup().to_numpy()
    n = len(judgments["left"].cat.categories)
    ends = np.concatenate([group * n + codes_of(judgments, side) for side in ("left", "right")])
    texts, places = np.unique(ends, return_inverse=True)
    left, right = np.split(places, 2)
    signs = signs_of(judgments)
    strengths = fit_strengths(Comparisons(texts, left, right, signs))
    density = np.bincount(group) / np.bincount(texts // n)
    return signs * (strengths[left] - strengths[right]) > -1e-9, density[group]
