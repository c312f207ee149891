"""Short names that must not repeat."""

from collections.abc import Container
from itertools import count

SLUG_LENGTH = 100


def first_unused(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or else the first of `wanted-2`, `wanted-3` and so on, cut to fit."""
    name, numbers = wanted[:SLUG_LENGTH], count(2)
    while name in taken:
        ending = f"-{next(numbers)}"
        name = wanted[: SLUG_LENGTH - len(ending)] + ending
    return name
