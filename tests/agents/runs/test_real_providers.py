"""Whole runs through the real SDKs on a loopback server, and on a real local model."""

import json
from importlib.util import find_spec

import pytest
from django.core.management import CommandError

from agents.models import Call, Iteration, ModelProfile, Rating, Run
from tests.agents.runs.driving import SMALL, refine, report
from tests.factories import command
from tests.loopback import Loopback, valid_answer
from tests.requirements import require

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize("provider", ["anthropic", "groq", "gemini", "openai-compatible"])
def test_all_five_roles_run_through_the_sdk(moon, monkeypatch, provider):
    monkeypatch.setenv("LOOPBACK_KEY", "not-to-be-stored")
    with Loopback(valid_answer) as server:
        options = ["--model-id", "m", "--base-url", server.url, "--key-env", "LOOPBACK_KEY"]
        command("add_model", "served", "--provider", provider, *options)
        run = refine(*SMALL, "--iterations", 5, "--no-confirm", model="served")
    usage = report(run)["usage"]
    assert (usage["calls"], usage["invalid"], usage["output_tokens"]) == (33, 0, 33 * 20)
    assert len(server.calls) == 33
    assert len(set(run.calls.values_list("role", flat=True))) == 5
    stored = [list(table.objects.values()) for table in (Run, Call, ModelProfile)]
    assert "not-to-be-stored" not in json.dumps(stored, default=str)


def test_a_missing_key_pauses_and_nothing_stands_in(moon, monkeypatch):
    monkeypatch.delenv("LOOPBACK_KEY", raising=False)
    with Loopback(valid_answer) as server:
        options = ["--base-url", server.url, "--key-env", "LOOPBACK_KEY"]
        command("add_model", "claude", "--provider", "anthropic", *options)
        with pytest.raises(CommandError, match="LOOPBACK_KEY"):
            refine(*SMALL, model="claude")
    assert (Run.objects.get().status, Iteration.objects.count(), server.calls) == ("paused", 0, [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--provider", "openai-compatible", "--model-id", "m"], "needs a base URL"),
        (["--provider", "anthropic", "--key-env", "sk-abc"], "The key itself goes under"),
        (["--provider", "local", "--concurrency", 0], "concurrency"),
    ],
)
def test_an_unusable_profile_is_refused(db, options, cause):
    with pytest.raises(CommandError, match=cause):
        command("add_model", "bad", *options)
    assert not ModelProfile.objects.exists()


@pytest.mark.local_model
def test_one_iteration_on_smollm2(moon, monkeypatch):
    require(all(map(find_spec, ["llguidance", "torch"])), "the models extra is not installed")
    # It writes a few words a second, so: one KPI, two personas, and few, short comments.
    monkeypatch.setattr("agents.roles.refining.evaluator.POINT_WORDS", 6)
    monkeypatch.setattr("agents.roles.refining.evaluator.MAX_POINTS", 1)
    monkeypatch.setattr("agents.roles.refining.mediator.PICKS", 1)
    monkeypatch.setattr("agents.roles.refining.manager.GUIDANCE_WORDS", 20)
    moon.kpis.exclude(slug="persuasiveness").delete()
    moon.panels.get().personas.last().delete()
    command("add_model", "smol", "--provider", "local", "--model-id", SMOL)
    result = report(refine(*SMALL, "--iterations", 1, model="smol"))

    assert (result["status"], result["rehearsal"]) == ("done", False)
    assert result["reported_models"] == [SMOL]
    assert result["generators"][0]["scores"] == [sum(r.score for r in Rating.objects.all()) / 2]
    iteration = Iteration.objects.get()
    assert 1 <= len(iteration.text.split()) <= 35
    assert iteration.feedback["persuasiveness"]["good"]
    assert iteration.rewrite
