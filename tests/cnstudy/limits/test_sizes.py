"""Numbers that are too large together, and larger ones that were stored before their limits."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from django.core.management import CommandError
from django.db import connection

from agents.models import ModelProfile, Run
from annotation.models import Study, Topic
from tests.cnstudy.limits.conftest import writes
from tests.forms import submit
from tests.release.using import analyst, command, researcher

pytestmark = pytest.mark.database

REFINE = "refine --topic bats --model dry"
# Each limit, a launch that is held to it, and the words after it in docs/runs.md.
SIZES = [
    ("agents.runs.starting.start.MOST_PLANNED_CALLS", REFINE, "calls"),
    ("agents.kinds.refinement.launch.MOST_GENERATORS", REFINE, "generators"),
    ("agents.runs.launch.MOST_ROWS", REFINE, "texts, prompts"),
    ("agents.kinds.pilot.launch.MOST_TEXTS", "launch pilot --topic bats --model dry", "texts to w"),
    ("agents.kinds.checks.launch.MOST_TEXTS", "check_texts --topic bats --model dry", "texts to c"),
    (
        "agents.kinds.simulation.by_condition.launch.MOST_RATINGS",
        "simulate --topic bats --model dry",
        "ratings",
    ),
    (
        "agents.kinds.refinement.follow_up.drafts.MAX_ASSIGNMENTS",
        "build_validation next --from-run 1 --annotators 3 --model dry",
        "assignments",
    ),
]


@pytest.mark.parametrize(("limit", "line", "words"), SIZES, ids=[size[2] for size in SIZES])
def test_a_launch_is_refused_one_past_each_size_that_the_docs_give(
    lab, monkeypatch, limit, line, words
):
    docs = (Path(__file__).parents[3] / "docs/runs.md").read_text()
    assert f"| {resolve_name(limit):,} | {words}" in docs

    def refusal(most):
        monkeypatch.setattr(limit, most)
        with writes() as statements, pytest.raises(CommandError) as error:
            command(*line.split())
        assert statements == []
        return [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", str(error.value))]

    size = max(refusal(0))
    assert sorted(refusal(size - 1)) == [size - 1, size]
    monkeypatch.setattr(limit, size)
    assert Run.objects.filter(pk=command(*line.split()), status="queued").exists()


def test_larger_stored_values_stay_while_the_rest_is_saved(lab):
    browser, api, large = researcher(lab["username"]), analyst(lab["token"]), 2_100_000_000
    Study.objects.filter(slug="half").update(anchor_pairs=large)
    command("edit_study", "half", "--debrief", "Thanks.")
    assert Study.objects.filter(slug="half", anchor_pairs=large, debrief="Thanks.").exists()

    profile = ModelProfile.objects.filter(name="dry")
    profile.update(max_tokens=large, timeout_seconds=1e9)
    page = f"/admin/agents/modelprofile/{profile.get().pk}/change/"
    assert submit(browser, page, concurrency=7).redirect_chain
    assert not submit(browser, page, max_tokens=large + 1).redirect_chain
    assert profile.filter(max_tokens=large, timeout_seconds=1e9, concurrency=7).exists()

    run = Run.objects.filter(pk=14)
    inputs = run.get().inputs
    inputs["rules"]["iterations"] = 10**6
    run.update(budget_dollars=1e12, inputs=inputs)
    assert browser.get("/admin/agents/run/14/").status_code == 200
    assert api.post("/api/v1/runs/14/resume/").status_code == 200
    assert submit(browser, "/admin/agents/run/14/budget/", budget_calls=9).redirect_chain
    assert not submit(browser, "/admin/agents/run/14/budget/", budget_dollars=2e12).redirect_chain
    assert run.filter(budget_dollars=1e12, budget_calls=9, status="queued").exists()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite could store it.")
def test_a_topic_keeps_a_larger_word_limit(lab):
    topic = Topic.objects.filter(slug="bats")
    topic.update(max_words=99_999)
    page = f"/admin/annotation/topic/{topic.get().pk}/change/"
    assert submit(researcher(lab["username"]), page, stance="One").redirect_chain
    analyst(lab["token"]).patch("/api/v1/topics/bats/", {"name": "Two"}, "application/json")
    assert topic.filter(max_words=99_999, stance="One", name="Two").exists()
