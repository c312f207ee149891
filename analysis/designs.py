"""Who compares which texts, and on which side. Needs only the standard library."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

Pair = tuple[int, int]

# The note on a pair whose generator's best prompt was its first.
UNCHANGED_PROMPT = "unchanged prompt"

# A share with fewer pairs per text than this, spread evenly, is mostly isolated pairs. No
# answer to those can contradict another, so consistency would be near 1 whatever was chosen.
_PAIRS_PER_TEXT_TO_SPREAD = 0.75
_REWIRINGS_PER_PAIR = 5
_TRADES_PER_PAIR = 25


class DesignError(ValueError):
    """The design asked for cannot exist."""


@dataclass(frozen=True)
class Showing:
    """One pair as one annotator sees it. All three are indices from 0."""

    annotator: int
    left: int
    right: int


def disjoint_design(
    n_texts: int, annotators: int, pairs_each: int, seed: int | str, label: str
) -> list[Showing]:
    """Give each annotator `pairs_each` pairs of one claim's texts, and no pair to two people.

    Text counts differ by at most 1. So do each text's left and right counts, overall and for
    each annotator. With `n_texts - 1` pairs or more the comparison graph is connected.
    Showings come grouped by annotator, in random order. `label` names the claim in errors.
    """
    _check_possible(n_texts, annotators, pairs_each, label)
    rng = random.Random(str(seed))
    pairs = _balanced_pairs(n_texts, annotators * pairs_each, rng)
    # Cutting walks into shares gives each annotator chains of pairs that have texts in common.
    pairs = [pair for _, pair in _walk(pairs, [0] * len(pairs), rng)]
    owners = [index // pairs_each for index in range(len(pairs))]
    if annotators > 1 and pairs_each >= _PAIRS_PER_TEXT_TO_SPREAD * n_texts:
        _spread_shares(pairs, owners, rng)
    showings = [Showing(owners[index], *pair) for index, pair in _walk(pairs, owners, rng)]
    rng.shuffle(showings)
    return sorted(showings, key=lambda showing: showing.annotator)


def _check_possible(n_texts: int, annotators: int, pairs_each: int, label: str) -> None:
    if annotators < 1 or pairs_each < 1:
        raise DesignError(
            f"{annotators} x {pairs_each} gives {label} no pairs; "
            "a design needs at least 1 annotator and 1 pair each"
        )
    needed = annotators * pairs_each
    available = max(n_texts, 0) * (n_texts - 1) // 2
    if needed > available:
        raise DesignError(
            f"{annotators} x {pairs_each} needs {needed} pair{'s' * (needed != 1)}; "
            f"{label} has {available} ({n_texts} text{'s' * (n_texts != 1)})"
        )


def _balanced_pairs(n_texts: int, n_pairs: int, rng: random.Random) -> list[Pair]:
    """A random graph whose degrees differ by at most 1, connected if it has enough edges."""
    texts = rng.sample(range(n_texts), n_texts)
    pairs = [
        _unordered(texts[a], texts[b]) for a, b in islice(_pairs_in_turn(n_texts, rng), n_pairs)
    ]
    # The first n_texts pairs form a ring through every text: leaving it alone keeps the graph
    # connected. Exchanging partners among the rest removes the pattern and keeps every degree.
    movable = range(n_texts, n_pairs)
    taken = set(pairs)
    for _ in range(_REWIRINGS_PER_PAIR * len(movable)):
        i, j = rng.choice(movable), rng.choice(movable)
        (a, b), (c, d) = pairs[i], pairs[j]
        if rng.random() < 0.5:
            c, d = d, c
        first, second = _unordered(a, d), _unordered(c, b)
        if len({a, b, c, d}) == 4 and first not in taken and second not in taken:
            taken -= {pairs[i], pairs[j]}
            taken |= {first, second}
            pairs[i], pairs[j] = first, second
    return pairs


def _pairs_in_turn(n_texts: int, rng: random.Random) -> Iterator[Pair]:
    """Every pair once, lazily, in an order in which text counts never differ by more than 1.

    This is Walecki's split of the complete graph into rings that each visit every text,
    plus one perfect matching when `n_texts` is even.
    """
    hub = rim = n_texts - 1
    for start in range(rim // 2):
        zigzag = [(start + (k + 1) // 2 * (1 if k % 2 else -1)) % rim for k in range(rim)]
        ring = list(zip([hub, *zigzag], [*zigzag, hub], strict=True))
        # Alternate links first, so that no text comes up twice before all have come up once.
        closing = [ring.pop()] if n_texts % 2 else []
        for links in (ring[::2], closing, ring[1::2]):
            yield from rng.sample(links, len(links))
    if n_texts % 2 == 0:
        yield hub, rim // 2
        yield from ((text, rim - 1 - text) for text in range(rim // 2))


def _spread_shares(pairs: Sequence[Pair], owners: list[int], rng: random.Random) -> None:
    """Trade pairs between owners, in place, whenever that leaves their text counts no less even."""
    seen: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for owner, pair in zip(owners, pairs, strict=True):
        seen[owner].update(pair)
    indices = range(len(pairs))
    for _ in range(_TRADES_PER_PAIR):
        for i, j in enumerate(rng.choices(indices, k=len(pairs))):
            mine, theirs = seen[owners[i]], seen[owners[j]]
            if mine is theirs:
                continue
            given = [text for text in pairs[i] if text not in pairs[j]]
            received = [text for text in pairs[j] if text not in pairs[i]]
            # Half the fall in the sum of squared counts.
            gain = sum(mine[text] - theirs[text] - 1 for text in given)
            gain += sum(theirs[text] - mine[text] - 1 for text in received)
            if gain >= 0:
                mine.subtract(given)
                mine.update(received)
                theirs.subtract(received)
                theirs.update(given)
                owners[i], owners[j] = owners[j], owners[i]


def _walk(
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


def _unordered(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)
