"""What whole runs and Test connection make of servers' differences, through the real SDKs."""

import json

import pytest
from django.core.management import CommandError

from agents.models import Call, Iteration, ModelProfile, Persona, Rating, Run
from agents.providers import registry
from annotation.models import Claim
from tests.agents.providers.samples import KEY, prose
from tests.agents.providers.test_real_servers import over_quota, reasoning_model
from tests.agents.runs.driving import SMALL, refine, report
from tests.factories import command
from tests.loopback import Answer, Fault, Loopback, Raw, valid_answer

ONCE = (*SMALL, "--iterations", 1, "--no-confirm")


@pytest.fixture
def server(moon, monkeypatch):
    """Behind the profile "served"."""
    monkeypatch.setattr(registry, "_built", {})
    with Loopback(valid_answer) as server:
        options = ["--model-id", "m", "--base-url", server.url, "--concurrency", 1]
        prices = ["--input-price", 1, "--output-price", 10]
        command("add_model", "served", "--provider", "openai-compatible", *options, *prices)
        yield server


def fussy(call):
    if (outcome := reasoning_model(call)) != "{}":
        return outcome
    if "seed" in call.body:
        return Fault(400, 'Unknown name "seed"')
    if "minItems" in json.dumps(call.schema):
        return Fault(400, "Invalid schema for response_format: 'minItems' is not permitted.")
    return f"<think>Well.</think>{valid_answer(call)}"


def for_reader_a(outcome):
    return lambda call: outcome if "Private summary a." in call.system else valid_answer(call)


def test_a_run_adapts_and_claims_no_temperature_that_it_did_not_have(server):
    server.answer = fussy
    ModelProfile.objects.filter(name="served").update(temperature=0.2)
    # The second finds a provider that has learnt already.
    for run in [refine(*ONCE, model="served") for _ in range(2)]:
        result = report(run)
        assert (result["status"], result["usage"]["invalid"]) == ("done", 0)
        assert result["unanswered"]["maybe_charged"] == 0
        assert "m rejected the temperature" in " ".join(result["warnings"])
    assert len(server.calls) == Call.objects.count() + 4


@pytest.mark.parametrize(
    ("blocked", "cheapest", "dearest"),
    [
        (Fault(400, "Invalid prompt.", "invalid_prompt"), 0, 0),
        (Fault(403, "m requires moderation on Azure."), 0, 0),
        # Azure bills the prompt. The reserve for a reply of 4,096 tokens would be $0.04.
        (Fault(400, "Filtered.", "content_filter"), 0.001, 0.005),
        (Fault(400, "Output blocked by content filtering policy"), 0.04, 0.05),
    ],
)
def test_a_moderated_call_is_a_refusal_at_what_it_can_cost(server, blocked, cheapest, dearest):
    server.answer = for_reader_a(blocked)
    result = report(refine(*ONCE, model="served"))
    assert (result["status"], result["usage"]["refused"]) == ("done", 3)
    assert result["usage"]["unmetered"] == (3 if dearest else 0)
    for call in Call.objects.filter(finish="refused"):
        assert cheapest <= call.cost <= dearest
        assert "content filter" in call.problem


def test_a_spent_quota_pauses_after_one_request(server):
    server.answer = lambda call: over_quota("GenerateRequestsPerDay")
    with pytest.raises(CommandError, match="daily quota"):
        refine(*ONCE, model="served")
    assert (Run.objects.get().status, len(server.calls)) == ("paused", 1)


def test_the_reply_to_a_cut_prompt_is_paid_for_and_never_used(server):
    Persona.objects.filter(pseudonym="Reader a").update(summary=f"Private summary a. {prose(3000)}")
    rating = {"good": ["a"], "bad": ["b"], "score": 99}
    blind = json.dumps({kpi.slug: rating for kpi in Persona.objects.first().panel.topic.kpis.all()})
    server.answer = for_reader_a(Answer(blind, input_tokens=2050, output_tokens=50))
    run = refine(*ONCE, model="served", foreground=False)
    for _ in range(2):
        with pytest.raises(CommandError, match=r"cut the evaluator's prompt.*larger context"):
            command("resume", run.pk, "--foreground")
    server.answer = valid_answer
    command("resume", run.pk, "--foreground")

    assert set(Rating.objects.values_list("score", flat=True)) == {1}
    assert Rating.objects.values("persona").distinct().count() == 3
    cut = Call.objects.filter(problem="The server cut the prompt.")
    assert [call.cost for call in cut] == [pytest.approx(0.00255)] * 2
    result = report(run)
    assert (result["usage"]["calls"], result["usage"]["invalid"]) == (len(server.calls), 2)
    assert result["unanswered"]["maybe_charged"] == 0


def with_a_long_claim(server, outcome):
    """A run of that claim and an ordinary one."""
    Claim.objects.filter(key="2").update(text=f"Otters. {prose(1000)}")
    server.answer = lambda call: outcome if "Otters" in call.user else valid_answer(call)
    return refine(*ONCE, "--claim", "2", model="served", foreground=False)


def finishes_without_it(run):
    command("resume", run.pk, "--finish-without", "--foreground")
    assert report(run)["status"] == "done"
    assert [each.generator.claim.key for each in Iteration.objects.all()] == ["1"]


TOO_LONG = Fault(400, "request (5200 tokens) exceeds the available context size (4096 tokens)")


def test_a_prompt_that_is_too_long_holds_up_its_own_item_alone(server):
    run = with_a_long_claim(server, TOO_LONG)
    with pytest.raises(CommandError, match=r"stalled on Claim 2.*larger context"):
        command("resume", run.pk, "--foreground")
    finishes_without_it(run)
    assert len(server.calls) == Call.objects.count() + 1


def test_a_prompt_that_is_cut_again_after_a_pause_is_set_aside(server):
    run = with_a_long_claim(server, Answer('{"reply": "Blind."}', input_tokens=514))
    for said in ("(?m)^The server has cut the generator's", "stalled on Claim 2.*has cut"):
        with pytest.raises(CommandError, match=said):
            command("resume", run.pk, "--foreground")
    finishes_without_it(run)


def test_a_persona_that_is_too_long_is_not_dropped_from_the_panel(server):
    server.answer = for_reader_a(TOO_LONG)
    with pytest.raises(CommandError, match="larger context"):
        refine(*ONCE, model="served")
    server.answer = valid_answer
    command("resume", Run.objects.get().pk, "--foreground")
    assert Rating.objects.values("persona").distinct().count() == 3
    assert len(server.calls) == Call.objects.count() + 1


def test_an_earlier_versions_rejection_stands_so_ratings_keep_their_text(server):
    def answer(call):
        if "reply" in call.schema["properties"]:
            return "No JSON." if len(server.calls) == 1 else '{"reply": "The rated text."}'
        return Fault(402) if len(server.calls) == 5 else valid_answer(call)

    server.answer = answer
    with pytest.raises(CommandError, match="Add credit"):
        refine(*ONCE, model="served")
    # As a version that could not read past thinking left it.
    rejected = Call.objects.filter(problem="It was not valid JSON.")
    assert rejected.update(reply='<think>Hm.</think>{"reply": "Another text."}') == 1
    command("resume", Run.objects.get().pk, "--foreground")
    assert Iteration.objects.get().text == "The rated text."
    assert len(server.calls) == Call.objects.count() + 1


def test_the_connection_test_is_a_rating_and_says_what_it_adapted(server):
    server.answer = fussy
    ModelProfile.objects.filter(name="served").update(temperature=0.2)
    for _ in range(2):
        said = command("test_model", "served")
        for words in ("valid rating", "max_completion_tokens", "no seed", "temperature", "ranges"):
            assert words in said
    call = server.calls[-1]
    assert call.system.startswith("You stand in for one reader")
    assert [list(part["properties"]) for part in call.schema["properties"].values()] == [
        ["good", "bad", "score"]
    ] * 3
    assert (len(server.calls), Call.objects.count()) == (6, 0)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (lambda call: '{"reply": "Hello"}', "a run would stall.*Try another model"),
        (lambda call: valid_answer(call).replace("1", "7.5"), "not of type 'integer'"),
        (lambda call: Answer("", "truncated"), "Raise max tokens"),
        (lambda call: Answer(valid_answer(call), input_tokens=514), "has cut the evaluator's"),
        (lambda call: Fault(400, "No.", "invalid_prompt"), "harmless test is blocked"),
    ],
)
def test_the_connection_test_fails_a_model_that_no_run_could_use(server, answer, advice):
    server.answer = answer
    with pytest.raises(CommandError, match=advice):
        command("test_model", "served")


def test_the_connection_test_sends_a_pasted_key_and_never_shows_it(server):
    ModelProfile.objects.get(name="served").set_key(KEY)
    assert "valid rating" in command("test_model", "served")
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    server.answer = lambda call: Fault(401, f"Wrong key {KEY}")
    with pytest.raises(CommandError, match=r"pasted key was refused.*Wrong key \[key\]$"):
        command("test_model", "served")


def test_the_connection_test_warns_of_a_retry_and_of_no_usage(server):
    def answer(call):
        content = valid_answer(call) if len(server.calls) > 1 else "Sure!"
        return Raw({"choices": [{"message": {"content": content}}]})

    server.answer = answer
    said = command("test_model", "served")
    assert "It took 2 attempts" in said
    assert "no token counts" in said
