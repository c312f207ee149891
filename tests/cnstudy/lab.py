"""A lab with two topics. All that is stored of the topic `moon` carries a word that could leak."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.apps import apps
from django.test import Client

from agents.material.posts.importing import import_posts
from agents.models import ModelProfile, Panel, PromptVersion, Run
from annotation.defaults import belief_scale
from annotation.models import Claim, CounterNarrative, EarlierResult, Study, Topic
from annotation.studies.life_cycle import open_study
from annotation.studies.scales import drafting
from cnstudy.api.tokens import issue_token
from cnstudy.backups.contents import kept_tables
from cnstudy.models import User
from tests.factories import Annotator, command, make_study, make_topic
from tests.scale_answers import record_pages

# In what any member may read, and in what needs a permission of its own.
OF_THE_TOPIC, SENSITIVE = "zanzibar", "quetzal"


@dataclass
class Lab:
    topic: Topic
    other: Topic
    study: Study
    run: Run
    # Filled by `add_scale_studies`.
    on_scales: Sequence[Study] = ()


def make_lab():
    topic, other = make_topic(), make_topic("sun")
    Topic.objects.filter(pk=topic.pk).update(name=OF_THE_TOPIC)
    topic.refresh_from_db()
    for rows in (topic.techniques, topic.styles):
        rows.update(name=OF_THE_TOPIC)
    topic.themes.create(key="t", name=OF_THE_TOPIC)
    topic.kpis.update(question=f"Which is more {OF_THE_TOPIC}?")
    Claim.objects.filter(topic=topic).update(text=f"The {OF_THE_TOPIC} claim.")
    for text in CounterNarrative.objects.filter(claim__topic=topic):
        text.text = f"{OF_THE_TOPIC} answer {text.pk}"
        text.save()
    topic.claims.first().sources.create(title=OF_THE_TOPIC, passage=OF_THE_TOPIC)
    panel = Panel.objects.create(topic=topic, name=f"{OF_THE_TOPIC} panel")
    for name in "ab":
        panel.personas.create(pseudonym=name, summary=f"Believes in {SENSITIVE}.")
    import_posts(f"text,author\nI saw a {SENSITIVE} fly by,x\n".encode(), "p.csv", topic)
    ModelProfile.objects.create(name="dry", provider="rehearsal", model_id="dry", concurrency=2)
    short = ("--claim", 1, "--kpi", "shareability", "--iterations", 2, "--no-confirm")
    command("refine", "--topic", "moon", "--model", "dry", *short, "--foreground")
    PromptVersion.objects.update(guidance=f"Mention the {SENSITIVE}.")

    study = make_study(topic, completion_code=SENSITIVE, seed=2**40)
    study.name = f"{OF_THE_TOPIC} study"
    study.save()
    annotator = Annotator(Client(), study.participants.first()).consent()
    annotator.post(annotator.answers() | {"comment": OF_THE_TOPIC, "flag_a": "on"})
    annotator.post(annotator.undo("B") | {"comment": f"{OF_THE_TOPIC} 🦇\n=1+1"})
    study.participants.update(prolific_id=SENSITIVE, background={"b": "é", "a": "1"})
    return Lab(topic, other, study, Run.objects.get())


def add_scale_studies(lab):
    """An experiment and a rating study under way, with a row in each of their tables."""
    topic, asked = lab.topic, f"{OF_THE_TOPIC}? | {OF_THE_TOPIC} | Other"
    texts = list(CounterNarrative.objects.filter(claim__topic=topic, status="approved", key__lt=3))
    fields = {"annotator_count": 4, "enrolment": "invited", "written_by": "people"}
    fields |= {"completion_code": SENSITIVE, "background_questions": asked, "check_pairs": 1}
    scale = belief_scale()
    scale.name = scale.wording = OF_THE_TOPIC
    earlier = EarlierResult(kind="simulated", source=OF_THE_TOPIC, kpi="belief", value=-2.5)

    experiment = drafting.new_experiment(topic, name=f"{OF_THE_TOPIC} test", slug="tried", **fields)
    arms, claims = {OF_THE_TOPIC: texts}, topic.claims.all()
    drafting.save_experiment(experiment, claims, arms, [scale], {OF_THE_TOPIC: [earlier]})
    rated = drafting.new_rating_study(topic, name=f"{OF_THE_TOPIC} rated", slug="rated", **fields)
    drafting.save_rating_study(rated, claims, texts, [scale])
    for study in (experiment, rated):
        open_study(study)
        study.refresh_from_db()
        for person, pages in zip(study.participants.all(), (None, None, 1), strict=False):
            record_pages(person, pages, background={f"{OF_THE_TOPIC}?": OF_THE_TOPIC})
        study.participants.update(prolific_id=SENSITIVE)
    lab.on_scales = [experiment, rated]
    return lab


def member(name, *places):
    """A browser and an API client in one. A place is a topic, a role and its extra rights."""
    user = User.objects.create(username=name, is_staff=True)
    for topic, role, *rights in places:
        topic.memberships.create(user=user, role=role, **dict.fromkeys(rights, True))
    client = Client(headers={"Authorization": f"Token {issue_token(user, 'tests')}"})
    client.force_login(user)
    return client


def everything_stored():
    return {
        model._meta.db_table: list(model._base_manager.order_by("pk").values())
        for model in kept_tables(apps)
    }
