"""The probability of being best, from batches of posterior draws with a row for each rival."""

from collections.abc import Iterable, Sequence

import numpy as np

# The probability at which a leader is called clear.
SURE = 0.95
# A text this much stronger than another is chosen 55 times in 100: too little to matter.
NEGLIGIBLE = 0.2
# A leading text with fewer judgments of its own rests on its technique and style alone.
MIN_JUDGMENTS = 10


def chances_by_group(
    draws: Iterable[np.ndarray], group: np.ndarray, margins: Sequence[float]
) -> np.ndarray:
    """For each margin, how often each row is within it of its group's best. Groups count from 0."""
    order, sizes = np.argsort(group, kind="stable"), np.bincount(group)
    counts, total = np.zeros((len(margins), len(group))), 0
    for batch in draws:
        # The same result, without `reduceat`, which is slow along the first axis.
        if len(sizes) == 1:
            behind = batch.max(axis=0) - batch
        else:
            behind = np.maximum.reduceat(batch[order], np.cumsum(sizes) - sizes)[group] - batch
        counts += [(behind <= margin).sum(axis=1) for margin in margins]
        total += batch.shape[1]
    return counts / total


def chances_of_top(draws: Iterable[np.ndarray], tops: Sequence[int]) -> np.ndarray:
    """For each number of places, how often each row holds one of them."""
    counts, total = [], 0
    for batch in draws:
        places = [-min(top, len(batch)) for top in tops]
        bars = np.partition(batch, places, axis=0)[places]
        counts.append([(batch >= bar).sum(axis=1) for bar in bars])
        total += batch.shape[1]
    return np.sum(counts, axis=0) / total
