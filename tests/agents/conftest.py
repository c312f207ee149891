import json
import threading
from contextlib import nullcontext
from dataclasses import replace

import pytest

from agents.models import ModelProfile, Panel, Persona
from agents.providers.rehearsal import RehearsalProvider
from annotation.management.base import DomainCommand
from tests.factories import make_topic


class FakeModel:
    """Stands behind the profile "fake". `edit(request, content)` may change a reply, or raise."""

    def __init__(self):
        self.requests = []
        self.edit = lambda request, content: content
        self._lock = threading.Lock()

    def complete(self, request):
        reply = RehearsalProvider(None).complete(request)
        with self._lock:
            content = self.edit(request, json.loads(reply.text.replace("[Rehearsal] ", "")))
            self.requests.append(request)
        text = content if isinstance(content, str) else json.dumps(content)
        return replace(reply, text=text, model="fake-1", input_tokens=10, output_tokens=2)


@pytest.fixture(autouse=True)
def no_progress_bar(monkeypatch):
    """It needs a thread and a connection of its own. runs/test_progress_bar.py reads it."""
    monkeypatch.setattr("agents.management.base._progress_bar", lambda run: nullcontext())


@pytest.fixture(autouse=True)
def known_to_be_migrated(monkeypatch):
    """Otherwise every command loads the graph of migrations first."""
    monkeypatch.setattr(DomainCommand, "prepare_database", lambda command: None)


@pytest.fixture
def moon(transactional_db):
    """A topic with a panel of three. Calls are saved from other threads, so it is committed."""
    topic = make_topic()
    panel = Panel.objects.create(topic=topic, name="Doubters")
    for name in "abc":
        panel.personas.create(pseudonym=f"Reader {name}", summary=f"Private summary {name}.")
    ModelProfile.objects.create(
        name="dry", provider="rehearsal", model_id="rehearsal", concurrency=3
    )
    return topic


@pytest.fixture
def lone_persona(moon):
    """For tests that do not depend on the panel's size: each persona is a call for each text."""
    Persona.objects.exclude(pseudonym="Reader a").delete()


@pytest.fixture
def model(moon, monkeypatch):
    fake = FakeModel()
    ModelProfile.objects.create(
        name="fake",
        provider="openai-compatible",
        model_id="fake-1",
        base_url="http://127.0.0.1/unused",
        concurrency=3,
    )
    monkeypatch.setattr("agents.runs.calls.journal.build_provider", lambda settings: fake)
    return fake


@pytest.fixture
def nudges(monkeypatch):
    """The ids of the runs that have been sent to the queue."""
    sent = []
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda name, args: sent.extend(args))
    return sent
