"""Annotators who are one person, or one file, under two names.

The same answers at the same times are certain, and the results library counts those once. The same
answers alone are only a sign, of which a study's report warns.
"""

from collections.abc import Iterable, Iterator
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

# Two people could agree on fewer by chance.
FEWEST_REPEATED = 10
# Times that have seconds meet by chance far less often than whole minutes do.
FEWEST_TO_THE_SECOND = 3
# A copy may differ in this share of its answers, as when one was changed after an export.
MOST_CHANGED = 0.02
# The level of the test, over all annotators together.
_FALSE_ALARMS = 0.01
_PAIRS_A_TEXT = 2
_CELLS_AT_ONCE = 2_000_000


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
    nearest, n_compared, twins = _compare([votes > 0, votes < 0, ties])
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
    copied = luck * min(n_compared, len(answers)) < _FALSE_ALARMS
    links = sparse.coo_array((shared[copied], (one[copied], other[copied])), (len(answers),) * 2)
    group = connected_components(links, directed=False)[1]
    names = judgments["annotator"].cat.categories[np.unique(codes_of(judgments, "annotator"))]
    return [list(names[group == own]) for own in np.flatnonzero(np.bincount(group) > 1)]


def _compare(answers: list[sparse.csr_array]) -> tuple[np.ndarray, int, np.ndarray]:
    """From annotators x questions, for each answer: a pair's two texts, and a tie.

    Gives each annotator's highest agreement with anyone but a twin, the number of twos compared,
    and a row for each two twins: their numbers, the answers that they share, and how many differ.
    """
    nearest, n_compared, twins = np.zeros(answers[0].shape[0]), 0, [np.zeros((0, 4), dtype=int)]
    for one, other, shared, changed in _overlaps(answers):
        alike = changed <= MOST_CHANGED * shared
        np.maximum.at(nearest, one[~alike], 1 - changed[~alike] / shared[~alike])
        n_compared += int((one < other).sum())
        # Where a crowd shares easy pairs, millions are alike, and nearly as close to others.
        twin = alike & (one < other) & (nearest[one] ** shared < _FALSE_ALARMS)
        twins.append(np.column_stack([column[twin] for column in (one, other, shared, changed)]))
    return nearest, n_compared, np.concatenate(twins)


def _overlaps(answers: list[sparse.csr_array]) -> Iterator[tuple[np.ndarray, ...]]:
    """Every two annotators who share enough answers, in batches that fit in little memory."""
    asked = sum(answers[1:], answers[0])
    busy = np.flatnonzero(asked.sum(axis=1) >= FEWEST_REPEATED)
    given = sparse.hstack(answers, format="csr")
    own = [matrix[busy].astype(np.int32) for matrix in (asked, given)]
    everyone = [matrix.T.tocsr() for matrix in own]
    size = max(1, _CELLS_AT_ONCE // max(1, len(busy)))
    for start in range(0, len(busy), size):
        shared, same = (
            (one[start : start + size] @ others).toarray()
            for one, others in zip(own, everyone, strict=True)
        )
        at = np.nonzero(shared >= FEWEST_REPEATED)
        yield busy[at[0] + start], busy[at[1]], shared[at], shared[at] - same[at]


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
