"""What a pilot's generation keeps from its launch."""

from dataclasses import dataclass

from agents.runs.inputs import Inputs


@dataclass(frozen=True)
class Entry:
    """A claim, technique or style: its row, its id in files, and what the generator is told."""

    pk: int
    key: str
    wording: str


class PilotInputs(Inputs):
    claims: list[Entry]
    techniques: list[Entry]
    styles: list[Entry]
    stance: str
    max_words: int
    # The passages that a generator is given, by the claim's id.
    writer_sources: dict[int, list[str]] = {}

    @property
    def axes(self) -> dict[str, list[Entry]]:
        return {"claims": self.claims, "techniques": self.techniques, "styles": self.styles}
