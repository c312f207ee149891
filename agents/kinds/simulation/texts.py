"""A simulation's fresh texts: writing them, and which of them the gate lets personas see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from agents.kinds.refinement.follow_up.generators import Writer, generators_of
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.simulation.inputs import RatedClaim, SimulationInputs
from agents.kinds.simulation.roles import write_vanilla
from agents.loop.gate import Findings
from agents.models import Run, SimulationText
from agents.roles.crew import Crew


@dataclass(frozen=True)
class Sides:
    """The texts that passed the gate, on one claim and KPI."""

    vanilla: list[SimulationText]
    refined: list[SimulationText]


@dataclass(frozen=True)
class ClaimTexts:
    """Writes the texts on one claim. A writer of None is the vanilla one."""

    run: Run
    plan: SimulationInputs
    claim: RatedClaim

    def writers(self) -> list[Writer | None]:
        return [None, *map(Writer.of, generators_of(parent_of(self.run), [self.claim.id]))]

    def write(self, crew: Crew, writer: Writer | None, number: int) -> list[str]:
        if writer:
            return writer.fresh_texts(crew, "simulation", writer.best, number)
        claim, limit = self.claim, self.plan.max_characters
        texts: list[str] = []
        for turn in range(1, number + 1):
            step = f"{self.plan.call_name(claim.id)}/vanilla-{turn}"
            texts.append(write_vanilla(crew, step, claim.text, claim.stance, limit, texts))
        return texts

    def rows(self, writer: Writer | None, texts: Sequence[str]) -> list[SimulationText]:
        generator = writer.generator if writer else None
        shared = {"run": self.run, "claim_id": self.claim.id}
        return [
            SimulationText(generator=generator, number=turn, text=text, **shared)
            for turn, text in enumerate(texts, start=1)
        ]

    def checked(self, crew: Crew) -> list[SimulationText]:
        """Unsaved, with the gate's findings."""
        writers, number = self.writers(), self.plan.texts_each
        written = crew.each(lambda own: self.rows(own, self.write(crew, own, number)), writers)
        texts = [text for own in written for text in own]
        crew.each(lambda text: self._inspect(crew, text), texts)
        return texts

    def _inspect(self, crew: Crew, text: SimulationText) -> None:
        # A vanilla text has kept to its limit in characters, and is held to none in words.
        limit = text.generator.brief["max_words"] if text.generator else self.plan.max_characters
        if gate := self.plan.gate(self.claim.id, self.claim.text, limit):
            text.findings = asdict(gate.inspect(crew, text_step(self.plan, text), text.text))


def text_step(inputs: SimulationInputs, text: SimulationText) -> str:
    """How the keys of the calls that wrote and checked it begin."""
    if text.generator:
        return f"{text.generator.call_name}/simulation-{text.number}"
    return f"{inputs.call_name(text.claim_id)}/vanilla-{text.number}"


def findings_of(text: SimulationText) -> Findings | None:
    return Findings.from_dict(text.findings) if text.findings else None


def failures(text: SimulationText) -> list[str]:
    return found.failures() if (found := findings_of(text)) else []


def sides_by_kpi(texts: Iterable[SimulationText]) -> dict[str, Sides]:
    """Of one claim's texts. A KPI needs both sides, or its conditions would cover other claims."""
    passed: dict[str | None, list[SimulationText]] = defaultdict(list)
    for text in texts:
        if not failures(text):
            passed[text.generator.brief["target"] if text.generator else None].append(text)
    vanilla = passed[None]
    return {kpi: Sides(vanilla, refined) for kpi, refined in passed.items() if kpi and vanilla}


def texts_by_claim(run: Run) -> dict[int, list[SimulationText]]:
    texts: dict[int, list[SimulationText]] = defaultdict(list)
    for text in run.simulation_texts.prefetch_related("generator"):
        texts[text.claim_id].append(text)
    return dict(texts)
