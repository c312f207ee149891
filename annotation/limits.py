"""The lowest and highest value of a number, the same in forms, commands and the API."""

from argparse import ArgumentTypeError
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Model

from annotation.errors import InputError

# What a database's column holds.
LARGEST = 2**63 - 1


@dataclass(frozen=True)
class Limit:
    low: float
    high: float
    whole: bool = True

    @classmethod
    def of(cls, field: Any) -> "Limit":
        """That of a model's, a form's or a serializer's field, which declares it."""
        lows, highs = (
            [each.limit_value for each in field.validators if isinstance(each, kind)]
            for kind in (MinValueValidator, MaxValueValidator)
        )
        whole = not any(
            kind.__name__ in ("FloatField", "DecimalField") for kind in type(field).__mro__
        )
        return cls(max(lows, default=-LARGEST), min(highs, default=LARGEST), whole)

    def __str__(self) -> str:
        low, high = (f"{Decimal(str(bound)):,f}" for bound in (self.low, self.high))
        return f"a {'whole ' * self.whole}number from {low} to {high}"

    @property
    def __name__(self) -> str:
        """What argparse, and tools that read a parser, call this type."""
        return "int" if self.whole else "float"

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __call__(self, text: str) -> Any:
        """Read a command's argument, as its `type`."""
        try:
            value = int(text) if self.whole else float(text)
        except ValueError:
            value = float("nan")
        if value not in self:
            raise ArgumentTypeError(f"give {self}")
        return value

    def argument(self, about: str = "") -> dict[str, Any]:
        """Keywords for `add_argument`, which also show the limit in `--help`."""
        return {"type": self, "help": f"{about} [{self}]" if about else str(self)}

    @property
    def bounds(self) -> dict[str, Any]:
        """Keywords for a field of a form or a serializer."""
        return {"min_value": self.low, "max_value": self.high}

    @property
    def validators(self) -> list[Any]:
        """For a model's field."""
        return [MinValueValidator(self.low), MaxValueValidator(self.high)]

    @property
    def digit_errors(self) -> dict[str, str]:
        """For a decimal field, which would else refuse too large a value by counting its digits."""
        return dict.fromkeys(("max_digits", "max_whole_digits"), f"Give {self}.")

    def require(self, value: float, name: str) -> None:
        if value not in self:
            raise InputError(f"{name} must be {self}.")


# Neither makes any work larger.
ID = SEED = Limit(0, LARGEST)


def limit_of(model: type[Model], name: str) -> Limit:
    return Limit.of(model._meta.get_field(name))


def stored_past_limits(row: Model) -> set[str]:
    """Fields that `clean_fields` leaves alone: stored before their limit was, and unchanged."""
    past = {
        field.name: value
        for field in row._meta.concrete_fields
        for each in field.validators
        if isinstance(each, MaxValueValidator)
        and isinstance(value := getattr(row, field.attname), int | float | Decimal)
        and value > each.limit_value
    }
    rows = type(row)._base_manager.filter(pk=row.pk)
    return {name for name, value in past.items() if rows.values_list(name).first() == (value,)}


def allow_stored(field: Any, stored: float | None) -> None:
    """The same for a form's field: its limit rises to a larger value that is stored already."""
    if stored is not None and stored > field.max_value:
        field.max_value = field.widget.attrs["max"] = stored
        field.validators = Limit(field.min_value, stored).validators
