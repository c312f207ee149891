"""Who rates which texts, and in what order. Needs only the standard library."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache

from analysis.phrases import count

# Texts times ratings of each. All shares are dealt together, inside a participant's request.
MOST_RATINGS = 100_000
# One annotator's queue is written in one short transaction.
MOST_TEXTS_EACH = 2_000
# How many annotators are looked at for one who has seen little of a text's claim.
_CANDIDATES = 6

# Its claim and its condition.
Text = tuple[Hashable, Hashable]
# An annotator and a text.
_Link = tuple[int, int]


def share(
    texts: Sequence[Text], annotators: int, ratings_per_text: int, number: int, seed: int
) -> list[int]:
    """The places in `texts` of those that annotator `number`, from 0, rates, in their order.

    Each text gets `ratings_per_text` different annotators. Loads differ by at most one. Conditions
    are dealt evenly, and claims nearly so. Shared texts link all annotators wherever there are
    enough of them, which is when texts * (ratings_per_text - 1) >= annotators - 1.
    """
    if fault := refusal(len(texts), annotators, ratings_per_text):
        raise ValueError(fault)
    if not 0 <= number < annotators:
        raise ValueError(f"The shares are numbered from 0 to {annotators - 1}, not {number}.")
    own = list(_dealt(tuple(texts), annotators, ratings_per_text, seed)[number])
    random.Random(f"order {seed} {number}").shuffle(own)
    return own


def loads(n_texts: int, annotators: int, ratings_per_text: int) -> tuple[int, int]:
    """The fewest and the most texts that an annotator rates."""
    ratings = n_texts * ratings_per_text
    return ratings // annotators, -(-ratings // annotators)


def refusal(n_texts: int, annotators: int, ratings_per_text: int) -> str:
    """Why the design cannot exist, and which would. Empty if it can."""
    if n_texts < 1:
        return "There is no text to rate. Add texts, or choose claims that have some."
    if min(annotators, ratings_per_text) < 1:
        return "A rating study needs at least 1 annotator and 1 rating of each text."
    ratings = n_texts * ratings_per_text
    asked = f"{count(n_texts, 'text')} with {count(ratings_per_text, 'rating')} each"
    if ratings > MOST_RATINGS:
        fewer = MOST_RATINGS // n_texts
        return (
            f"The limit is {MOST_RATINGS:,} ratings on each scale, and {asked} make {ratings:,}. "
            f"This would work: {count(MOST_RATINGS // ratings_per_text, 'text')}"
            + (f"; or {count(fewer, 'rating')} of each text." if fewer else ".")
        )
    fewest = max(ratings_per_text, -(-ratings // MOST_TEXTS_EACH))
    if ratings_per_text > annotators:
        fits = n_texts <= MOST_TEXTS_EACH
        return (
            f"Each text is to be rated by {ratings_per_text:,} different people, and the study has "
            f"only {annotators:,}. This would work: {count(fewest, 'annotator')}"
            + (f"; or {count(annotators, 'rating')} of each text." if fits else ".")
        )
    if annotators > ratings:
        return (
            f"With {asked}, some of the {annotators:,} annotators would have nothing to rate. "
            f"This would work: {count(ratings, 'annotator')}; or "
            f"{count(-(-annotators // n_texts), 'rating')} of each text."
        )
    if annotators < fewest:
        return (
            f"An annotator can rate up to {MOST_TEXTS_EACH:,} texts, and this asks "
            f"{loads(n_texts, annotators, ratings_per_text)[1]:,}. "
            f"This would work: {count(fewest, 'annotator')}."
        )
    return ""


def weakness(n_texts: int, annotators: int, ratings_per_text: int) -> str:
    """What the report of a possible design will lack. Empty if nothing."""
    if ratings_per_text == 1:
        return "With one rating of each text, the report cannot say how far annotators agree."
    if n_texts * (ratings_per_text - 1) < annotators - 1:
        return (
            "Annotators rate so few texts each that a generous annotator is hard to tell from a "
            "good text. Ask for more ratings of each text, or have fewer annotators."
        )
    return ""


class _Deck:
    """Annotators in shuffled rounds, so that nobody has a second turn before all have had one."""

    def __init__(self, annotators: int, chance: random.Random, first: Sequence[int] = ()) -> None:
        self._annotators, self._chance, self._left = annotators, chance, list(first)

    def draw(self, n: int, seen: Counter[int]) -> list[int]:
        """`n` different ones, with a preference for those who have `seen` least."""
        if n <= len(self._left):
            return [self._next(seen) for _ in range(n)]
        drawn, taken = self._left, set(self._left)
        self._left = [one for one in range(self._annotators) if one not in taken]
        self._chance.shuffle(self._left)
        others = [self._next(seen) for _ in range(n - len(drawn))]
        # They have their turn in the new round too.
        self._left += drawn
        if drawn:
            self._chance.shuffle(self._left)
        return drawn + others

    def _next(self, seen: Counter[int]) -> int:
        left = self._left
        if left[-1] in seen:
            near = range(-1, -1 - min(_CANDIDATES, len(left)), -1)
            return left.pop(min(near, key=lambda place: seen.get(left[place], 0)))
        return left.pop()


@lru_cache(maxsize=4)
def _dealt(
    texts: tuple[Text, ...], annotators: int, ratings_per_text: int, seed: int
) -> tuple[tuple[int, ...], ...]:
    chance = random.Random(f"shares {seed}")
    places = list(range(len(texts)))
    chance.shuffle(places)
    by_condition: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place in places:
        claim, condition = texts[place]
        by_condition[condition][claim].append(place)
    seen: dict[Hashable, Counter[int]] = defaultdict(Counter)
    links: list[_Link] = []
    # What does not divide evenly in a condition goes round too, which keeps the loads even.
    leftovers = _Deck(annotators, chance)
    for claims in by_condition.values():
        ratings = ratings_per_text * sum(map(len, claims.values()))
        deck = _Deck(annotators, chance, leftovers.draw(ratings % annotators, Counter()))
        for claim, own in claims.items():
            for place in own:
                drawn = deck.draw(ratings_per_text, seen[claim])
                seen[claim].update(drawn)
                links += [(annotator, place) for annotator in drawn]
    shares: list[list[int]] = [[] for _ in range(annotators)]
    for annotator, place in _connected(links, texts, annotators):
        shares[annotator].append(place)
    return tuple(map(tuple, shares))


def _connected(links: list[_Link], texts: Sequence[Text], annotators: int) -> list[_Link]:
    """Join groups that share no text, by swapping one text between two of their annotators.

    One of the two links lies on a cycle, so that its group holds together without it.
    """
    groups = sorted(_groups(links, annotators), key=lambda group: -len(group[1]))
    spare: dict[Hashable, list[int]] = {}
    for needed, own_spare in groups:
        if spare:
            # A swap within one condition keeps everyone's mix.
            theirs = next((k for k in needed if texts[links[k][1]][1] in spare), needed[0])
            condition = texts[links[theirs][1]][1]
            condition = condition if condition in spare else next(iter(spare))
            ours = spare[condition].pop()
            if not spare[condition]:
                del spare[condition]
            (one, first), (other, second) = links[ours], links[theirs]
            links[ours], links[theirs] = (one, second), (other, first)
        for k in own_spare:
            spare.setdefault(texts[links[k][1]][1], []).append(k)
    return links


def _groups(links: Sequence[_Link], annotators: int) -> list[tuple[list[int], list[int]]]:
    """For each connected group, the links that hold it together and those that it can spare."""
    parent = list(range(annotators))

    def root(one: int) -> int:
        while parent[one] != one:
            parent[one] = parent[parent[one]]
            one = parent[one]
        return one

    first_rater: dict[int, int] = {}
    on_cycle = []
    for annotator, place in links:
        other = first_rater.setdefault(place, annotator)
        ours, theirs = root(annotator), root(other)
        on_cycle.append(ours == theirs and other != annotator)
        parent[ours] = theirs
    groups: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for k, (annotator, _) in enumerate(links):
        groups[root(annotator)][on_cycle[k]].append(k)
    return list(groups.values())
