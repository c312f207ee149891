"""Dealing given pairs to a crowd: who judges which, and which way round."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

from analysis.design.crowds.sizes import fair_seating

_TRADES_PER_CARD = 60
_MOST_TRADES = 300_000
_TURNING_ROUNDS = 30


@dataclass(frozen=True)
class Meeting:
    """A pair, by what its two texts stand for: two systems, say. Name any two in one order."""

    claim: Hashable
    first: Hashable
    second: Hashable
    # Anything else that annotators should get in equal parts, such as the question asked.
    kind: Hashable = None


class Card(NamedTuple):
    """One pair as one annotator sees it. Both are indices from 0."""

    annotator: int
    pair: int
    first_on_left: bool


def deal_crowd(
    pairs: Sequence[Meeting],
    annotators: int,
    judges: int,
    claims_each: int | None,
    seed: str,
    further: bool = False,
) -> list[Card]:
    """Each pair goes to `judges` different people, whose work is as `fair_seating` allows.

    Left and right differ by at most 1 for each pair, and for each two systems, both overall and
    for each annotator. Raises `DesignError`, with numbers that would work.
    """
    rng = random.Random(seed)
    by_claim = defaultdict(list)
    for index in rng.sample(range(len(pairs)), len(pairs)):
        by_claim[pairs[index].claim].append(index)
    claims = sorted(by_claim.values(), key=len)
    seating = fair_seating([len(own) for own in claims], annotators, judges, claims_each, further)
    people = rng.sample(range(annotators), annotators)
    owners, spans = [], []
    dealt: list[int] = []
    for own, seats in zip(claims, seating, strict=True):
        spans += [range(len(dealt), len(dealt) + len(own) * judges)] * (len(own) * judges)
        # No share is longer than the claim's pairs, so none holds a pair twice.
        dealt += islice(cycle(own), len(own) * judges)
        owners += [people[seated] for seated, share in seats.items() for _ in range(share)]
    tags = _tags(pairs)
    _trade(owners, dealt, spans, tags, rng)
    return list(map(Card, owners, dealt, _sides(owners, dealt, tags, rng)))


class _Tags(NamedTuple):
    """Numbers for a pair's kind of meeting, and for each of its two systems."""

    meeting: int
    first: int
    second: int


def _tags(pairs: Sequence[Meeting]) -> list[_Tags]:
    numbers: dict[Hashable, int] = {}
    named = (((one.first, one.second, one.kind), (one.first,), (one.second,)) for one in pairs)
    return [_Tags(*(numbers.setdefault(name, len(numbers)) for name in names)) for names in named]


def _trade(
    owners: list[int],
    dealt: Sequence[int],
    spans: Sequence[range],
    tags: Sequence[_Tags],
    rng: random.Random,
) -> None:
    """Swap pairs within a claim, so that each annotator meets all systems as evenly as can be."""
    seen: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for owner, pair in zip(owners, dealt, strict=True):
        seen[owner].update(tags[pair])
    held = set(zip(owners, dealt, strict=True))
    for i in rng.choices(range(len(dealt)), k=min(_TRADES_PER_CARD * len(dealt), _MOST_TRADES)):
        j = rng.choice(spans[i])
        x, y, given, received = owners[i], owners[j], dealt[i], dealt[j]
        if (x, received) in held or (y, given) in held:
            continue
        mine, theirs = seen[x], seen[y]
        going = [tag for tag in tags[given] if tag not in tags[received]]
        coming = [tag for tag in tags[received] if tag not in tags[given]]
        # Half the fall in the sum of squared counts.
        gain = sum(mine[tag] - theirs[tag] - 1 for tag in going)
        gain += sum(theirs[tag] - mine[tag] - 1 for tag in coming)
        if gain >= 0:
            for moved, change in ((going, -1), (coming, 1)):
                for tag in moved:
                    mine[tag] += change
                    theirs[tag] -= change
            held ^= {(x, given), (y, received), (x, received), (y, given)}
            owners[i], owners[j] = y, x


def _sides(
    owners: Sequence[int], dealt: Sequence[int], tags: Sequence[_Tags], rng: random.Random
) -> list[bool]:
    """Each card has up to two mates that must face the other way, so the cards form chains.

    One mate is of the same annotator and systems, the other of the same pair or else the same
    systems. A whole chain can be turned without harm, which evens out each system's sides.
    """
    order = rng.sample(range(len(dealt)), len(dealt))
    meetings = [tags[pair].meeting for pair in dealt]
    own = _mates(order, list(zip(owners, meetings, strict=True)))
    shared = _mates(order, dealt)
    shared |= _mates([card for card in order if card not in shared], meetings)
    facing: dict[int, int] = {}
    chains = []
    for start in order:
        if start not in facing:
            chains.append(list(_chain(start, own, shared, facing)))
    leans = []
    for chain in chains:
        lean: Counter[tuple[int, int]] = Counter()
        for card in chain:
            for viewer in (owners[card], -1):
                lean[viewer, tags[dealt[card]].first] += facing[card]
                lean[viewer, tags[dealt[card]].second] -= facing[card]
        leans.append({key: value for key, value in lean.items() if value})
    for chain, turn in zip(chains, _turns(leans, rng), strict=True):
        for card in chain:
            facing[card] *= turn
    return [facing[card] > 0 for card in range(len(dealt))]


def _mates(cards: Sequence[int], groups: Sequence[Hashable]) -> dict[int, int]:
    mates: dict[int, int] = {}
    waiting: dict[Hashable, int] = {}
    for card in cards:
        if (other := waiting.pop(groups[card], None)) is None:
            waiting[groups[card]] = card
        else:
            mates[card], mates[other] = other, card
    return mates


def _chain(
    start: int, own: dict[int, int], shared: dict[int, int], facing: dict[int, int]
) -> Iterator[int]:
    facing[start], waiting = 1, [start]
    while waiting:
        yield (card := waiting.pop())
        for mate in (own.get(card), shared.get(card)):
            if mate is not None and mate not in facing:
                facing[mate] = -facing[card]
                waiting.append(mate)


def _turns(leans: Sequence[dict[tuple[int, int], int]], rng: random.Random) -> list[int]:
    """1 or -1 for each chain, so that their leanings to the left cancel out."""
    turns = [0] * len(leans)
    total: Counter[tuple[int, int]] = Counter()
    for _ in range(min(_TURNING_ROUNDS, _MOST_TRADES // len(leans) + 2)):
        for index, lean in enumerate(leans):
            was = turns[index]
            pull = sum((total[key] - was * value) * value for key, value in lean.items())
            turns[index] = rng.choice((1, -1)) if pull == 0 else 1 if pull < 0 else -1
            if turns[index] != was:
                for key, value in lean.items():
                    total[key] += (turns[index] - was) * value
    return turns
