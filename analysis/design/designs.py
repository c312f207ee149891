"""Who compares which texts, and on which side. Needs only the standard library.

Every design is for one claim, and gives each annotator `pairs_each` different pairs. Each text's
left and right counts differ by at most 1, overall and for each annotator. With `n_texts - 1`
different pairs or more, the comparison graph is connected. Showings come grouped by annotator, in
random order. `label` names the claim in errors.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from analysis.design.balanced_graphs import Pair, balanced_pairs, even_out, further_pairs
from analysis.design.balanced_shares import chain_up, spread, walk
from analysis.design.feasibility import Room, Sizes, refusal
from analysis.old_paths import keep_old_names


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
    """No pair goes to two people. Text counts differ by at most 1."""
    return shared_design(n_texts, annotators, pairs_each, seed, label)


def shared_design(
    n_texts: int,
    annotators: int,
    pairs_each: int,
    seed: int | str,
    label: str,
    *,
    judges: int = 1,
    anchors: int = 0,
    existing: Collection[Pair] = (),
) -> list[Showing]:
    """Everyone gets the same `anchors` pairs. Each of their other pairs goes to `judges` people.

    Without anchors, the numbers of pairs that texts are in differ by at most 1. With them, an
    anchor's texts get fewer other pairs, so that showings are as even as the anchors allow.
    `existing` pairs are not made again, and the texts in fewest of them come first.
    """
    sizes = Sizes(annotators, pairs_each, judges, anchors)
    if why_not := refusal(sizes, Room(label, n_texts, len(existing))):
        raise DesignError(why_not)
    own_each, needed = pairs_each - anchors, sizes.different_pairs
    rng = random.Random(str(seed))
    if existing:
        pairs = further_pairs(n_texts, existing, needed, rng)
    else:
        pairs = balanced_pairs(n_texts, needed, rng, lead=anchors)
        if anchors and judges == 1:
            even_out(pairs, n_texts, anchors, annotators, rng)

    dealt = _in_rounds(pairs[anchors:], own_each, judges, rng)
    owners = [index // own_each for index in range(len(dealt))]
    movable = len(dealt)
    dealt += pairs[:anchors] * annotators
    owners += [annotator for annotator in range(annotators) for _ in range(anchors)]
    if judges < annotators:
        spread(dealt, owners, n_texts, movable, rng)
    showings = [Showing(owners[index], *pair) for index, pair in walk(dealt, owners, rng)]
    rng.shuffle(showings)
    return sorted(showings, key=lambda showing: showing.annotator)


def _in_rounds(pairs: Sequence[Pair], share: int, rounds: int, rng: random.Random) -> list[Pair]:
    """The pairs `rounds` times over, in an order in which any `share` in a row all differ."""
    trail = chain_up(pairs, share, rng)
    # Each round starts further on, or the same few annotators could share all their pairs.
    step = min(max(share // rounds, 1), len(trail) - share)
    starts = (turn * step % len(trail) for turn in range(rounds))
    return [pair for start in starts for pair in trail[start:] + trail[:start]]


keep_old_names(__name__)
