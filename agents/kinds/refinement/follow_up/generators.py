"""A refinement's generators, their first and best prompts, and fresh texts from those."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from django.db.models import QuerySet

from agents.checks.gates import CheckedInputs
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.refinement.inputs import FollowUpInputs
from agents.kinds.refinement.records import first_and_best, iterations_with_prompts
from agents.loop.gate import Gate
from agents.models import Generator, PromptVersion, Run
from agents.roles.crew import Crew
from agents.roles.generator import write
from agents.roles.materials import Brief
from agents.roles.prompts import GENERATOR
from agents.runs.inputs import Inputs
from agents.runs.stalls import Item, claim_subject
from agents.runs.workload import Demand, tokens_for, tokens_in
from annotation.errors import InputError
from annotation.models import Claim
from annotation.tables.text import tidy


@dataclass(frozen=True)
class Writer:
    """A generator with its two prompts, loaded so that a thread needs no database."""

    generator: Generator
    first: PromptVersion
    best: PromptVersion

    @classmethod
    def of(cls, generator: Generator) -> "Writer":
        return cls(generator, *first_and_best(generator))

    @property
    def changed(self) -> bool:
        return self.best != self.first

    def fresh_texts(
        self, crew: Crew, name: str, prompt: PromptVersion, number: int, taken: Collection[str] = ()
    ) -> list[str]:
        return list(self.write(crew, name, prompt, number, taken))

    def write(
        self, crew: Crew, name: str, prompt: PromptVersion, number: int, taken: Collection[str] = ()
    ) -> Iterator[str]:
        """Each prompt sees only its own texts, so that neither can borrow from the other."""
        brief = Brief(**self.generator.brief)
        texts: list[str] = []
        for turn in range(1, number + 1):
            step = f"{self.generator.call_name}/{name}-{turn}"
            texts.append(write(crew, step, brief, prompt.guidance, texts, taken=[*taken, *texts]))
            yield texts[-1]


def item_of(generator: Generator, key: str, work: str) -> Item:
    """For some work with a generator that has stalled."""
    subject = claim_subject(generator.claim.key, generator.brief["claim"])
    return Item(key, subject, f"{generator.kpi.name}, {work}")


def gate_of(run: Run, generator: Generator) -> Gate | None:
    brief = generator.brief
    return CheckedInputs.of(run).gate(generator.claim_id, brief["claim"], brief["max_words"])


def finished_generators(
    refinement: Run, claims: Sequence[int] | None = None
) -> QuerySet[Generator]:
    """Those of all claims, or of some. One that stalled and was left out never finishes."""
    finished = refinement.generators.filter(stage=Generator.Stage.DONE)
    return finished if claims is None else finished.filter(claim__in=claims)


def generators_used(run: Run) -> QuerySet[Generator]:
    """Those of its refinement that a later run starts from."""
    return finished_generators(parent_of(run), FollowUpInputs.of(run).chosen_claims)


def loaded(generators: QuerySet[Generator]) -> list[Generator]:
    """With their claims, iterations and prompts."""
    related = generators.select_related("claim__theme", "kpi")
    return list(related.prefetch_related(iterations_with_prompts()))


def generators_of(refinement: Run, claims: Sequence[int] | None = None) -> list[Generator]:
    return loaded(finished_generators(refinement, claims))


def count_unchanged(generators: Sequence[Generator]) -> int:
    """How many of them have their first prompt as their best."""
    return sum(not Writer.of(generator).changed for generator in generators)


def generator_templates(run: Run) -> dict[str, str]:
    """A prompt was refined inside these, so it is tested inside them too."""
    templates = Inputs.of(run).templates
    return {name: text for name, text in templates.items() if name.startswith("generator.")}


def require_same_claim(claim: Claim, wording: str, run_id: int) -> None:
    if tidy(claim.text) != tidy(wording):
        raise InputError(
            f"Claim {claim.key} has been reworded since run {run_id}, so the texts "
            f"would answer another claim. It was: {wording}"
        )


def writing_demand(run: Run, generators: Sequence[Generator], texts_each: int) -> Demand:
    fixed = tokens_in(*generator_templates(run).values())
    words = fmean(generator.brief["max_words"] for generator in generators)
    own = fmean(
        tokens_in(*map(str, each.brief.values()), first_and_best(each)[1].guidance)
        for each in generators
    )
    language = Inputs.of(run).topic_language
    prompt = round(fixed + own) + tokens_for(1.5 * words, language)
    written = tokens_for(words + 5, language)
    return Demand(GENERATOR.name, texts_each * len(generators), prompt, written)
