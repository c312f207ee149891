"""The ledger, the budget and the estimate."""

import json
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from agents.models import Flight, Run
from agents.providers.base import ProviderError
from agents.runs.cost.estimate import estimate
from agents.runs.cost.money import dollars
from agents.runs.workload import tokens_in
from tests.agents.runs.driving import (
    SHORT,
    SMALL,
    at_call,
    raising,
    refine,
    report,
    second_model,
    set_profile,
)
from tests.factories import command
from tests.loopback import Answer, Loopback, valid_answer

pytestmark = pytest.mark.usefixtures("undrawn")

PRICES = ("--input-price", 2, "--output-price", 10)


@pytest.fixture
def served(moon, monkeypatch):
    """served(counts, *options): the profile "paid", on a server that reports those counts."""
    monkeypatch.setenv("LOOPBACK_KEY", "made-up")
    with Loopback(None) as server:

        def add(counts, *options):
            server.answer = lambda call: Answer(valid_answer(call), **counts)
            address = ["--base-url", server.url, "--key-env", "LOOPBACK_KEY"]
            command("add_model", "paid", "--provider", "anthropic", *address, *options)
            return server

        yield add


@pytest.mark.parametrize(
    ("options", "microdollars"),
    [
        ((), 100 * 2 + 20 * 10 + 3000 * 0.2 + 400 * 2.5),
        (("--cache-read-price", 0, "--cache-write-price", 4), 100 * 2 + 20 * 10 + 400 * 4),
    ],
)
def test_cached_tokens_cost_their_own_price(served, options, microdollars):
    served({"cache_read_tokens": 3000, "cache_write_tokens": 400}, *PRICES, *options)
    usage = report(refine(*SMALL, "--iterations", 1, model="paid"))["usage"]
    assert usage["cost"] == pytest.approx(6 * microdollars / 1e6)


def test_a_budget_holds_when_every_call_is_as_dear_as_it_can_be(served):
    server = served({"input_tokens": 0, "output_tokens": 1000}, *PRICES, "--max-tokens", 1000)
    with pytest.raises(CommandError, match=r"budget of \$0\.0550 is reached"):
        refine("--iterations", 1, "--budget", 0.055, model="paid")
    # A cent a call, and a reserve a little above that, while six generators wait to call.
    assert len(server.calls) == 4
    run = Run.objects.get()
    command("resume", run.pk, "--budget", 1, "--foreground")
    assert (report(run)["usage"]["cost"], len(server.calls)) == (pytest.approx(0.36), 36)


def test_a_reserve_that_is_not_used_goes_to_the_next_call(served):
    served({}, *PRICES)
    # Room for one reserve of about five cents, and twelve calls that cost far less.
    assert refine(*SHORT, "--budget", 0.06, model="paid").status == "done"


def test_a_server_that_reports_no_usage_cannot_slip_under_the_budget(served):
    server = served({"input_tokens": 0, "output_tokens": 0}, *PRICES)
    with pytest.raises(CommandError, match="is reached"):
        refine(*SHORT, "--budget", 0.1, model="paid")
    assert len(server.calls) == 2
    assert "no token counts for 2 calls" in " ".join(report(Run.objects.get())["warnings"])


def test_a_budget_in_calls_is_exact_and_raising_it_resumes(model):
    with pytest.raises(CommandError, match="budget of 2 calls is used up"):
        refine(*SHORT, "--budget-calls", 2)
    run = Run.objects.get()
    with pytest.raises(CommandError, match="used up"):
        command("resume", run.pk, "--foreground")
    assert len(model.requests) == 2
    command("resume", run.pk, "--budget-calls", 12, "--foreground")
    assert (report(run)["status"], len(model.requests)) == ("done", 12)


def test_a_request_lost_in_a_crash_counts_against_the_budget(model, nudges):
    run = refine(*SHORT, "--budget-calls", 12, foreground=False)
    past = timezone.now() - timedelta(minutes=1)
    Flight.objects.create(run=run, profile=run.profile, key="x", started_at=past, expires_at=past)
    with pytest.raises(CommandError, match="used up"):
        command("resume", run.pk, "--foreground")
    assert len(model.requests) == 11
    assert report(run)["unanswered"]["faults"] == {"lost in a crash": 1}
    command("resume", run.pk, "--no-budget", "--foreground")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--budget", 5, "--role-model", "manager=other"], "other has no prices"),
        (["--budget", "nan"], "from 0 to 1,000,000,000"),
        (["--budget", 0], "above 0"),
        (["--budget-calls", 0], "from 1"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(model, options, cause):
    second_model()
    set_profile(input_price=1, output_price=1)
    with pytest.raises(CommandError, match=cause):
        refine(*SHORT, *options)
    assert not Run.objects.exists()


def test_prices_entered_late_cost_the_earlier_calls_too(model):
    at_call(model, 1, raising(ProviderError("Stop.")))
    with pytest.raises(CommandError):
        refine(*SHORT)
    run = Run.objects.get()
    assert report(run)["usage"]["cost"] is None
    with pytest.raises(CommandError, match="no prices"):
        command("resume", run.pk, "--budget", 5)
    assert Run.objects.get().status == "paused"
    set_profile(input_price=3, output_price=7)
    command("resume", run.pk, "--budget", 5, "--foreground")
    assert report(run)["usage"]["cost"] == pytest.approx(12 * (10 * 3 + 2 * 7) / 1e6)


@pytest.mark.parametrize("options", [["--input-price", 1], ["--input-price", "inf", *PRICES[2:]]])
def test_half_a_price_list_is_refused(db, options):
    with pytest.raises(CommandError, match="price"):
        command("add_model", "half", "--provider", "anthropic", *options)


def test_the_estimate_of_the_papers_run_starts_nothing(model, nudges):
    command("load_topic", "war-narratives")
    set_profile(concurrency=50, requests_per_minute=100)
    arguments = ["refine", "--topic", "war-narratives", "--model", "fake", "--estimate"]
    assert "Up to 59,700 calls, cost unknown, about 9.9 hours" in command(*arguments)
    set_profile(requests_per_minute=None)
    # 36,900 calls at an assumed 5 seconds, 50 at a time.
    assert "36,900 calls, cost unknown, about 62 minutes" in command(*arguments, "--no-confirm")
    assert (Run.objects.count(), nudges, model.requests) == (0, [], [])


def wordy(request, content):
    def fill(part):
        if isinstance(part, dict):
            return {name: fill(value) for name, value in part.items()}
        if isinstance(part, list):
            return [fill(value) for value in part]
        return (
            f"{part[12:16]} {'some ' * (request.max_words * 3 // 4)}"
            if isinstance(part, str)
            else part
        )

    if request.role == "mediator":
        return {
            kpi: {
                side: [*range(1, 1 + picks["items"]["maximum"])][:5]
                for side, picks in part["properties"].items()
            }
            for kpi, part in request.schema["properties"].items()
        }
    return fill(content)


def test_a_races_estimate_is_within_a_tenth_of_what_a_wordy_model_then_uses(model):
    model.edit = wordy
    race = ("--strategy", "race", "--calls-per-generator", 200)
    run = refine(*SMALL, *race, "--no-confirm", foreground=False)
    found = estimate(run)
    command("resume", run.pk, "--foreground")
    sent = [tokens_in(each.system, each.user, json.dumps(each.schema)) for each in model.requests]
    assert (found.calls, found.input_tokens) == pytest.approx((len(sent), sum(sent)), rel=0.1)


def test_the_estimate_is_near_what_a_wordy_model_then_uses(model):
    model.edit = wordy
    set_profile(input_price=2, output_price=10)
    run = refine(*SMALL, "--iterations", 6, "--no-confirm", foreground=False)
    found = estimate(run)
    command("resume", run.pk, "--foreground")
    assert found.calls == len(model.requests)
    assert found.dollars == pytest.approx((2 * found.input_tokens + 10 * found.output_tokens) / 1e6)
    for line in found.lines:
        asked = [request for request in model.requests if request.role == line.role]
        sent = sum(tokens_in(each.system, each.user, json.dumps(each.schema)) for each in asked)
        assert line.input_tokens == pytest.approx(sent, rel=0.3), line.role
    # From now on it knows how long this model's replies are.
    assert estimate(run).output_tokens == 2 * found.calls


@pytest.mark.parametrize("other", [{"base_url": "http://127.0.0.1/own"}, {"temperature": 1.5}])
def test_the_same_model_served_otherwise_is_a_change_and_prices_no_earlier_call(model, other):
    at_call(model, 1, raising(ProviderError("Stop.")))
    with pytest.raises(CommandError):
        refine(*SHORT)
    second_model(model_id="fake-1", input_price=0, output_price=0, **other)
    run = Run.objects.get()
    command("resume", run.pk, "--model", "other", "--foreground")
    result = report(Run.objects.get())
    assert result["usage"]["cost"] is None
    assert "to fake-1 (openai-compatible) as set up in other." in result["warnings"][0]


def test_a_tiny_cost_is_not_shown_as_nothing():
    assert [dollars(each) for each in (0, 0.00004, 0.0002)] == ["$0.00", "$0.000040", "$0.0002"]
