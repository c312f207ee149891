"""Sets of pairs in which texts come up equally often. No function lists all possible pairs."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

Pair = tuple[int, int]

_REWIRINGS_PER_PAIR = 5
_PARTNERS_CONSIDERED = 6


def unordered(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


def balanced_pairs(n_texts: int, n_pairs: int, rng: random.Random, lead: int = 0) -> list[Pair]:
    """A random graph whose degrees differ by at most 1, connected if it has enough edges.

    The first `lead` pairs are as even on their own.
    """
    texts = rng.sample(range(n_texts), n_texts)
    pairs = [
        unordered(texts[a], texts[b]) for a, b in islice(_pairs_in_turn(n_texts, rng), n_pairs)
    ]
    # The first n_texts pairs form a ring through every text: leaving it alone keeps the graph
    # connected. Exchanging partners among the rest removes the pattern and keeps every degree.
    _rewire(pairs, range(n_texts, lead), rng)
    _rewire(pairs, range(max(n_texts, lead), n_pairs), rng)
    return pairs


def even_out(pairs: list[Pair], n_texts: int, lead: int, weight: int, rng: random.Random) -> None:
    """The first `lead` pairs are shown `weight` times. Give their texts fewer of the others."""
    shown = Counter(dict.fromkeys(range(n_texts), 0))
    shown.update(chain(*pairs, *pairs[:lead] * (weight - 1)))
    rarest = [(times, rng.random(), text) for text, times in shown.items()]
    heapq.heapify(rarest)
    taken = set(pairs)
    # The ring stays, as in `balanced_pairs`.
    movable = range(max(n_texts, lead), len(pairs))
    moved = True
    while moved:
        moved = False
        for index in rng.sample(movable, len(movable)):
            for common, partner in (pairs[index], pairs[index][::-1]):
                while rarest[0][0] != shown[rarest[0][2]]:
                    heapq.heappop(rarest)
                rare = rarest[0][2]
                new = unordered(rare, partner)
                if shown[common] - shown[rare] > 1 and rare != partner and new not in taken:
                    taken ^= {pairs[index], new}
                    pairs[index], moved = new, True
                    for text, change in ((common, -1), (rare, 1)):
                        shown[text] += change
                        heapq.heappush(rarest, (shown[text], rng.random(), text))
                    break


def further_pairs(
    n_texts: int, existing: Iterable[Pair], n_pairs: int, rng: random.Random
) -> list[Pair]:
    """New pairs, least compared texts first, which also join any separate groups of texts."""
    partners: list[set[int]] = [set() for _ in range(n_texts)]
    groups = Groups(n_texts)

    def add(a: int, b: int) -> None:
        partners[a].add(b)
        partners[b].add(a)
        groups.join(a, b)

    for pair in existing:
        add(*pair)
    rarest = [(len(met), rng.random(), text) for text, met in enumerate(partners)]
    heapq.heapify(rarest)
    added: list[Pair] = []
    while len(added) < n_pairs:
        times, _, text = heapq.heappop(rarest)
        if times == len(partners[text]):
            # Not the second rarest: new texts would then meet only each other.
            free = (
                other
                for other in _in_random_order(n_texts, rng)
                if other != text
                and other not in partners[text]
                and (groups.count == 1 or groups.of(other) != groups.of(text))
            )
            partner = min(islice(free, _PARTNERS_CONSIDERED), key=lambda t: len(partners[t]))
            add(text, partner)
            added.append(unordered(text, partner))
        heapq.heappush(rarest, (len(partners[text]), rng.random(), text))
    return added


class Groups:
    """Which texts are linked by a chain of pairs."""

    def __init__(self, n_texts: int) -> None:
        self._parents = list(range(n_texts))
        self.count = n_texts

    def of(self, text: int) -> int:
        while self._parents[text] != text:
            self._parents[text] = self._parents[self._parents[text]]
            text = self._parents[text]
        return text

    def join(self, a: int, b: int) -> None:
        if (first := self.of(a)) != (second := self.of(b)):
            self._parents[first] = second
            self.count -= 1


def _in_random_order(n: int, rng: random.Random) -> Iterator[int]:
    """A shuffle that costs only as much as is read of it."""
    displaced: dict[int, int] = {}
    for place in range(n):
        pick = rng.randrange(place, n)
        yield displaced.get(pick, pick)
        displaced[pick] = displaced.get(place, place)


def _rewire(pairs: list[Pair], movable: Sequence[int], rng: random.Random) -> None:
    taken = set(pairs)
    for _ in range(_REWIRINGS_PER_PAIR * len(movable)):
        i, j = rng.choice(movable), rng.choice(movable)
        (a, b), (c, d) = pairs[i], pairs[j]
        if rng.random() < 0.5:
            c, d = d, c
        first, second = unordered(a, d), unordered(c, b)
        if len({a, b, c, d}) == 4 and first not in taken and second not in taken:
            taken -= {pairs[i], pairs[j]}
            taken |= {first, second}
            pairs[i], pairs[j] = first, second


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
