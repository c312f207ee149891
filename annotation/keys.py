"""Ids for claims and texts that arrive without one."""

from collections.abc import Iterable, Iterator
from itertools import count


def unused_keys(taken: Iterable[str]) -> Iterator[str]:
    """Whole numbers, as strings, counting up from above every number in `taken`."""
    highest = max((int(key) for key in taken if key.isdecimal()), default=0)
    return map(str, count(highest + 1))
