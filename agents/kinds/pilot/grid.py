"""The claims, techniques and styles of a pilot, as they were at launch."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from agents.roles.materials import Brief


@dataclass(frozen=True)
class Entry:
    """A claim, technique or style: its row, its id in files, and what the generator is told."""

    pk: int
    key: str
    wording: str


@dataclass(frozen=True)
class Cell:
    # How the keys of its calls begin.
    name: str
    claim: Entry
    technique: Entry
    style: Entry
    brief: Brief


def cells_of(inputs: dict[str, Any]) -> list[Cell]:
    axes = ([Entry(**row) for row in inputs[axis]] for axis in ("claims", "techniques", "styles"))
    return [
        Cell(
            f"text-{number}",
            claim,
            technique,
            style,
            Brief(
                claim.wording,
                inputs["stance"],
                technique.wording,
                style.wording,
                inputs["max_words"],
                target="",
                sources=inputs.get("writer_sources", {}).get(str(claim.pk), ()),
            ),
        )
        for number, (claim, technique, style) in enumerate(product(*axes), start=1)
    ]
