"""Sums of money, in exact decimals. Rounding never goes against the annotator."""

from decimal import ROUND_DOWN, ROUND_UP, Decimal

from django.core.exceptions import ValidationError
from django.forms import DecimalField

from annotation.errors import InputError
from annotation.limits import Limit

CENT, NOTHING = Decimal("0.01"), Decimal("0.00")
HOUR = 3600
RATE = Limit(0.01, 999_999, whole=False)


def part_of(amount: Decimal, some: int, whole: int) -> Decimal:
    return (amount * some / whole).quantize(CENT, ROUND_UP)


def per_hour(amount: Decimal | None, seconds: float | None) -> Decimal | None:
    if amount is None or not seconds:
        return None
    return (amount * HOUR / Decimal(seconds)).quantize(CENT, ROUND_DOWN)


def typed_rate(text: str | None) -> Decimal | None:
    """An hourly rate as a researcher gave it, or None if they gave none."""
    field = DecimalField(required=False, min_value=CENT, max_value=RATE.high, decimal_places=2)
    try:
        rate: Decimal | None = field.clean((text or "").strip())
    except ValidationError as error:
        raise InputError(
            f"Give the hourly rate as a number from {CENT} to {RATE.high}, such as 9.50: with a "
            "point, at most two decimals and no currency sign."
        ) from error
    return rate and rate.quantize(CENT)
