"""No estimate takes the write lock, and a launch takes it only to save."""

import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from django.core.management import CommandError
from django.db import connection

from agents.kinds import KINDS
from agents.kinds.refinement.launch import launch_refinement
from agents.loop.plan import Rules
from agents.models import ModelProfile, Run
from agents.runs.cost.estimate import estimate
from agents.runs.cost.phrases import estimate_in_words
from agents.runs.forms import LaunchForm
from agents.runs.launch import Setup, launch
from agents.runs.starting.start import prepare
from agents.runs.workload import Demand, Workload
from annotation.errors import InputError
from annotation.models import Topic
from tests.cnstudy.limits.conftest import launches, writes
from tests.forms import fields_of
from tests.release.examples import titles
from tests.release.using import analyst, command, researcher

pytestmark = pytest.mark.database


@contextmanager
def locked_by_another():
    """On PostgreSQL there is no such lock, and `writes` alone tells."""
    if connection.vendor != "sqlite":
        yield
        return
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_every_kind_is_estimated_without_the_lock_and_as_its_saved_run_is(lab):
    api, browser = analyst(lab["token"]), researcher(lab["username"])
    dry = ModelProfile.objects.get(name="dry").pk
    for form, start, options in launches():
        body = {"kind": form.kind, **start, "options": options}
        url = f"/admin/agents/run/add/{form.kind}/?{urlencode(start)}"
        with writes() as statements, locked_by_another():
            typed = fields_of(browser.get(url).text) | options | {"model": dry, "estimate": 1}
            page = browser.post(url, typed, headers={"HX-Request": "true"})
            told = api.post("/api/v1/runs/estimate/", body, content_type="application/json")
        assert (told.status_code, statements) == (200, []), (form, told.text)
        assert page.context["sentences"], form

        with writes() as statements:
            started = api.post("/api/v1/runs/", body, "application/json")
        run = Run.objects.get(pk=started.json()["id"])
        assert told.json()["sentences"] == estimate_in_words(run, estimate(run)), form
        assert statements.count("BEGIN IMMEDIATE") == (connection.vendor == "sqlite"), form


def test_a_commands_estimate_and_a_trials_take_no_lock(lab):
    real = ModelProfile.objects.create(name="real", provider="groq", model_id="any", concurrency=1)
    browser, url = researcher(lab["username"]), "/admin/agents/run/add/refinement/?topic=bats"
    with writes() as statements, locked_by_another():
        typed = fields_of(browser.get(url).text) | {"model": real.pk, "estimate": 1}
        assert "A trial of one claim" in browser.post(url, typed).text
        roles = ("--model", "real", "--role-model", "manager=real")
        assert "Up to" in command("refine", "--topic", "bats", *roles, "--estimate")
    assert statements == []


class OldForm(LaunchForm):
    """It writes rows of its own, as a kind from the first release may."""

    kind = "old"

    def create(self, setup):
        run = launch(self.kind, self.topic, setup, {})
        for number in range(3):
            run.safety_texts.create(group="own", number=number, text="A reply.")
        if setup.seed == 13:
            raise InputError("Unlucky.")
        return run


OLD = replace(
    titles.JOB,
    form=OldForm,
    estimate=lambda run: Workload([Demand("titler", run.safety_texts.count(), 1, 1)]),
)


def test_a_released_kind_takes_the_lock_only_if_it_writes_rows_itself(lab, monkeypatch):
    monkeypatch.setitem(KINDS, "titles", "tests.release.examples.titles.JOB")
    monkeypatch.setitem(KINDS, "old", f"{__name__}.OLD")
    options, before = ("--topic", "bats", "--model", "dry"), Run.objects.count()
    with writes() as statements, locked_by_another():
        assert "Up to 4 calls" in command("launch", "titles", *options, "--estimate")
    assert statements == []

    assert "Up to 3 calls" in command("launch", "old", *options, "--estimate")
    with pytest.raises(CommandError, match="Unlucky"):
        command("launch", "old", *options, "--seed", 13)
    assert Run.objects.count() == before
    assert Run.objects.get(pk=command("launch", "old", *options)).safety_texts.count() == 3


def test_a_claim_that_is_deleted_while_a_launch_is_worked_out_stops_it(lab):
    topic, before = Topic.objects.get(slug="bats"), Run.objects.count()
    claim = topic.claims.create(key="new", text="Bats are birds.")
    chosen = topic.panels.first(), [claim], topic.kpis.all(), Rules()
    setup = Setup(ModelProfile.objects.get(name="dry"))
    save = prepare(lambda setup: launch_refinement(topic, setup, *chosen), setup)
    topic.claims.filter(pk=claim.pk).delete()
    with pytest.raises(InputError, match="changed or deleted just now"):
        save()
    assert Run.objects.count() == before
