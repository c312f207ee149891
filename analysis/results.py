"""What the statistics share: their result type, its grouped warnings and its JSON."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from analysis.old_paths import keep_old_names
from analysis.phrases import some_of


@dataclass(frozen=True, eq=False)
class Result:
    """A section's tables, by their JSON key. Missing figures are NaN, explained in `warnings`."""

    tables: Mapping[str, pd.DataFrame]
    warnings: tuple[str, ...]


@dataclass
class Warnings:
    """Gathers the places where each message applies, to give one line per message."""

    _places: dict[str, list[str]] = field(default_factory=dict)

    def add(self, message: str, **place: str) -> None:
        places = self._places.setdefault(message, [])
        if place:
            places.append(", ".join(v if k == "kpi" else f"{k} {v}" for k, v in place.items()))

    def lines(self) -> tuple[str, ...]:
        # A `Caution` stays one.
        return tuple(
            type(message)(f"{message} Applies to: {some_of(places)}.") if places else message
            for message, places in self._places.items()
        )


def with_kpi_names(line: str, names: Mapping[str, str]) -> str:
    """A line of `Warnings` for a reader, who knows a KPI by its name and not its slug."""
    message, lead, places = line.partition(" Applies to:")
    bare = r"(?<=[,;] )[-\w]+(?=[,;.])|(?<=^ )[-\w]+(?=[,;.])"
    named = re.sub(bare, lambda slug: names.get(slug[0], slug[0]), places)
    return type(line)(message + lead + named)


def stacked(parts: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """The parts as one table with these columns, which it has even with no parts."""
    if not parts:
        return pd.DataFrame(columns=list(columns))
    return pd.concat([part[list(columns)] for part in parts], ignore_index=True)


def records(table: pd.DataFrame) -> list[Any]:
    """Its rows as plain values that are valid in strict JSON: None, never NaN."""
    cells = table.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = None
    return pd.DataFrame(cells, columns=table.columns, dtype=object).to_dict("records")


def as_json(result: Result) -> dict[str, Any]:
    """Plain values that are valid in strict JSON: None, never NaN."""
    tables = {key: records(table) for key, table in result.tables.items()}
    return {**tables, "warnings": list(result.warnings)}


keep_old_names(__name__)
