"""An experiment's random choices. Each follows from the seed and a person's number alone."""

import random
from collections.abc import Sequence
from math import lcm
from typing import TypeVar

T = TypeVar("T")


def arm_for(arms: Sequence[T], seed: int, number: int) -> T:
    """Permuted blocks: each run of as many people as arms holds every arm once."""
    block, place = divmod(number, len(arms))
    return shuffled(arms, seed, "arms", block)[place]


def claims_for(claims: Sequence[T], each: int, seed: int, block: int) -> list[tuple[T, int]]:
    """A block's claims, and how many earlier blocks had each.

    A whole block gets the same ones, so every claim is seen equally often in every arm.
    """
    # A deck is shuffled again only between two blocks, so nobody gets a claim twice.
    deck = shuffled(claims, seed, "claims", block * each // lcm(len(claims), each))
    draws = (divmod(draw, len(claims)) for draw in range(block * each, (block + 1) * each))
    return [(deck[place], turn) for turn, place in draws]


def text_for(texts: Sequence[T], seed: int, arm: str, claim: str, turn: int) -> T:
    """Of an arm's texts for a claim, none is dealt again before all have been."""
    deck, place = divmod(turn, len(texts))
    return shuffled(texts, seed, "texts", arm, claim, deck)[place]


def shuffled(things: Sequence[T], seed: int, *purpose: object) -> list[T]:
    return stream(seed, *purpose).sample(list(things), len(things))


def stream(seed: int, *purpose: object) -> random.Random:
    """One for each purpose, so that no choice depends on another."""
    return random.Random(repr((seed, *purpose)))
