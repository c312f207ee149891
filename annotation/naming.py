"""Short names and ids that must not repeat."""

from collections.abc import Container, Iterable, Iterator
from itertools import count

from django.utils.text import slugify

SLUG_LENGTH = 100


def first_unused(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or else the first of `wanted-2`, `wanted-3` and so on, cut to fit."""
    name, numbers = wanted[:SLUG_LENGTH], count(2)
    while name in taken:
        ending = f"-{next(numbers)}"
        name = wanted[: SLUG_LENGTH - len(ending)] + ending
    return name


def short_form(name: str) -> str:
    """The name in the letters a to z, or "" if most of it is in another script."""
    slug = slugify(name)
    kept, typed = (sum(map(str.isalpha, each)) for each in (slug, name))
    return slug if 2 * kept > typed else ""


def unused_keys(taken: Iterable[str]) -> Iterator[str]:
    """Whole numbers, as strings, counting up from above every number in `taken`."""
    highest = max((int(key) for key in taken if key.isdecimal()), default=0)
    return map(str, count(highest + 1))
