"""What the runs that follow a refinement share: its generators, their prompts, and fresh texts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean

from agents.checks.gates import gate_for, inherited_inputs
from agents.kinds.refinement.records import blocked_indexes, first_and_best, iterations_with_prompts
from agents.loop.gate import Gate
from agents.models import Generator, PromptVersion, Run
from agents.roles.crew import Crew
from agents.roles.generator import write
from agents.roles.materials import Brief
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import NextStep, launch_url
from agents.runs.snapshot.role_models import models_by_role
from agents.runs.workload import Demand, tokens_for, tokens_in
from analysis.phrases import count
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
        """Each prompt sees only its own texts, so that neither can borrow from the other."""
        brief = Brief(**self.generator.brief)
        texts: list[str] = []
        for turn in range(1, number + 1):
            step = f"{self.generator.call_name}/{name}-{turn}"
            texts.append(write(crew, step, brief, prompt.guidance, texts, taken=[*taken, *texts]))
        return texts


def gate_of(run: Run, generator: Generator) -> Gate | None:
    brief = generator.brief
    return gate_for(run, generator.claim_id, brief["claim"], brief["max_words"])


def is_finished_refinement(run: Run) -> bool:
    return (run.kind, run.status) == (Run.Kind.REFINEMENT, Run.Status.DONE)


def require_refinement(parent: Run | None, purpose: str) -> Run:
    if parent is None:
        raise InputError(f"{purpose} needs a refinement that is done.")
    if not is_finished_refinement(parent):
        raise InputError(
            f"Run {parent.pk} is a {parent.kind} run that is {parent.status}. "
            f"{purpose} needs a refinement that is done."
        )
    return parent


def parent_of(run: Run) -> Run:
    assert run.parent is not None
    return run.parent


def generators_of(refinement: Run) -> list[Generator]:
    generators = refinement.generators.select_related("claim__theme", "kpi")
    return list(generators.prefetch_related(iterations_with_prompts()))


def kpi_names(refinement: Run) -> dict[str, str]:
    """By slug, as they were at its launch. No two are the same, since figures go by name."""
    names = {kpi["slug"]: kpi["name"] for kpi in refinement.inputs["qualities"]}
    shared = [name for name in names.values() if list(names.values()).count(name) > 1]
    return {slug: f"{name} ({slug})" if name in shared else name for slug, name in names.items()}


def generator_templates(refinement: Run) -> dict[str, str]:
    """A prompt was refined inside these, so it is tested inside them too."""
    templates = refinement.inputs["templates"]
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
    prompt = round(fixed + own) + tokens_for(1.5 * words)
    return Demand(GENERATOR.name, texts_each * len(generators), prompt, tokens_for(words + 5))


def model_of(run: Run, role: str) -> str:
    settings = models_by_role(run)[role].settings
    return f"{settings.model_id} ({settings.provider})"


def writer_warnings(run: Run) -> list[str]:
    refiner, writer = (model_of(each, GENERATOR.name) for each in (parent_of(run), run))
    if refiner == writer:
        return []
    return [f"The prompts were refined with {refiner}, but these texts are written by {writer}."]


def score_warnings(refinement: Run) -> list[str]:
    """Why its iterations' means may not compare, for the reports that compare them."""
    panel = len(refinement.inputs["readers"])
    rows = refinement.generators.values_list("brief", "iterations__scores")
    sizes = [scores[brief["target"]]["n"] for brief, scores in rows if scores]
    warnings = [
        f"During run {refinement.pk}, the {change['role']} changed from {change['from']} to "
        f"{change['to']}. Scores from before and after may not compare."
        for change in refinement.model_changes
    ]
    checked = generators_of(refinement) if inherited_inputs(refinement) else []
    if blocked := sum(len(blocked_indexes(generator)) for generator in checked):
        warnings.append(
            f"The gate blocked the texts of {count(blocked, 'iteration')}. Their scores count in "
            "curves and peaks, though none is a generator's best or is shown to annotators."
        )
    if short := sum(size < panel for size in sizes):
        warnings.append(
            f"In {short:,} of {count(len(sizes), 'iteration')}, the mean lacks a persona's rating. "
            "A score can then be high or low because of who is missing."
        )
    return warnings


def unchanged_warnings(generators: Sequence[Generator], consequence: str) -> list[str]:
    unchanged = sum(not Writer.of(generator).changed for generator in generators)
    if not unchanged:
        return []
    return [
        f"In {unchanged} of {count(len(generators), 'generator')} the best prompt was the first. "
        f"{consequence}"
    ]


def offer(run: Run, kind: str, label: str, *permissions: str, note: str = "") -> list[NextStep]:
    """A button that starts `kind` from a refinement, if `run` is one and is done."""
    if not is_finished_refinement(run):
        return []
    url = launch_url(kind, parent=run.pk)
    return [NextStep(label, url, note=note, permissions=["agents.add_run", *permissions])]
