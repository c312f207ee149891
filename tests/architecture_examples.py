"""Run by test_architecture.py, in a copy of the source that has the page's examples added."""

import json
import re
from pathlib import Path

import pytest
from django.urls import reverse

from agents.models import ModelProfile, Run
from agents.runs.next_steps import launch_url
from tests.cnstudy.lab import member
from tests.factories import Annotator, command, make_study, make_topic
from tests.forms import submit
from tests.loopback import Answer, Loopback

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_provider(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "a-key-for-the-loopback-server")
    make_topic()
    with Loopback(lambda call: Answer(json.dumps({"title": "Cheese"}))) as server:
        command("add_model", "acme", "--provider", "acme", "--base-url", server.url)
        run = command("launch", "titles", "--topic", "moon", "--model", "acme", "--foreground")
    report = json.loads(command("run_report", run.strip(), "--format", "json"))
    assert (report["model"], report["titles"]) == ("acme-1", {"1": "Cheese", "2": "Cheese"})


def test_the_kind_of_run(admin_client):
    topic = make_topic()
    command("add_model", "dry", "--provider", "rehearsal")
    page = (Path(__file__).parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
    command(*re.search(r"^cnstudy (launch titles .*)", page, re.MULTILINE)[1].split())
    run = Run.objects.get()
    assert (run.status, run.calls.count()) == ("done", 2)
    assert "at most 4 words" in run.calls.first().system
    assert run.results["titles"]["2"] in admin_client.get(reverse("admin:run", args=[run.pk])).text
    pipeline = admin_client.get(reverse("admin:topic_pipeline", args=[topic.pk])).text
    assert pipeline.index("Write a claim") < pipeline.index("Write titles")

    form = launch_url("titles", topic="moon")
    assert "Up to 2 calls" in submit(admin_client, form, estimate="1").text
    submit(admin_client, form, max_words=5, model=ModelProfile.objects.get().pk)
    options = {"model": "dry", "max_words": 7}
    body = {"kind": "titles", "topic": "moon", "options": options}
    api = member("rae", (topic, "researcher", "can_spend"))
    api.post("/api/v1/runs/", body, content_type="application/json")
    assert [run.inputs["max_words"] for run in Run.objects.order_by("pk")] == [4, 5, 7]


def test_the_section(client):
    study = make_study(make_topic())
    Annotator(client, study.participants.first()).consent().judge(2)
    report = json.loads(command("report", study.slug, "--format", "json", "--sections", "volume"))
    assert [row["n"] for row in report["volume"]] == [2, 2, 2]
