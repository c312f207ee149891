"""Making each annotator's share of the pairs even: over the texts, and over the two sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from analysis.design.balanced_graphs import Pair, unordered

# A share with fewer pairs per text than this, spread evenly, is mostly isolated pairs. No
# answer to those can contradict another, so consistency would be near 1 whatever was chosen.
# Such a share stays a chain, in which a text comes up twice, or three times where two meet.
_PAIRS_PER_TEXT_TO_SPREAD = 0.75
_TIMES_IN_A_CHAIN = 3
_TRADES_PER_PAIR = 25
# Large designs have many annotators to even things out, and would otherwise take minutes.
_MOST_TRADES = 500_000
_STEPS_CONSIDERED = 8


def chain_up(pairs: Sequence[Pair], share: int, rng: random.Random) -> list[Pair]:
    """Order the pairs so that each shares a text with the next, and any `share` in a row vary."""
    partners: defaultdict[int, dict[int, None]] = defaultdict(dict)
    for a, b in rng.sample(pairs, len(pairs)):
        partners[a][b] = partners[b][a] = None
    chains = []
    # A chain must end at a text with an odd number of pairs, so starting there gives the fewest.
    for odd_only in (True, False):
        for start, waiting in partners.items():
            while len(waiting) % 2 if odd_only else waiting:
                chains.append(_follow(partners, start, share))
    rng.shuffle(chains)
    return [pair for chain in chains for pair in chain]


def _follow(partners: dict[int, dict[int, None]], here: int, share: int) -> list[Pair]:
    """Use up pairs from `here` on, turning away from the texts that were just seen."""
    recent: Counter[int] = Counter()
    chain: list[Pair] = []
    while partners[here]:
        onward = min(islice(partners[here], _STEPS_CONSIDERED), key=recent.__getitem__)
        del partners[here][onward], partners[onward][here]
        chain.append(unordered(here, onward))
        recent.update(chain[-1])
        if len(chain) >= share:
            recent.subtract(chain[-share])
        here = onward
    return chain


def spread(
    pairs: Sequence[Pair], owners: list[int], n_texts: int, movable: int, rng: random.Random
) -> None:
    """Trade the first `movable` pairs between owners, in place. Nobody gets a pair twice."""
    seen: defaultdict[int, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
    for owner, pair in zip(owners, pairs, strict=True):
        for text in pair:
            seen[owner][text] += 1
    held = set(zip(owners, pairs, strict=True))
    chained = len(pairs) < _PAIRS_PER_TEXT_TO_SPREAD * n_texts * len(seen)

    indices = range(movable)
    for _ in range(min(_TRADES_PER_PAIR, _MOST_TRADES // movable + 1)):
        if chained and all(max(times.values()) <= _TIMES_IN_A_CHAIN for times in seen.values()):
            return
        for i, j in enumerate(rng.choices(indices, k=movable)):
            mine, theirs = seen[owners[i]], seen[owners[j]]
            (a, b), (c, d) = given, received = pairs[i], pairs[j]
            if chained and max(mine[a], mine[b]) <= _TIMES_IN_A_CHAIN:
                continue
            if (owners[i], received) in held or (owners[j], given) in held:
                continue
            # Half the fall in the sum of squared counts. A text in both pairs stays where it is.
            gain = mine[a] + mine[b] - mine[c] - mine[d]
            gain += theirs[c] + theirs[d] - theirs[a] - theirs[b]
            gain -= 2 if a in received or b in received else 4
            if gain >= 0:
                for text, change in ((a, -1), (b, -1), (c, 1), (d, 1)):
                    mine[text] += change
                    theirs[text] -= change
                held ^= {(owners[x], pairs[y]) for x in (i, j) for y in (i, j)}
                owners[i], owners[j] = owners[j], owners[i]


def walk(
    pairs: Sequence[Pair], owners: Sequence[int], rng: random.Random
) -> Iterator[tuple[int, Pair]]:
    """Cover the graph with random trails, yielding each pair's index and its direction of travel.

    A trail that enters a text also leaves it, by a pair of the same owner where there is one.
    Direction therefore balances each text's sides, for each owner and overall.
    """
    # Pair i has the ends 2i and 2i + 1.
    ends = rng.sample(range(2 * len(pairs)), 2 * len(pairs))
    onward: dict[int, int] = {}
    for same_owner in (True, False):
        waiting: dict[tuple[int, int], int] = {}
        for end in ends:
            if end in onward:
                continue
            place = pairs[end // 2][end % 2], owners[end // 2] if same_owner else 0
            if place in waiting:
                other = waiting.pop(place)
                onward[end], onward[other] = other, end
            else:
                waiting[place] = end

    walked: set[int] = set()
    # Open trails must be entered at a loose end; what remains after them is closed loops.
    for start in sorted(ends, key=onward.__contains__):
        entry: int | None = start
        while entry is not None and entry // 2 not in walked:
            index, side = divmod(entry, 2)
            walked.add(index)
            yield index, (pairs[index][side], pairs[index][1 - side])
            entry = onward.get(entry ^ 1)
