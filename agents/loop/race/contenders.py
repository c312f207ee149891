"""Which prompts a race goes on with: the one to rewrite, those to test, and the one that wins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from agents.loop.history import History
from agents.loop.race.posterior import Floats, Posterior
from agents.loop.race.schedule import CLEAN_TEXTS, TEXTS_A_FAILURE, TEXTS_SHOWN

MOST_FAILING = 1 / TEXTS_A_FAILURE
# The last texts go first to prompts that fail no more than this, since others seldom qualify.
SELDOM_FAILING = MOST_FAILING / 2
# The leader is the highest by so many SDs above its mean: a rewrite's texts test its parent too.
OPTIMISM = 2
# What it is worth, in SDs of a text's score, that the manager has a full set of comments to read.
FULL_FEEDBACK = 0.25
# A test is valued as the first of so many, since one text alone seldom changes the leader.
LOOK_AHEAD = 4
OUTCOMES = np.array([NormalDist().inv_cdf((n + 0.5) / 16) for n in range(16)])
# The same ratings must give the same choice on a machine that rounds in another way.
DECIMALS = 6


@dataclass(frozen=True)
class Record:
    """A prompt's texts. One that is lost fails, as does one that the gate blocks."""

    texts: int
    failed: int
    # Other prompts' texts have failed, so a short clean record may be luck.
    doubted: bool

    @property
    def lacking(self) -> int:
        """How many more texts must pass before it can win."""
        needed = CLEAN_TEXTS + TEXTS_A_FAILURE * self.failed if self.doubted or self.failed else 1
        return max(0, needed - self.texts)

    @property
    def can_win(self) -> bool:
        return not self.lacking

    @property
    def is_out(self) -> bool:
        """It gets no more calls. One failure is forgiven here, since that may be luck too."""
        return self.failed - 1 > MOST_FAILING * self.texts


def records_of(history: History) -> dict[int, Record]:
    """By the prompt's number."""
    lost = Counter(prompt for heat in history.heats for prompt in heat.lost)
    texts = lost + Counter(each.prompt for each in history.iterations)
    failed = lost + Counter(each.prompt for each in history.iterations if each.failures)
    numbers = (each.number for each in history.prompts)
    return {number: Record(texts[number], failed[number], history.doubts) for number in numbers}


def winner(history: History, posterior: Posterior) -> int | None:
    able = [number for number, record in records_of(history).items() if record.can_win]
    return _highest(able, posterior.means) if able else None


def leader(history: History, posterior: Posterior) -> int:
    """The one to rewrite. Where all fail often, it is the one that fails least."""
    records, rated = records_of(history), sorted({each.prompt for each in history.iterations})
    failing = {n: max(MOST_FAILING, records[n].failed / records[n].texts) for n in rated}
    least = min(failing.values())
    shown = np.minimum(1, [record.texts / TEXTS_SHOWN for record in records.values()])
    feedback = FULL_FEEDBACK * np.sqrt(posterior.noise * shown)
    hopes = posterior.means + OPTIMISM * posterior.sds + feedback
    return _highest([number for number in rated if failing[number] == least], hopes)


def entrants(history: History, posterior: Posterior, texts: int) -> list[int]:
    """The prompt of each of the next texts.

    A text goes where it is expected to raise the highest estimate most: the knowledge gradient of
    Frazier, Powell and Dayanik (2009).
    """
    records = records_of(history)
    running = [n for n, record in records.items() if not record.is_out] or list(records)
    places = np.array(running) - 1
    means, covariance = posterior.means[places], posterior.covariance[np.ix_(places, places)]
    chosen: list[int] = []
    while len(chosen) < texts:
        shifts = covariance / np.sqrt(np.diag(covariance) + posterior.noise / LOOK_AHEAD)
        worth = (means[:, None, None] + shifts[:, :, None] * OUTCOMES).max(axis=0).mean(axis=1)
        ranks = list(zip(worth.round(DECIMALS), means.round(DECIMALS), strict=True))
        place = max(range(len(running)), key=ranks.__getitem__)
        column = covariance[place]
        covariance = covariance - np.outer(column, column) / (column[place] + posterior.noise)
        chosen.append(running[place])
    return chosen


def qualifying(history: History, posterior: Posterior, texts_left: int) -> list[int]:
    """For the last heats: the texts that the highest prompt lacks, of those that may yet win."""
    records = records_of(history)
    possible = [number for number, record in records.items() if record.lacking <= texts_left]
    if not possible:
        return []
    likely = [n for n in possible if records[n].failed <= SELDOM_FAILING * records[n].texts]
    highest = _highest(likely or possible, posterior.means)
    return [highest] * records[highest].lacking


def _highest(numbers: Sequence[int], values: Floats) -> int:
    """A tie goes to the earlier prompt."""
    return max(numbers, key=lambda number: round(values[number - 1], DECIMALS))
