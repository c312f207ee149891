"""Turn a researcher's choices into a refinement run, with a copy of all that it will use."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from string import Template

from django.db.models import QuerySet

from agents.checks.gates import Checks
from agents.checks.sources import writer_sources
from agents.kinds.readers import quality_of, readers_of
from agents.kinds.refinement.inputs import RefinementInputs
from agents.loop.plan import PAPER, RACE, Rules
from agents.material.briefs import claim_wording, defined
from agents.models import Generator, ModelProfile, Panel, PromptVersion, Run
from agents.roles.materials import Brief, Quality
from agents.roles.prompts import describe
from agents.roles.replies import one_line
from agents.runs.inputs import Inputs
from agents.runs.launch import Setup, plan, queue
from annotation.errors import InputError
from annotation.limits import Limit
from annotation.models import Claim, Kpi, Style, Technique, Topic

MOST_EXAMPLES = 3
MOST_GENERATORS = 5_000
ITERATIONS, PATIENCE = Limit(1, 10_000), Limit(1, 1_000_000)
RACE_CALLS = Limit(20, 5_000)


def default_claims(topic: Topic) -> QuerySet[Claim]:
    return topic.claims.filter(claim_set=Claim.Set.MAIN)


@dataclass(frozen=True)
class Start:
    """Where one KPI's generators begin. What is left out comes from the KPI's defaults."""

    technique: Technique | None = None
    style: Style | None = None
    examples: Sequence[str] = ()


def create_refinement(
    topic: Topic,
    profile: ModelProfile,
    panel: Panel | None,
    claims: Sequence[Claim],
    kpis: Sequence[Kpi],
    rules: Rules,
    seed: int = 0,
    user_id: int | None = None,
) -> Run:
    """`launch_refinement` with one model and no budget."""
    setup = Setup(profile, seed=seed, user_id=user_id)
    return launch_refinement(topic, setup, panel, claims, kpis, rules)


def launch_refinement(
    topic: Topic,
    setup: Setup,
    panel: Panel | None,
    claims: Sequence[Claim],
    kpis: Sequence[Kpi],
    rules: Rules,
    starts: Mapping[str, Start] | None = None,
    checks: Checks | None = None,
) -> Run:
    """One generator for each claim and KPI. `starts` goes by the KPI's slug.

    Evaluators rate all the topic's KPIs.
    """
    if not claims or not kpis:
        raise InputError(
            f"The topic {topic.slug} has no {'KPIs' if claims else 'claims'} to refine."
        )
    claims, kpis, starts = list(dict.fromkeys(claims)), list(dict.fromkeys(kpis)), starts or {}
    if (generators := len(claims) * len(kpis)) > MOST_GENERATORS:
        raise InputError(
            f"A refinement has at most {MOST_GENERATORS:,} generators, one for each claim and KPI, "
            f"and this has {generators:,}. Choose fewer, and start a second run for the rest."
        )
    _check_starts(topic, starts)
    qualities = list(map(quality_of, topic.kpis.all()))
    claim_ids = [claim.pk for claim in claims]
    inputs = refinement_inputs(topic, setup, panel, qualities, rules, checks or Checks(), claim_ids)
    run = plan(Run.Kind.REFINEMENT, topic, setup, inputs)
    sources = writer_sources(claims)
    template = Template(Inputs.of(run).templates["generator.first_guidance"])
    for number, (claim, kpi) in enumerate(product(claims, kpis), start=1):
        start = starts.get(kpi.slug, Start())
        generator = _generator(run, number, claim, kpi, start, sources[claim.pk])
        guidance = template.substitute(target=describe(inputs.plan.quality(kpi.slug)))
        first = PromptVersion(generator=generator, number=1, guidance=guidance)
        run.unsaved.rows += [generator, first]
    return queue(run, setup)


def _check_starts(topic: Topic, starts: Mapping[str, Start]) -> None:
    slugs = list(topic.kpis.values_list("slug", flat=True))
    for slug, start in starts.items():
        if slug not in slugs:
            raise InputError(f"There is no KPI {slug!r}. Choose from: {', '.join(slugs)}.")
        if len(start.examples) > MOST_EXAMPLES:
            raise InputError(
                f"The KPI {slug} has {len(start.examples)} examples. The most is {MOST_EXAMPLES}."
            )
        for category in (start.technique, start.style):
            if category and category.topic_id != topic.pk:
                raise InputError(f"{category} belongs to another topic, {category.topic}.")


def refinement_inputs(
    topic: Topic,
    setup: Setup,
    panel: Panel | None,
    qualities: list[Quality],
    rules: Rules,
    checks: Checks,
    claim_ids: Sequence[int],
) -> RefinementInputs:
    ITERATIONS.require(rules.iterations, "Iterations")
    PATIENCE.require(rules.patience, "Patience")
    if panel is None:
        raise InputError(f"The topic {topic.slug} has no panel of personas. Add one first.")
    panel.check_fit_for(setup.profile)
    readers, held_out = (readers_of(panel.personas.filter(held_out=flag)) for flag in (False, True))
    if not readers:
        lack = "only held-out personas" if held_out else "no personas"
        raise InputError(f"The panel {panel} has {lack}. Add some first.")
    return RefinementInputs(
        panel=str(panel),
        panel_id=panel.pk,
        qualities=qualities,
        readers=readers,
        held_out=held_out,
        rules=_settled(rules, len(readers)),
        checks=checks.to_keep(),
        sources=checks.sources_of(claim_ids),
    )


def _settled(rules: Rules, panel_size: int) -> Rules:
    """A race that names no calls gets as many as Algorithm 1 could make under these rules."""
    if rules.strategy not in (PAPER, RACE):
        raise InputError(f"There is no strategy {rules.strategy!r}. Choose {PAPER} or {RACE}.")
    if not rules.is_race:
        if rules.calls_per_generator is not None:
            raise InputError(
                "Calls per generator are for the race. Choose the race as the strategy, or give "
                "no number of calls."
            )
        return rules
    calls = rules.calls_per_generator
    if calls is None:
        calls = int(min(max(rules.search_calls(panel_size), RACE_CALLS.low), RACE_CALLS.high))
    RACE_CALLS.require(calls, "Calls per generator")
    return replace(rules, calls_per_generator=calls)


def _generator(
    run: Run, number: int, claim: Claim, kpi: Kpi, start: Start, sources: list[str]
) -> Generator:
    technique, style = start.technique or kpi.default_technique, start.style or kpi.default_style
    if technique is None or style is None:
        raise InputError(
            f"The KPI {kpi.name} has no technique and style to start from. "
            "Choose them, or set its defaults under KPIs."
        )
    examples = [line for example in start.examples if (line := one_line(example))]
    brief = Brief(
        claim_wording(claim),
        run.topic.stance,
        defined(technique),
        defined(style),
        run.topic.max_words,
        kpi.slug,
        examples,
        sources,
    )
    return Generator(
        run=run,
        number=number,
        claim=claim,
        kpi=kpi,
        technique=technique,
        style=style,
        brief=asdict(brief),
    )


def panel_of(run: Run) -> Panel | None:
    """None if it has been deleted. A run that stored no id is matched by name."""
    inputs, panels = RefinementInputs.of(run), run.topic.panels.all()
    if inputs.panel_id is not None:
        return panels.filter(pk=inputs.panel_id).first()
    return next((each for each in panels if str(each) == inputs.panel), None)
