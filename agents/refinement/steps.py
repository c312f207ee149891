"""A refinement run's steps: one iteration, or one draw of a confirmation."""

from dataclasses import asdict

from django.db.models import Count

from agents.loop.confirmation import fresh_score
from agents.loop.history import should_stop
from agents.loop.iteration import iterate
from agents.loop.plan import Plan
from agents.models import Generator, Run
from agents.refinement.records import first_and_best, load_history, save_round, target_means
from agents.roles.crew import Crew
from agents.roles.materials import Brief
from agents.runs.lease import Lease

Stage = Generator.Stage


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    unfinished = run.generators.exclude(stage=Stage.DONE)
    if generator := unfinished.first():
        advance = _iterate if generator.stage == Stage.REFINING else _confirm
        advance(generator, Plan.from_dict(run.inputs), crew, lease)
    return unfinished.exists()


def progress(run: Run) -> tuple[int, int]:
    """Steps that an early stop has saved count as done."""
    rules = Plan.from_dict(run.inputs).rules
    most = rules.iterations + rules.confirmation_texts
    generators = run.generators.annotate(iterated=Count("iterations"))
    done = 0
    for generator in generators:
        if generator.stage == Stage.REFINING:
            done += generator.iterated
        elif generator.stage == Stage.CONFIRMING:
            done += rules.iterations + len(generator.confirmation_scores["first"])
        else:
            done += most
    return done, most * len(generators)


def _iterate(generator: Generator, plan: Plan, crew: Crew, lease: Lease) -> None:
    history = load_history(generator)
    prompt = generator.prompts.latest("number")
    brief = Brief(**generator.brief)
    finished = iterate(crew, plan, generator.call_name, brief, prompt.guidance, history)
    with lease.fenced():
        save_round(prompt, len(history) + 1, finished)
        if not should_stop(target_means(generator), plan.rules):
            return
        first, best = first_and_best(generator)
        generator.stage = Stage.DONE
        if plan.rules.confirmation_texts and best != first:
            generator.stage = Stage.CONFIRMING
            generator.confirmation_scores = {"first": [], "best": []}
        generator.save()


def _confirm(generator: Generator, plan: Plan, crew: Crew, lease: Lease) -> None:
    """The two prompts take turns, so that a model which drifts favours neither."""
    scores = generator.confirmation_scores
    draw = len(scores["first"]) + 1
    for source, prompt in zip(("first", "best"), first_and_best(generator), strict=True):
        name = f"{generator.call_name}/confirm-{source}-{draw}"
        score = fresh_score(crew, plan, name, Brief(**generator.brief), prompt.guidance)
        scores[source].append(asdict(score))
    if draw == plan.rules.confirmation_texts:
        generator.stage = Stage.DONE
    with lease.fenced():
        generator.save()
