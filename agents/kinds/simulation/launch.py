"""Turn a researcher's choices into a simulation, with a copy of all that it will use."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from agents.checks.gates import checking_demand
from agents.kinds.readers import readers_of, typical_tokens
from agents.kinds.refinement.follow_up.claims import chosen_claims
from agents.kinds.refinement.follow_up.generators import (
    finished_generators,
    generator_templates,
    generators_of,
    writing_demand,
)
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of, require_refinement
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.simulation.inputs import RatedClaim, SimulationInputs
from agents.kinds.simulation.roles import (
    RATER,
    VANILLA,
    VANILLA_CHARACTERS,
    as_long_as,
    default_question,
    giveaway_in,
)
from agents.models import Generator, Panel, Run
from agents.roles.materials import Reader
from agents.runs.launch import Setup, plan, queue
from agents.runs.snapshot.language import language_for
from agents.runs.workload import Demand, Workload, tokens_for_characters, tokens_in
from annotation.errors import InputError
from annotation.models import Claim

KIND = "simulation"
SCORE_TOKENS = 8
SHORTEST_VANILLA = 100


@dataclass(frozen=True)
class Design:
    # None keeps the refinement's own personas.
    panel: Panel | None = None
    # Empty takes all the refinement's claims.
    claims: Sequence[Claim] = ()
    texts_each: int = 3
    # None is as long as VANILLA_CHARACTERS in English.
    max_characters: int | None = None
    # By KPI slug: what raters are asked about a claim.
    questions: Mapping[str, str] = field(default_factory=dict)


def default_questions(refinement: Run, claims: Sequence[int] | None = None) -> dict[str, str]:
    """For the KPIs that it refined, on all its claims or on some."""
    briefs = finished_generators(refinement, claims).values_list("brief", flat=True)
    refined = {brief["target"] for brief in briefs}
    names = kpi_names(refinement)
    return {slug: default_question(slug, name) for slug, name in names.items() if slug in refined}


def vanilla_lengths(refinement: Run) -> tuple[int, int]:
    """The lowest limit in characters that may be set, and the default."""
    language = language_for(refinement.topic, refinement)
    return as_long_as(SHORTEST_VANILLA, language), as_long_as(VANILLA_CHARACTERS, language)


def launch_simulation(parent: Run | None, setup: Setup, design: Design) -> Run:
    parent = require_refinement(parent, "A simulation")
    shortest, usual = vanilla_lengths(parent)
    max_characters = usual if design.max_characters is None else design.max_characters
    if design.texts_each < 1 or max_characters < shortest:
        raise InputError(f"Ask for at least 1 text, and allow {shortest} characters or more.")
    if unknown := set(design.questions) - set(default_questions(parent)):
        raise InputError(f"Run {parent.pk} refined no KPI {min(unknown)!r}.")
    chosen, refined = chosen_claims(parent, design.claims), RefinementInputs.of(parent)
    usual_questions = default_questions(parent, chosen).items()
    readers = panel_readers(design.panel, setup) if design.panel else refined.readers
    inputs = SimulationInputs(
        templates=generator_templates(parent),
        checks=refined.checks,
        sources={pk: own for pk, own in refined.sources.items() if pk in chosen},
        chosen_claims=chosen,
        claims=_claims(parent, chosen),
        questions=[(slug, design.questions.get(slug, text)) for slug, text in usual_questions],
        texts_each=design.texts_each,
        max_characters=max_characters,
        panel=str(design.panel) if design.panel else refined.panel,
        panel_id=design.panel.pk if design.panel else None,
        readers=readers,
    )
    run = plan(KIND, parent.topic, setup, inputs, parent=parent)
    check_questions(run)
    return queue(run, setup)


def check_questions(run: Run) -> None:
    inputs = SimulationInputs.of(run)
    if not all(question.strip() for _, question in inputs.questions):
        raise InputError("A question cannot be empty.")
    prompts = {f"The prompt {name}": inputs.templates[name] for name in RATER.templates}
    prompts |= {f"The question on {slug}": text for slug, text in inputs.questions}
    if found := giveaway_in(prompts):
        raise InputError(
            f"{found[0]} says {found[1]!r}. Raters must not be told what a text is for: reword it."
        )


def generators_in(run: Run) -> list[Generator]:
    return generators_of(parent_of(run), [claim.id for claim in SimulationInputs.of(run).claims])


def planned_by_claim(run: Run) -> dict[int, tuple[int, int]]:
    """How many texts and ratings each claim takes, where the gate blocks nothing."""
    inputs = SimulationInputs.of(run)
    ids, readers, each = [c.id for c in inputs.claims], len(inputs.readers), inputs.texts_each
    if inputs.selection:
        texts = Counter(text.claim_id for text in inputs.selection.texts)
        return {pk: (0, (1 + texts[pk]) * len(inputs.questions) * readers) for pk in ids}
    kpis = Counter(finished_generators(parent_of(run), ids).values_list("claim", flat=True))
    return {pk: (each * (1 + kpis[pk]), kpis[pk] * (1 + 2 * each) * readers) for pk in ids}


def planned_ratings(run: Run) -> int:
    return sum(ratings for _, ratings in planned_by_claim(run).values())


def estimate(run: Run) -> Workload:
    inputs = SimulationInputs.of(run)
    texts, claims = inputs.texts_each, inputs.claims
    a_text = tokens_for_characters(inputs.max_characters, inputs.topic_language)
    a_claim = round(fmean(tokens_in(claim.text) for claim in claims))
    writing = tokens_in(*VANILLA.templates.values(), claims[0].stance) + 2 * a_claim + a_text
    rating = tokens_in(*RATER.templates.values()) + typical_tokens(inputs.readers)
    generators = generators_in(run)
    writers = [*(claim.id for claim in claims), *(each.claim_id for each in generators)]
    checking = checking_demand(run, writers, texts)
    demands = [
        writing_demand(run, generators, texts),
        Demand(VANILLA.name, texts * len(claims), writing, a_text),
        checking,
        Demand(RATER.name, planned_ratings(run), rating + a_claim + a_text, SCORE_TOKENS),
    ]
    return Workload(demands, longest_chain=len(claims) * (texts + 1 + bool(checking.calls)))


def _claims(parent: Run, chosen: Sequence[int]) -> list[RatedClaim]:
    refined = {
        each.claim_id: RatedClaim(
            each.claim_id, each.claim.key, each.brief["claim"], each.brief["stance"]
        )
        for each in finished_generators(parent, chosen).select_related("claim")
    }
    return list(refined.values())


def panel_readers(panel: Panel, setup: Setup) -> list[Reader]:
    panel.check_fit_for(setup.profile)
    if not (readers := readers_of(panel.personas.all())):
        raise InputError(f"The panel {panel} has no personas. Add some first.")
    return readers
