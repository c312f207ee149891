"""Turn a researcher's choices into a fidelity test, with the posts that each persona is shown."""

import random
from collections.abc import Sequence
from itertools import islice

from django.db.models import QuerySet

from agents.kinds.fidelity.inputs import FidelityInputs, HeldOutPost
from agents.kinds.fidelity.roles import ATTRIBUTOR
from agents.kinds.readers import readers_of, typical_tokens
from agents.material.posts.cleaning import words
from agents.material.sampling import in_turn, require_no_leak
from agents.models import Panel, Persona, Run
from agents.runs.launch import Setup, launch
from agents.runs.workload import Demand, Workload, tokens_in
from annotation.errors import InputError
from annotation.models import Topic

KIND = "fidelity"
POSTS_EACH = 5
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
    inputs = FidelityInputs(
        panel=str(panel),
        panel_id=panel.pk,
        posts_each=posts_each,
        invented=any(persona.invented for persona in tested),
        untested=[persona.pseudonym for persona in personas if not tests[persona]],
        readers=readers_of(tested),
        tests=[tests[persona] for persona in tested],
    )
    return launch(KIND, panel.topic, setup, inputs)


def estimate(run: Run) -> Workload:
    inputs = FidelityInputs.of(run)
    posts = [item.post for test in inputs.tests for item in test]
    prompt = tokens_in(*ATTRIBUTOR.templates.values()) + typical_tokens(inputs.readers)
    prompt += tokens_in(*posts) // len(posts)
    return Workload([Demand(ATTRIBUTOR.name, len(posts), prompt, ANSWER_TOKENS)])


def _test(
    persona: Persona, panel: Sequence[Persona], posts_each: int, seed: int
) -> list[HeldOutPost]:
    """As many own posts as other people's, in random order, so that chance is one half."""
    rng = random.Random(f"{seed}/{persona.pseudonym}")
    own = {words(post): post for post in persona.held_out_posts}
    pools = [
        [post for post in other.held_out_posts if words(post) not in own]
        for other in panel
        if other != persona
    ]
    others = list(islice(in_turn(pools, rng), min(posts_each, len(own))))
    items = [HeldOutPost(post, own=True) for post in rng.sample(list(own.values()), len(others))]
    items += [HeldOutPost(post, own=False) for post in others]
    return rng.sample(items, len(items))
