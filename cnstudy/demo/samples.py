"""The demo's finished work: two studies with simulated judgments, and a rehearsal of a refinement.

The worker computes the reports and does the run, so that none delays the first pair.
"""

from itertools import count

import yaml
from django.conf import settings
from django.db import transaction

from agents.kinds.refinement.launch import launch_refinement
from agents.loop.plan import Rules
from agents.material.topic_loading import load_topic
from agents.models import ModelProfile
from agents.runs.control import nudge
from agents.runs.launch import Setup
from annotation.judging.flow import assignments_to_show, give_consent, record_choices
from annotation.models import CounterNarrative, Study, Task, Topic
from annotation.studies.life_cycle import close_study, open_study, save_design, unused_slug
from annotation.worker import tasks
from cnstudy.demo.judges import Judges, SystemJudges

ANNOTATORS, PAIRS_PER_CLAIM = 12, 11
# Fixed, so that every demo shows the report that the README does.
SEED = 1
ITERATIONS = 6
SYSTEMS_TOPIC = "animal-myths"


def use_full_grid(topic: Topic) -> None:
    """In place of a newly loaded topic's replies, which leave most cells of its grid empty."""
    CounterNarrative.objects.filter(claim__topic=topic).delete()
    grid = yaml.safe_load((settings.ASSETS_DIR / "fixtures/demo-replies.yaml").read_text("utf-8"))
    techniques = {technique.name: technique for technique in topic.techniques.all()}
    styles = {style.name: style for style in topic.styles.all()}
    # Apart from the topic's own ids, so that loading it again can add those.
    keys = count(101)
    for claim in topic.claims.all():
        for technique, by_style in grid[claim.key].items():
            for style, text in by_style.items():
                claim.texts.create(
                    key=str(next(keys)),
                    text=text,
                    technique=techniques[technique],
                    style=styles[style],
                    origin=CounterNarrative.Origin.GENERATED,
                    status=CounterNarrative.Status.APPROVED,
                )


@transaction.atomic
def add_simulated_study(topic: Topic) -> Study:
    study = Study(
        topic=topic,
        slug=unused_slug("demo-finished"),
        name="Finished pilot",
        annotator_count=ANNOTATORS,
        pairs_per_claim=PAIRS_PER_CLAIM,
        allocation=Study.Allocation.SHARED,
        seed=SEED,
    )
    return _simulate(study, Judges(SEED))


@transaction.atomic
def add_simulated_comparison() -> Study:
    study = Study(
        topic=load_topic(str(settings.ASSETS_DIR / "fixtures/demo-systems.yaml")),
        slug=unused_slug("demo-systems"),
        name="Three systems",
        ties=True,
        annotator_count=ANNOTATORS,
        seed=SEED,
    )
    study.compare_systems(judges=ANNOTATORS // 2)
    return _simulate(study, SystemJudges(SEED))


def queue_rehearsal(topic: Topic, profile: ModelProfile) -> None:
    claims, kpis = list(topic.claims.all()[:1]), list(topic.kpis.all())
    rules = Rules(iterations=ITERATIONS)
    nudge(launch_refinement(topic, Setup(profile), topic.panels.first(), claims, kpis, rules).pk)


def _simulate(study: Study, judges: Judges) -> Study:
    save_design(study, list(study.topic.claims.all()), list(study.topic.kpis.all()))
    open_study(study)
    Study.objects.filter(pk=study.pk).update(simulated=True)
    _judge(study, judges)
    close_study(study)
    tasks.request(Task.REPORT, study.pk)
    return study


def _judge(study: Study, judges: Judges) -> None:
    kpis = list(study.topic.kpis.all())
    texts = CounterNarrative.objects.select_related("technique", "style").filter(
        claim__topic=study.topic
    )
    by_id = {text.pk: text for text in texts}
    for participant in study.participants.all():
        give_consent(participant)
        for shown in assignments_to_show(participant).order_by("position"):
            pair = by_id[shown.left_id], by_id[shown.right_id]
            sides = {kpi.pk: judges.side(participant, kpi, *pair) for kpi in kpis}
            record_choices(shown, sides, None)
