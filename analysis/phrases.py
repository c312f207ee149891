"""Numbers and lists as they read in sentences and tables."""

import math
from collections.abc import Sequence

MISSING = "n/a"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def people(n: int) -> str:
    return "1 person" if n == 1 else f"{n:,} people"


def these(n: int, noun: str) -> str:
    return f"this {noun}" if n == 1 else f"these {count(n, noun)}"


def number(value: float, digits: int = 2) -> str:
    return MISSING if math.isnan(value) else f"{value:z.{digits}f}"


def percent(share: float) -> str:
    return MISSING if math.isnan(share) else f"{share:.1%}"


def probability(value: float) -> str:
    """As `percent`, but never certainty, since simulation cannot show that."""
    return ">99.9%" if value > 0.999 else "<0.1%" if value < 0.001 else percent(value)


def counted_share(share: float) -> str:
    """A whole percentage of things that were counted, so 0% and 100% are exactly that."""
    return f"{share:.0%}" if share in (0, 1) else chance(share)


def chance(probability: float) -> str:
    """A whole percentage that never rounds to certainty, since simulation cannot show that."""
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_of(names: Sequence[str], limit: int = 3) -> str:
    """The first few names, so that one warning can stand for many cases."""
    rest = [f"and {len(names) - limit:,} more"] if len(names) > limit else []
    return "; ".join([*names[:limit], *rest])


def yes_no(flag: bool) -> str:
    return "yes" if flag else "no"


def whole_number(value: int) -> str:
    return f"{value:,}"


def three_places(value: float) -> str:
    return number(value, 3)
