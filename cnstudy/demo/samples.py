"""The demo's finished work: a study with simulated judgments, and a rehearsal of a refinement.

The worker computes the report and does the run, so that neither delays the first pair.
"""

import math
import random
from collections import defaultdict

from django.db import transaction

from agents.kinds.refinement.launch import launch_refinement
from agents.loop.plan import Rules
from agents.models import ModelProfile
from agents.runs.control import nudge
from agents.runs.launch import Setup
from annotation.judging.flow import assignments_to_show, give_consent, record_choices
from annotation.models import CounterNarrative, Study, Task, Topic
from annotation.studies.life_cycle import close_study, open_study, save_design, unused_slug
from annotation.worker import tasks

ANNOTATORS, PAIRS_PER_CLAIM = 6, 22
# Standard deviations of the invented preferences, in log odds.
SPREADS = {"technique": 0.9, "style": 0.7, "text": 0.4}
ITERATIONS = 6


@transaction.atomic
def add_simulated_study(topic: Topic) -> Study:
    study = Study(
        topic=topic,
        slug=unused_slug("demo-finished"),
        name="Finished pilot",
        annotator_count=ANNOTATORS,
        pairs_per_claim=PAIRS_PER_CLAIM,
        allocation=Study.Allocation.SHARED,
    )
    save_design(study, list(topic.claims.all()), list(topic.kpis.all()))
    open_study(study)
    Study.objects.filter(pk=study.pk).update(simulated=True)
    _judge(study, random.Random(study.seed))
    close_study(study)
    tasks.request(Task.REPORT, study.pk)
    return study


def queue_rehearsal(topic: Topic, profile: ModelProfile) -> None:
    claims, kpis = list(topic.claims.all()[:1]), list(topic.kpis.all())
    rules = Rules(iterations=ITERATIONS)
    nudge(launch_refinement(topic, Setup(profile), topic.panels.first(), claims, kpis, rules).pk)


def _judge(study: Study, rng: random.Random) -> None:
    """By a Bradley-Terry model whose strengths are drawn at random, with no regard to wording."""
    effects: dict[tuple[object, ...], float] = defaultdict(rng.gauss)
    kpis = list(study.questions.values_list("kpi", flat=True))

    def strength(text: CounterNarrative, kpi: int) -> float:
        levels = {"technique": text.technique_id, "style": text.style_id, "text": text.pk}
        return sum(SPREADS[name] * effects[kpi, name, level] for name, level in levels.items())

    def side(left: CounterNarrative, right: CounterNarrative, kpi: int) -> str:
        left_wins = 1 / (1 + math.exp(strength(right, kpi) - strength(left, kpi)))
        return "A" if rng.random() < left_wins else "B"

    for participant in study.participants.all():
        give_consent(participant)
        for shown in assignments_to_show(participant).order_by("position"):
            record_choices(shown, {kpi: side(shown.left, shown.right, kpi) for kpi in kpis}, None)
