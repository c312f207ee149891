"""From the home page of an empty installation to an open study, by what the pages offer."""

import hashlib
import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from agents.models import ModelProfile, Run
from annotation.models import Study, Topic
from tests.factories import command, make_topic
from tests.forms import submit


def upload(rows):
    return SimpleUploadedFile("rows.csv", rows.encode())


class Visit:
    """Notes each different screen that it is shown."""

    def __init__(self, client):
        self.client, self.screens = client, []
        self._see(client.get("/admin/"))

    def follow(self, label):
        self.url = html.unescape(re.search(rf'href="([^"]*)"[^>]*>{label}</a>', self.page)[1])
        self._see(self.client.get(self.url, follow=True))

    def submit(self, **changes):
        self._see(submit(self.client, self.url, **changes))

    def _see(self, response):
        assert response.status_code == 200
        self.page, self.url = response.text, response.wsgi_request.get_full_path()
        if self.screens[-1:] != [response.wsgi_request.path]:
            self.screens.append(response.wsgi_request.path)


@pytest.mark.parametrize("texts", [2, 3, 8])
def test_a_first_study_takes_seven_screens_and_no_choice_but_a_file_and_a_name(admin_client, texts):
    rows = "".join(f"Bats are blind.,Answer {n}.\n" for n in range(texts))
    visit = Visit(admin_client)
    visit.follow("Import texts")
    visit.submit(topic="Myths about bats", file=upload(f"claim,text\n{rows}Lone claim.,One.\n"))
    visit.follow("New study")
    visit.submit()
    visit.follow("Open the study")
    visit.submit()
    study = Study.objects.get(status="open", topic__name="Myths about bats")
    assert all(person.token in visit.page for person in study.participants.all())
    assert len(visit.screens) == 7


def test_claims_alone_lead_to_a_run(admin_client):
    visit = Visit(admin_client)
    visit.follow("Import claims")
    visit.submit(topic="owls", file=upload("claim\nOwls are wise.\n"))
    visit.follow("Generate texts")
    visit.submit(stance="Owls are birds.")
    visit.submit()
    run = Run.objects.get()
    assert (run.is_rehearsal, run.inputs["stance"]) == (True, "Owls are birds.")
    assert (len(run.inputs["techniques"]), len(run.inputs["styles"])) == (13, 10)
    # A panel is offered only once it is needed, since the first is every refinement's default.
    assert not run.topic.panels.exists()
    visit.follow("Home")
    visit.follow("Add a starter panel")
    visit.submit()
    submit(admin_client, reverse("admin:run_new"))
    starts = Run.objects.first().generators.values_list("technique__name", "style__name")
    assert starts.get(kpi__slug="persuasiveness") == ("Repetition", "Emotional")


def test_starters_leave_what_a_topic_has(topic):
    topic.kpis.update(default_style=None)
    topic.styles.all().delete()
    added = command("add_starters", "--topic", "moon")
    assert added == "Added 10 styles and a panel of 6 invented personas.\n"
    assert command("add_starters", "--topic", "moon") == "Nothing to add.\n"
    kpi = topic.kpis.first()
    assert (kpi.default_technique.name, kpi.default_style.key) == ("Analogy", "emotional")


def test_starters_need_their_permissions_and_lead_nowhere_else(topic, staff_with, admin_client):
    url = reverse("admin:topic_starters", args=[topic.pk])
    staff_with("view_topic", "change_topic").post(url, {"panel": "on", "model": "on"})
    assert not (topic.panels.exists())
    assert not (ModelProfile.objects.exists())
    reply = admin_client.post(f"{url}?next=//example.invalid/", {"panel": "on"})
    assert reply.url == reverse("admin:topic_pipeline", args=[topic.pk])


def test_a_typed_name_finds_its_topic_and_never_another(admin_client):
    make_topic("moon", claims=0)
    for typed in ("MOON", "Moon!", "Мифы", "Слухи", "мифы"):
        file = upload(f"claim\nSaid of {hashlib.sha256(typed.encode()).hexdigest()}.\n")
        submit(admin_client, reverse("admin:import_claims"), topic=typed, file=file)
    assert {t.slug: (t.name, t.claims.count()) for t in Topic.objects.all()} == {
        "moon": ("Moon", 1),
        "moon-2": ("Moon!", 1),
        "topic": ("Мифы", 2),
        "topic-2": ("Слухи", 1),
    }
