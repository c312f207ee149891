"""The fresh texts that a cancelled run has paid for."""

from collections.abc import Callable
from contextlib import suppress

from agents.roles.crew import Stalled


def paid_texts(write: Callable[[int], list[str]], most: int) -> list[str]:
    """`write` replays so many texts, one after another, from the saved replies."""
    for number in range(most, 0, -1):
        with suppress(Stalled):
            return write(number)
    return []
