"""A profile's limits over several runs, and generators side by side."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from agents.loop import parallel
from agents.models import Flight, Iteration, ModelProfile, Run
from agents.providers.base import TransientError
from agents.runs import control, engine, lease
from agents.runs.calls.limits import Limiter
from agents.tasks import advance_run
from tests.agents.runs.driving import SHORT, SMALL, at_call, raising, refine, report, set_profile
from tests.factories import command
from tests.running import wait_for


def work(run):
    try:
        engine.work(lease.claim(run.pk), go_on=lambda run: True)
    finally:
        connection.close()


def around_each_call(model, before):
    answer = model.complete
    model.complete = lambda request: before(request) or answer(request)


def test_runs_share_a_profiles_slots_and_none_is_starved(model, nudges):
    set_profile(concurrency=2)
    large = refine("--iterations", 3, "--no-confirm", foreground=False)
    small = refine(*SMALL, "--iterations", 1, foreground=False)
    inside, peaks = [], []

    def linger(request):
        inside.append(request)
        peaks.append(len(inside))
        time.sleep(0.02)
        inside.pop()

    around_each_call(model, linger)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(work, large)
        wait_for(lambda: model.requests)
        work(small)
        answered = large.calls.count()
        first.result()
    assert max(peaks) == 2
    assert answered < large.calls.count() - 10
    assert (set(Run.objects.values_list("status", flat=True)), Flight.objects.count()) == (
        {"done"},
        0,
    )


def test_the_rate_holds_over_two_runs(model, nudges):
    set_profile(requests_per_minute=600)
    runs = [refine(*SMALL, "--iterations", 1, foreground=False) for _ in range(2)]
    started = time.monotonic()
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, runs))
    # Only a lower bound: a slow machine cannot fail it.
    assert len(model.requests) == 12
    assert time.monotonic() - started >= 11 * 0.1


@pytest.mark.django_db
def test_the_tighter_of_the_two_rates_sets_the_wait():
    profile = ModelProfile(pk=1, concurrency=9, requests_per_minute=60, tokens_per_minute=6000)
    start = timezone.now()

    def gate(seconds):
        return Limiter(profile, 1, start + timedelta(seconds=seconds))

    gate(0).let_through(prompt_tokens=500)
    assert (gate(4.9).is_open(), gate(5).is_open()) == (False, True)
    gate(60).let_through(prompt_tokens=1)
    assert (gate(60.9).is_open(), gate(61).is_open()) == (False, True)


def test_retry_after_holds_back_the_other_calls_too(model, monkeypatch):
    set_profile(concurrency=1)
    times = []
    around_each_call(model, lambda request: times.append(time.monotonic()))
    at_call(model, 1, raising(TransientError("Slow down.", 0.5, fault="rate limit")))
    result = report(refine(*SMALL, "--iterations", 1))
    assert times[2] - times[1] >= 0.5
    assert (result["usage"]["calls"], result["unanswered"]["faults"]) == (6, {"rate limit": 1})


def test_a_quick_pause_and_resume_waits_for_the_call_in_flight(model, nudges):
    run = refine(*SHORT, foreground=False)
    sent, release = [], threading.Event()
    around_each_call(model, lambda request: sent.append(request) or (release.wait(30) and None))
    with ThreadPoolExecutor() as pool:
        old = pool.submit(work, run)
        wait_for(lambda: sent)
        control.pause(run)
        control.resume(run)
        new = pool.submit(work, run)
        time.sleep(0.5)
        release.set()
        old.result(), new.result()
    assert (report(run)["status"], len(sent)) == ("done", 12)


def test_of_two_replies_to_one_call_the_first_stands_and_both_are_counted(model, nudges):
    run = refine(*SHORT, foreground=False)

    def overtaken():
        """As if this worker had been frozen, and another had made the same call."""
        control.pause(run)
        key = run.flights.get().key
        run.calls.create(key=key, role="generator", reply="First.", finish="complete", seconds=1)
        connection.close()

    at_call(model, 0, overtaken)
    work(run)
    assert run.calls.get().reply == "First."
    assert report(run)["unanswered"]["faults"] == {"repeated": 1}
    assert "may have charged for 1 request" in " ".join(report(run)["warnings"])


def test_generators_run_side_by_side(model):
    set_profile(concurrency=6)
    together = threading.Barrier(6, timeout=30)
    around_each_call(
        model, lambda request: request.role == "generator" and together.wait() and None
    )
    assert refine("--iterations", 1).generators.filter(stage="done").count() == 6


def test_a_step_ends_when_its_time_is_up_and_the_next_takes_those_behind(
    model, nudges, monkeypatch
):
    monkeypatch.setattr(parallel, "STEP_SECONDS", 0)
    set_profile(concurrency=1)
    refine("--kpi", "shareability", "--iterations", 2, "--no-confirm", foreground=False)
    saved = []
    while nudges:
        advance_run(nudges.pop())
        saved.append(Iteration.objects.values_list("generator__number", "number").latest("pk"))
    assert saved == [(1, 1), (2, 1), (1, 2), (2, 2)]


def test_a_refused_claim_holds_up_no_other_and_one_resume_retries_all(model):
    def refuse(request, content):
        return "no" if request.role == "generator" and "cheese 1" in request.user else content

    model.edit = refuse
    with pytest.raises(CommandError, match="no usable text"):
        refine("--iterations", 2, "--no-confirm")
    run = Run.objects.get()
    assert [row["stage"] for row in report(run)["generators"]] == ["refining"] * 3 + ["done"] * 3
    model.edit = lambda request, content: content
    command("resume", run.pk, "--foreground")
    assert len(model.requests) == 6 * 12 + 3 * 3


def test_a_model_that_fails_everywhere_is_not_tried_on_every_generator(moon, model):
    for key in range(3, 21):
        moon.claims.create(key=key, text=f"The Moon is cheese {key}.")
    set_profile(concurrency=1)
    model.edit = lambda request, content: "no"
    with pytest.raises(CommandError, match="remains was not tried"):
        refine()
    # Of 180: within one claim's attempts of the 50 invalid replies that pause a run.
    assert 50 <= len(model.requests) <= 50 + 3 * 3
