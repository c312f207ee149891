"""A pilot's texts to write: one for each claim, technique and style."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from agents.kinds.pilot.inputs import Entry, PilotInputs
from agents.roles.materials import Brief


@dataclass(frozen=True)
class Cell:
    # How the keys of its calls begin.
    name: str
    claim: Entry
    technique: Entry
    style: Entry
    brief: Brief


def cells_of(inputs: PilotInputs | dict[str, Any]) -> list[Cell]:
    grid = PilotInputs.model_validate(inputs)
    return [
        Cell(
            f"text-{number}",
            claim,
            technique,
            style,
            Brief(
                claim.wording,
                grid.stance,
                technique.wording,
                style.wording,
                grid.max_words,
                target="",
                sources=grid.writer_sources.get(claim.pk, ()),
            ),
        )
        for number, (claim, technique, style) in enumerate(product(*grid.axes.values()), start=1)
    ]
