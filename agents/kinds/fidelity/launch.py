"""The fidelity test: each persona says of held-out posts whether its author wrote them."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from agents.kinds.personas.roles import ATTRIBUTOR, attribution_question
from agents.kinds.personas.sampling import HeldOut, in_turn
from agents.kinds.readers import readers_in, stored_readers, typical_tokens
from agents.material.posts.cleaning import words
from agents.models import Attribution, Panel, Persona, Run
from agents.roles.crew import Crew, Stalled, scope_of
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from agents.runs.workload import Demand, Workload, tokens_in
from analysis.phrases import some_of
from annotation.errors import InputError
from annotation.models import Topic

KIND = "fidelity"
POSTS_EACH = 5
PERSONAS_A_STEP = 20
ANSWER_TOKENS = 10


def testable_panels(topic: Topic) -> QuerySet[Panel]:
    return topic.panels.filter(pk__in=Persona.objects.exclude(held_out_posts=[]).values("panel"))


def launch_fidelity(panel: Panel, setup: Setup, posts_each: int = POSTS_EACH) -> Run:
    if posts_each < 1:
        raise InputError("Each persona needs at least 1 post of each kind.")
    panel.check_fit_for(setup.profile)
    personas = list(panel.personas.all())
    require_no_leak(personas)
    tests = {each: _test(each, personas, posts_each, setup.seed) for each in personas}
    tested = [persona for persona in personas if tests[persona]]
    if len(tested) < 2:
        raise InputError(
            f"The test needs two or more personas with held-out posts, and the panel {panel} has "
            f"{sum(bool(each.held_out_posts) for each in personas)}. Build a panel from posts, or "
            "give each persona held-out posts of its own."
        )
    inputs = {
        "panel": str(panel),
        "panel_id": panel.pk,
        "posts_each": posts_each,
        "invented": any(persona.invented for persona in tested),
        "untested": [persona.pseudonym for persona in personas if not tests[persona]],
        "readers": stored_readers(tested),
        "tests": [tests[persona] for persona in tested],
    }
    return launch(KIND, panel.topic, setup, inputs)


def require_no_leak(personas: Sequence[Persona]) -> None:
    """A persona that had seen a test post, its own or another's, would score too well."""
    held_out = HeldOut(post for persona in personas for post in persona.held_out_posts)
    leaking = [
        each.pseudonym
        for each in personas
        if any(map(held_out.gives_away, [each.summary, *each.own_posts, *each.contrasting_posts]))
    ]
    if leaking:
        raise InputError(
            "A held-out post, or a near copy of one, is also in the summary or the shown posts of: "
            f"{some_of(leaking)}. Remove it from one or the other."
        )


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    readers, tests = readers_in(run.inputs), run.inputs["tests"]
    first = run.attributions.values("persona").distinct().count()
    seats = range(first, min(first + PERSONAS_A_STEP, len(readers)))
    answers = [
        Attribution(run=run, persona=seat + 1, number=number, own=item["own"])
        for seat in seats
        for number, item in enumerate(tests[seat], start=1)
    ]
    name = f"from-persona-{first + 1}"

    def ask(answer: Attribution) -> bool | None:
        seat = answer.persona - 1
        question = attribution_question(readers[seat], tests[seat][answer.number - 1]["post"])
        return crew.ask(question, name, f"persona-{answer.persona}/post-{answer.number}")

    for answer, said_own in zip(answers, crew.each(ask, answers), strict=True):
        answer.said_own = said_own
    valid = sum(answer.said_own is not None for answer in answers)
    if 3 * valid < 2 * len(answers):
        message = f"Only {valid} of {len(answers)} posts got a valid answer."
        raise Stalled(scope_of(name, ATTRIBUTOR.name), message)
    with lease.fenced():
        Attribution.objects.bulk_create(answers)
    return seats.stop < len(readers)


def progress(run: Run) -> tuple[int, int]:
    total = sum(map(len, run.inputs["tests"]))
    return max(run.attributions.count(), min(run.calls.filter(problem="").count(), total)), total


def estimate(run: Run) -> Workload:
    posts = [item["post"] for test in run.inputs["tests"] for item in test]
    prompt = tokens_in(*ATTRIBUTOR.templates.values()) + typical_tokens(readers_in(run.inputs))
    prompt += tokens_in(*posts) // len(posts)
    return Workload([Demand(ATTRIBUTOR.name, len(posts), prompt, ANSWER_TOKENS)])


def _test(
    persona: Persona, panel: Sequence[Persona], posts_each: int, seed: int
) -> list[dict[str, Any]]:
    """As many own posts as other people's, in random order, so that chance is one half."""
    rng = random.Random(f"{seed}/{persona.pseudonym}")
    own = {words(post): post for post in persona.held_out_posts}
    pools = [
        [post for post in other.held_out_posts if words(post) not in own]
        for other in panel
        if other != persona
    ]
    others = list(islice(in_turn(pools, rng), min(posts_each, len(own))))
    items = [{"post": post, "own": True} for post in rng.sample(list(own.values()), len(others))]
    items += [{"post": post, "own": False} for post in others]
    return rng.sample(items, len(items))
