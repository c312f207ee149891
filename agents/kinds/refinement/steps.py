"""A refinement run's steps: its generators search, and then confirm, side by side."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.db.models import Count

from agents.kinds.refinement.follow_up import by_source
from agents.kinds.refinement.follow_up.generators import gate_of, item_of
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.records import (
    first_and_best,
    load_history,
    load_human_feedback,
    save_turn,
)
from agents.kinds.refinement.tree import prompt_rows
from agents.loop.confirmation import fresh_score
from agents.loop.gate import Gate
from agents.loop.history import History
from agents.loop.parallel import Turn, side_by_side
from agents.loop.plan import Plan, Rules
from agents.loop.race.schedule import FULL, personas_a_text
from agents.loop.strategies import strategy_of
from agents.loop.strategy import Search
from agents.models import Generator, Run
from agents.roles.crew import Crew, Stalled
from agents.roles.materials import Brief, Score
from agents.runs import stalls
from agents.runs.lease import Lease

Stage = Generator.Stage
SOURCES = ("first", "best")
# Progress counts a race's calls in so many equal parts.
RACE_STEPS = 25


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    if not (waiting := _waiting(run)):
        return drafts_study(run) and by_source.step(run, crew, lease)
    plan = RefinementInputs.ready(run, lease).plan
    # The least advanced first, so that all end together and no slot idles for a straggler.
    generators = sorted(
        waiting,
        key=lambda generator: (
            _steps_done(generator, generator.iterated, plan.rules),
            generator.pk,
        ),
    )

    def turn(generator: Generator) -> Turn[Any]:
        advance = _search if generator.stage == Stage.REFINING else _confirm
        return advance(run, generator, plan, crew, lease, gate_of(run, generator))

    side_by_side(generators, turn, _generators_at_once(crew.concurrency, plan))
    return bool(_waiting(run)) or drafts_study(run)


def progress(run: Run) -> tuple[int, int]:
    """Steps that an early stop has saved count as done, as do those of a generator left out."""
    rules, gone = RefinementInputs.of(run).rules, stalls.left_out_keys(run)
    generators = run.generators.annotate(iterated=Count("iterations"))
    most = _search_steps(rules) + rules.confirmation_texts
    done = sum(
        most if each.call_name in gone else _steps_done(each, each.iterated, rules)
        for each in generators
    )
    drafted, to_draft = by_source.progress(run) if drafts_study(run) else (0, 0)
    return done + drafted, most * len(generators) + to_draft


def anything_left(run: Run) -> bool:
    if drafts_study(run):
        return by_source.anything_left(run)
    return run.generators.filter(stage=Stage.DONE).exists() or bool(_waiting(run))


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    if drafts_study(run):
        by_source.keep_paid(run, crew, lease)


def drafts_study(run: Run) -> bool:
    """A later round ends by writing its validation study, unless that draft has been deleted."""
    return Run.objects.filter(pk=run.pk, study__isnull=False).exists()


def _waiting(run: Run) -> list[Any]:
    """The generators with work left, each with `iterated`."""
    unfinished, aside = run.generators.exclude(stage=Stage.DONE), stalls.aside(run)
    counted = unfinished.annotate(iterated=Count("iterations"))
    return [each for each in counted if each.call_name not in aside]


def _setting_aside(
    run: Run, lease: Lease, generator: Generator, work: str
) -> Callable[[Stalled], None]:
    def set_aside(stall: Stalled) -> None:
        stalls.set_aside(run, lease, [(item_of(generator, generator.call_name, work), stall)])

    return set_aside


def _steps_done(generator: Generator, iterated: int, rules: Rules) -> int:
    if generator.stage == Stage.REFINING:
        if not rules.calls_per_generator:
            return iterated
        spent = sum(heat["calls"] for heat in generator.heats)
        return RACE_STEPS * spent // rules.calls_per_generator
    if generator.stage == Stage.CONFIRMING:
        return _search_steps(rules) + len(generator.confirmation_scores["first"])
    return _search_steps(rules) + rules.confirmation_texts


def _search_steps(rules: Rules) -> int:
    return RACE_STEPS if rules.is_race else rules.iterations


def _generators_at_once(concurrency: int, plan: Plan) -> int:
    """Enough generators at once to keep every slot busy. More would only add threads."""
    # A turn's texts and rewrites, and how many of its calls wait for one another.
    texts, rewrites, in_a_row = (FULL.texts, FULL.rewrites, 6) if plan.rules.is_race else (1, 1, 4)
    mean_calls_at_once = (texts * (personas_a_text(plan) + 1) + rewrites + 1) / in_a_row
    return min(concurrency, math.ceil(2 * concurrency / mean_calls_at_once))


def _search(
    run: Run, generator: Generator, plan: Plan, crew: Crew, lease: Lease, gate: Gate | None
) -> Turn[History]:
    strategy, before = strategy_of(plan.rules), load_history(generator)
    brief = Brief(**generator.brief)
    search = Search(plan, generator.call_name, brief, gate, load_human_feedback(generator))

    def save(added: History) -> bool:
        history = before + added
        generator.best_prompt = strategy.best(search, history)
        if plan.rules.is_race:
            generator.tree = prompt_rows(history, brief.target)
        if strategy.is_over(search, history):
            _stop_refining(generator, plan.rules)
        with lease.fenced():
            save_turn(generator, before, added)
            generator.save()
        return generator.stage != Stage.DONE

    name, done = ("heat", before.heats) if plan.rules.is_race else ("iteration", before.iterations)
    set_aside = _setting_aside(run, lease, generator, f"stopped in {name} {len(done) + 1}")
    return Turn(lambda: strategy.turn(crew, search, before), save, set_aside)


def _stop_refining(generator: Generator, rules: Rules) -> None:
    generator.stage = Stage.DONE
    if rules.confirmation_texts and generator.best_prompt != 1:
        generator.stage = Stage.CONFIRMING
        generator.confirmation_scores = {source: [] for source in SOURCES}


def _confirm(
    run: Run, generator: Generator, plan: Plan, crew: Crew, lease: Lease, gate: Gate | None
) -> Turn[list[Score]]:
    """A draw has a text from each prompt, so that a model which drifts favours neither."""
    scores = generator.confirmation_scores
    draw = len(scores["first"]) + 1
    prompts = dict(zip(SOURCES, first_and_best(generator), strict=True))

    def score(source: str) -> Score:
        name = f"{generator.call_name}/confirm-{source}-{draw}"
        brief = Brief(**generator.brief)
        return fresh_score(crew, plan, name, brief, prompts[source].guidance, gate)

    def save(drawn: list[Score]) -> bool:
        for source, found in zip(SOURCES, drawn, strict=True):
            scores[source].append(asdict(found))
        if draw == plan.rules.confirmation_texts:
            generator.stage = Stage.DONE
        with lease.fenced():
            generator.save()
        return generator.stage != Stage.DONE

    set_aside = _setting_aside(run, lease, generator, "stopped in its confirmation")
    return Turn(lambda: crew.each(score, SOURCES), save, set_aside)
