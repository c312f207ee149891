"""A lab with two topics. All that is stored of the topic `moon` carries a word that could leak."""

from dataclasses import dataclass

from django.apps import apps
from django.test import Client

from agents.material.posts.importing import import_posts
from agents.models import ModelProfile, Panel, PromptVersion, Run
from annotation.models import Claim, CounterNarrative, Study, Topic
from cnstudy.api.tokens import issue_token
from cnstudy.backups.contents import kept_tables
from cnstudy.models import User
from tests.factories import Annotator, command, make_study, make_topic

# In what any member may read, and in what needs a permission of its own.
OF_THE_TOPIC, SENSITIVE = "zanzibar", "quetzal"


@dataclass
class Lab:
    topic: Topic
    other: Topic
    study: Study
    run: Run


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
