"""A pilot's texts to write: one for each claim, technique and style."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from agents.kinds.pilot.inputs import Entry, PilotInputs
from agents.roles.materials import Brief
from agents.runs.stalls import Item, claim_subject


@dataclass(frozen=True)
class Cell:
    # How the keys of its calls begin.
    name: str
    claim: Entry
    technique: Entry
    style: Entry
    brief: Brief

    @property
    def item(self) -> Item:
        part = f"technique {self.technique.key}, style {self.style.key}"
        return Item(self.name, self.claim_item.subject, part)

    @property
    def claim_item(self) -> Item:
        return Item(f"claim-{self.claim.pk}", claim_subject(self.claim.key, self.claim.wording))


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
