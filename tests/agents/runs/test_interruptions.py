"""One run, with every role and a confirmation, stopped at each of its calls."""

from collections import Counter

import pytest
from django.db import connection

from agents.kinds.refinement.launch import create_refinement
from agents.loop.plan import Rules
from agents.models import Iteration, ModelProfile, PromptVersion, Rating
from agents.roles.crew import ATTEMPTS
from agents.runs import control, engine, lease, stalls
from agents.runs.reports.report import run_report
from tests.agents.refusing import refuse
from tests.agents.runs.driving import set_profile

# Two generators, each with two iterations, a round of summaries and two draws to confirm.
CALLS = 2 * (2 * 5 + 2 + 2 * 2 * 3)
PAPER = Rules(iterations=2, summary_every=2, confirmation_texts=2)
# An opening, two full heats, a small one, and a last retest.
RACE = Rules(strategy="race", calls_per_generator=41, confirmation_texts=2)


def start(topic, rules):
    profile, kpis = ModelProfile.objects.get(name="fake"), [topic.kpis.first()]
    return create_refinement(topic, profile, topic.panels.get(), topic.claims.all(), kpis, rules)


def work(run):
    engine.work(lease.claim(run.pk), go_on=lambda run: True)
    engine.stopping.clear()
    run.refresh_from_db()


def outcome(run):
    def rows(model, path, *fields):
        found = model.objects.filter(**{f"{path}__run": run})
        return sorted(map(repr, found.values_list(f"{path}__number", *fields)))

    return {
        "generators": run_report(run)["generators"],
        "heats": list(run.generators.values_list("heats", "best_prompt")),
        "stalls": list(run.stalls.values_list("item", "part", "reason", "left_out")),
        "calls": sorted(run.calls.values_list("key", "system", "user", "reply", "problem")),
        "iterations": rows(Iteration, "generator", "text", "feedback", "summaries", "rewrite"),
        "prompts": rows(PromptVersion, "generator", "number", "guidance"),
        "ratings": rows(Rating, "iteration__generator", "persona", "kpi_slug", "score", "good"),
    }


def go_on(run):
    (control.finish_without if stalls.awaits_decision(run) else control.resume)(run)
    work(run)


@pytest.mark.parametrize("how", ["pause", "shutdown", "crash"])
@pytest.mark.parametrize(
    ("rules", "refused", "calls"),
    [
        (PAPER, [], CALLS),
        (PAPER, ["1"], CALLS // 2 + ATTEMPTS),
        # The opening of the refused claim has two texts.
        (RACE, ["1"], 41 + 2 * 2 * 3 + 2 * ATTEMPTS),
    ],
)
def test_a_run_stopped_at_every_call_equals_one_that_never_stopped(
    moon, model, how, rules, refused, calls
):
    moon.panels.get().personas.last().delete()
    refuse(model, *refused)
    answer, whole = model.edit, start(moon, rules)
    work(whole)
    if refused:
        go_on(whole)
    expected = outcome(whole)
    assert [row["claim"] for row in expected["generators"] if not row["confirmation"]] == refused

    set_profile(concurrency=1)
    run, lost = start(moon, rules), set()

    def interrupt(request, content):
        if how == "pause":
            control.pause(run)
            connection.close()
        elif how == "shutdown":
            engine.stopping.set()
        elif request.seed not in lost:
            lost.add(request.seed)
            raise MemoryError
        return answer(request, content)

    model.edit, model.requests, stops = interrupt, [], 0
    work(run)
    while run.status != "done":
        stops += 1
        assert stops <= calls + len(refused)
        go_on(run)

    assert stops >= calls - 1
    assert outcome(run) == expected
    assert sorted(Counter(request.seed for request in model.requests).values()) == [1] * calls
