"""Which annotators see which claims, and how many of a claim's pairs each of them judges."""

import heapq
import random
from collections import Counter, deque
from collections.abc import Iterator, Sequence

# For each claim: its annotators, each with the number of pairs that they judge on it.
Seating = list[dict[int, int]]

_SWAPS_PER_SEAT = 30
_FEWEST_SWAPS = 2000
# A large crowd is well mixed by chance, and would otherwise take minutes.
_MOST_SWAPS = 100_000


def seat(pairs: Sequence[int], annotators: int, judges: int, claims_each: int) -> Seating:
    """Seat `judges` people or more at each claim, which has that many `pairs`.

    Nobody gets over `claims_each` claims, which must leave room for all the judges. Work is as
    equal as could be found, and is equal to within one pair once `claims_each` is every claim.
    There is no seed, so whether a design is possible never depends on one.
    """
    rng = random.Random(0)
    heads = _head_counts(pairs, annotators, judges, annotators * claims_each)
    shares = [_split(n * judges, count) for n, count in zip(pairs, heads, strict=True)]
    seating = _deal(shares, annotators, rng)
    _mix(seating, annotators, rng)
    _Levelling(seating, pairs, annotators).run()
    return seating


def seat_evenly(claims: int, annotators: int, claims_each: int, seed: str) -> list[list[int]]:
    """Each claim's annotators, where all do the same work at every claim that they see."""
    rng = random.Random(seed)
    heads = rng.sample(_split(annotators * claims_each, claims), claims)
    seating = _deal([[1] * count for count in heads], annotators, rng)
    _mix(seating, annotators, rng)
    return [list(seats) for seats in seating]


def workloads(seating: Seating, annotators: int) -> list[int]:
    work = [0] * annotators
    for seats in seating:
        for annotator, share in seats.items():
            work[annotator] += share
    return work


def _split(total: int, parts: int) -> list[int]:
    """The larger parts first."""
    return [total // parts + (part < total % parts) for part in range(parts)]


def _head_counts(pairs: Sequence[int], annotators: int, judges: int, seats: int) -> list[int]:
    """Each spare seat goes to the claim whose annotators have most to do."""
    heads = [judges] * len(pairs)
    busiest = [(-float(n), claim) for claim, n in enumerate(pairs)]
    heapq.heapify(busiest)
    spare = seats - sum(heads)
    while spare > 0 and busiest:
        _, claim = heapq.heappop(busiest)
        if heads[claim] < min(annotators, pairs[claim] * judges):
            heads[claim] += 1
            spare -= 1
            heapq.heappush(busiest, (-pairs[claim] * judges / heads[claim], claim))
    return heads


def _deal(shares: Sequence[Sequence[int]], annotators: int, rng: random.Random) -> Seating:
    """The largest shares first, to those with the fewest claims and then the least work."""
    seating: Seating = [{} for _ in shares]
    idlest = sorted((0, 0, rng.random(), annotator) for annotator in range(annotators))
    for claim in sorted(range(len(shares)), key=lambda c: (shares[c][0], len(shares[c])))[::-1]:
        takers = sorted((heapq.heappop(idlest) for _ in shares[claim]), key=lambda t: t[1])
        for (claims, work, _, annotator), share in zip(takers, shares[claim], strict=True):
            seating[claim][annotator] = share
            heapq.heappush(idlest, (claims + 1, work + share, rng.random(), annotator))
    return seating


def _mix(seating: Seating, annotators: int, rng: random.Random) -> None:
    """Swap seats, to even out the work and to part annotators who have the same claims."""
    work = workloads(seating, annotators)
    seats = [(claim, annotator) for claim, seated in enumerate(seating) for annotator in seated]
    # An annotator's claims as one number, which a swap updates in one step.
    marks = [rng.getrandbits(60) for _ in seating]
    held = [0] * annotators
    for claim, annotator in seats:
        held[annotator] ^= marks[claim]
    alike = Counter(held)
    swaps = min(_FEWEST_SWAPS + _SWAPS_PER_SEAT * len(seats), _MOST_SWAPS)
    picks = iter(rng.choices(range(len(seats)), k=2 * swaps))
    for i, j in zip(picks, picks, strict=True):
        (c, x), (d, y) = seats[i], seats[j]
        if x in seating[d] or y in seating[c]:
            continue
        moved, change = seating[c][x] - seating[d][y], marks[c] ^ marks[d]
        evener = moved * (work[x] - work[y] - moved)
        parted = sum(alike[held[one]] - 1 - alike[held[one] ^ change] for one in (x, y))
        if (evener, parted) >= (0, 0):
            seating[c][y], seating[d][x] = seating[c].pop(x), seating[d].pop(y)
            seats[i], seats[j] = (c, y), (d, x)
            for one, gained in ((x, -moved), (y, moved)):
                work[one] += gained
                alike[held[one]] -= 1
                held[one] ^= change
                alike[held[one]] += 1


class _Levelling:
    """Passes single pairs along chains of annotators who share a claim, until work is equal."""

    def __init__(self, seating: Seating, pairs: Sequence[int], annotators: int) -> None:
        self._seating, self._pairs = seating, pairs
        self._work = workloads(seating, annotators)
        self._claims: list[list[int]] = [[] for _ in range(annotators)]
        for claim, seats in enumerate(seating):
            for annotator in seats:
                self._claims[annotator].append(claim)

    def run(self) -> None:
        total, annotators = sum(self._work), len(self._work)
        for step, bound in ((1, -(-total // annotators)), (-1, total // annotators)):
            for annotator in range(annotators):
                while (self._work[annotator] - bound) * step > 0:
                    if not self._pass_on(annotator, step, bound):
                        return

    def _pass_on(self, start: int, step: int, bound: int) -> bool:
        """Move `step` pairs from `start` to the nearest annotator who stays within `bound`."""
        reached_by = {start: (start, -1)}
        for giver, claim, taker in self._links(start, step):
            reached_by[taker] = giver, claim
            if (bound - self._work[taker]) * step > 0:
                self._work[start] -= step
                self._work[taker] += step
                while taker != start:
                    giver, claim = reached_by[taker]
                    self._seating[claim][giver] -= step
                    self._seating[claim][taker] += step
                    taker = giver
                return True
        return False

    def _links(self, start: int, step: int) -> Iterator[tuple[int, int, int]]:
        """Breadth first: a giver, a claim and a taker, who both keep a possible share of it."""
        queue, reached, searched = deque([start]), {start}, set()
        while queue:
            giver = queue.popleft()
            for claim in self._claims[giver]:
                seats, possible = self._seating[claim], range(1, self._pairs[claim] + 1)
                if claim in searched or seats[giver] - step not in possible:
                    continue
                searched.add(claim)
                for taker, share in seats.items():
                    if taker not in reached and share + step in possible:
                        reached.add(taker)
                        queue.append(taker)
                        yield giver, claim, taker
