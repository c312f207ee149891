"""What the statistics share: their result type, grouped warnings and random streams."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from analysis.conventions import SIGNIFICANCE as SIGNIFICANCE
from analysis.conventions import Z_95 as Z_95
from analysis.phrases import some_of

FOLDS = 10
_CELLS_PER_BATCH = 2_000_000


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
        return tuple(
            f"{message} Applies to: {some_of(places)}." if places else message
            for message, places in self._places.items()
        )


def with_kpi_names(line: str, names: Mapping[str, str]) -> str:
    """A line of `Warnings` for a reader, who knows a KPI by its name and not its slug."""
    message, lead, places = line.partition(" Applies to:")
    bare = r"(?<=[,;] )[-\w]+(?=[,;.])|(?<=^ )[-\w]+(?=[,;.])"
    return message + lead + re.sub(bare, lambda slug: names.get(slug[0], slug[0]), places)


def stacked(parts: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """The parts as one table with these columns, which it has even with no parts."""
    if not parts:
        return pd.DataFrame(columns=list(columns))
    return pd.concat([part[list(columns)] for part in parts], ignore_index=True)


def records(table: pd.DataFrame) -> list[Any]:
    """Its rows as plain values that are valid in strict JSON: None, never NaN."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def random_stream(seed: int, *labels: str) -> np.random.Generator:
    """A stream of its own for each group, so that other groups never change its p."""
    digest = hashlib.sha256(json.dumps([int(seed), *labels]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def batch_sizes(permutations: int, cells_each: int) -> Iterator[int]:
    """Split the permutations into batches that fit in little memory."""
    size = max(1, _CELLS_PER_BATCH // cells_each)
    return (min(size, permutations - done) for done in range(0, permutations, size))


def holm(p_values: Sequence[float] | np.ndarray | pd.Series) -> np.ndarray:
    """Holm's adjustment over the tests that could be made. NaN stays NaN."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    p[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return p


def permutation_p(observed: float, shuffled: np.ndarray) -> float:
    return (1 + int((shuffled >= observed).sum())) / (1 + len(shuffled))
