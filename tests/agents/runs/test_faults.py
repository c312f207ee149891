"""Whole runs that meet each fault, through each real SDK."""

import json
import logging

import pytest
from django.apps import apps
from django.core.management import CommandError
from django.urls import reverse

from agents.models import Call, ModelProfile, Persona, Rating, Run
from agents.providers import registry, retry
from tests.agents.providers.samples import KEY
from tests.agents.runs.driving import SMALL, refine, report
from tests.factories import command
from tests.forms import submit
from tests.loopback import Answer, Fault, Hangup, Loopback, valid_answer

ONCE = (*SMALL, "--iterations", 1)


@pytest.fixture
def serve(moon, monkeypatch):
    """serve(provider): the profile "served", whose server gives `server.script` and then works."""
    monkeypatch.setenv("LOOPBACK_KEY", KEY)
    monkeypatch.setattr(registry, "_built", {})
    monkeypatch.setattr(retry, "_delay", lambda failures, retry_after: 0)

    def answer(call):
        outcome = server.script.pop(0) if server.script else None
        return outcome or valid_answer(call)

    def add(provider):
        options = ["--model-id", "old", "--base-url", server.url, "--key-env", "LOOPBACK_KEY"]
        command("add_model", "served", "--provider", provider, *options, "--concurrency", 1)
        return server

    with Loopback(answer) as server:
        server.script = []
        yield add


@pytest.mark.parametrize("provider", ["anthropic", "groq", "gemini", "openai-compatible"])
def test_a_run_comes_through_every_fault_and_leaks_no_key(serve, provider, admin_client, caplog):
    caplog.set_level(logging.INFO)
    server, echo = serve(provider), f"You sent {KEY}"
    ModelProfile.objects.update(timeout_seconds=1)
    run = refine(*ONCE, model="served", foreground=False)
    shown = []
    for faults, advice in [
        ([Fault(401, echo)], "key in LOOPBACK_KEY was refused"),
        ([Fault(404, echo)], "(?s)may have been retired.*Change model"),
        ([Fault(402, echo)], "(?s)Add credit.*Then resume"),
        ([Fault(503, echo)] * 8, "No reply after 8 tries"),
        ([Fault(429, echo, retry_after=3600)], "wait of 60 minutes"),
    ]:
        server.script = faults
        with pytest.raises(CommandError, match=advice) as stop:
            command("resume", run.pk, "--foreground")
        assert (Run.objects.get().status, server.script) == ("paused", [])
        shown += [str(stop.value), admin_client.get(reverse("admin:run", args=[run.pk])).text]

    good = json.dumps({"good": ["a"], "bad": ["b"], "score": 99})
    rating = "{" + ", ".join(f'"{kpi.slug}": {good}' for kpi in run.topic.kpis.all()) + "}"
    passing = [Fault(429, echo, retry_after=0), Fault(529), Fault(500), Hangup(after_seconds=60)]
    unusable = [Answer(rating, "refused"), Answer(rating, "truncated"), Answer(echo)]
    server.script = [*passing, None, *unusable]
    command("resume", run.pk, "--foreground")

    result = report(run)
    assert [result["usage"][kind] for kind in ("refused", "truncated", "malformed")] == [1, 1, 1]
    assert set(Rating.objects.values_list("score", flat=True)) == {1}
    faults = {"credit": 1, "key": 1, "model": 1, "rate limit": 2, "server": 10, "time-out": 1}
    assert (result["unanswered"]["faults"], result["unanswered"]["maybe_charged"]) == (faults, 1)

    echoed = Call.objects.get(reply__startswith="You sent")
    pages = [
        ("run", run.pk),
        ("agents_call_change", echoed.pk),
        ("agents_modelprofile_change", run.profile_id),
    ]
    shown += [admin_client.get(reverse(f"admin:{name}", args=[pk])).text for name, pk in pages]
    stored = [list(table.objects.values()) for table in apps.get_models()]
    everything = " ".join([*shown, repr(stored), caplog.text, json.dumps(result)])
    assert "You sent [key]" in everything
    assert not any(KEY[start : start + 8] in everything for start in range(len(KEY) - 7))


def test_a_retired_model_is_replaced_on_request_and_the_report_says_so(serve, admin_client, nudges):
    server = serve("anthropic")
    server.script = [None, Fault(404)]
    with pytest.raises(CommandError, match="--model NAME"):
        refine(*ONCE, model="served")
    run = Run.objects.get()
    ModelProfile.objects.filter(name="served").update(model_id="new")
    page = submit(admin_client, reverse("admin:run_models", args=[run.pk])).text
    assert "Saved and resumed" in page
    command("resume", run.pk, "--foreground")
    assert [call.body["model"] for call in server.calls] == ["old", "old", *["new"] * 5]
    change = {"role": "generator", "from": "old (anthropic)", "to": "new (anthropic)"}
    assert report(run)["model_changes"] == [change | {"after_calls": 1}]
    assert "the generator changed from old" in report(run)["warnings"][0]


def test_each_role_calls_its_own_model_and_none_can_become_a_rehearsal(serve, nudges):
    server = serve("groq")
    options = ["--model-id", "judge", "--base-url", server.url, "--key-env", "LOOPBACK_KEY"]
    command("add_model", "judge", "--provider", "anthropic", *options)
    with pytest.raises(CommandError, match="cannot share a run"):
        refine(*ONCE, "--role-model", "evaluator=dry", model="served")
    with pytest.raises(CommandError, match="no role 'critic'"):
        refine(*ONCE, "--role-model", "critic=judge", model="served")
    run = refine(*ONCE, "--role-model", "evaluator=judge", model="served", foreground=False)
    with pytest.raises(CommandError, match="Clone it instead"):
        command("resume", run.pk, "--model", "dry")
    command("resume", run.pk, "--role-model", "manager=judge", "--foreground")
    formats = ["openai", *["anthropic"] * 3, "openai", "anthropic"]
    assert [call.format for call in server.calls] == formats
    assert report(run)["role_models"]["evaluator"] == {"provider": "anthropic", "model": "judge"}
    assert not any("model" in warning for warning in report(run)["warnings"])


def test_the_connection_test_waits_out_no_fault_and_says_what_it_found(
    serve, admin_client, staff_with
):
    server = serve("gemini")
    address = reverse("admin:model_test", args=[ModelProfile.objects.get(name="served").pk])
    server.script = [Fault(401, KEY), Fault(529), *[Answer("", "truncated")] * 3]
    pages = [admin_client.post(address, follow=True).text for _ in range(4)]
    found = ["was refused", "busy or failing", "Raise max tokens", "old answered in"]
    assert [words in page for words, page in zip(found, pages, strict=True)] == [True] * 4
    assert KEY not in pages[0]
    assert staff_with("view_modelprofile").post(address).status_code == 403
    assert "old answered in" in command("test_model", "served")
    assert len(server.calls) == 7


@pytest.mark.parametrize(
    ("provider", "blocked"),
    [
        ("anthropic", Fault(400, "Output blocked by content filtering policy")),
        ("openai-compatible", Fault(400, f"Filtered for {KEY}", code="content_filter")),
    ],
)
def test_a_content_filters_400_is_a_refusal_and_stops_no_run(serve, provider, blocked):
    answer = (server := serve(provider)).answer
    server.answer = lambda call: blocked if "Private summary a." in call.system else answer(call)
    run = refine(*ONCE, model="served")
    result = report(run)
    assert (result["status"], result["usage"]["refused"]) == ("done", 3)
    assert len(set(Rating.objects.values_list("persona", flat=True))) == 2
    assert result["reported_models"] == ["old"]
    assert not any("More than one model" in warning for warning in result["warnings"])
    assert KEY not in repr(list(Call.objects.values()))


@pytest.mark.parametrize("status", [400, 503])
def test_an_error_that_quotes_the_prompt_does_not_show_it(serve, status):
    server = serve("openai-compatible")
    Persona.objects.update(summary="Keeps bees.\nDistrusts the space agency.")
    echo = "Bad input: 'Keeps bees.\\nDistrusts the space agency.' at position 3"
    # The first call writes a text, and the second asks a persona about it.
    server.script = [None, *[Fault(status, echo)] * 8]
    with pytest.raises(CommandError):
        refine(*ONCE, model="served")
    assert "Bad input: '[prompt].' at position 3" in Run.objects.get().message
