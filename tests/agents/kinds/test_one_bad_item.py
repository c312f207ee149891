"""In each kind of run, a model always refuses one item."""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.checks.marks import marks_of
from agents.kinds.checks import steps as check_steps
from agents.kinds.pilot import steps as pilot_steps
from agents.material.posts.importing import import_posts
from agents.models import Panel, Run, Source
from agents.providers.base import ProviderError, TooLong
from agents.runs import control
from agents.runs.jobs import JOBS
from agents.runs.launch import Setup
from annotation.models import CounterNarrative, Study
from tests.agents.kinds.calibration.conftest import at_random
from tests.agents.kinds.claims.conftest import embedded  # noqa: F401
from tests.agents.kinds.judge.conftest import by_merit, choosing, draft
from tests.agents.kinds.judge.test_judging import people_judge
from tests.agents.runs.driving import at_call, raising, report, set_profile
from tests.agents.studying import csv_bytes, start, table
from tests.factories import command

BUILD = ("build_personas", "Real", "--topic", "moon")


@pytest.fixture
def asks_first(monkeypatch):
    """Commands launch as the admin does."""
    monkeypatch.setattr("agents.management.base.Setup", partial(Setup, asks_first=True))


@pytest.fixture
def pilot(moon, monkeypatch):
    monkeypatch.setattr(pilot_steps, "BATCH", 5)
    for key in "2345":
        moon.styles.create(key=key, name=f"Style {key}")
    return "generate_pilot", "--topic", "moon"


@pytest.fixture
def judge(model, tmp_path, monkeypatch):
    monkeypatch.setattr("agents.kinds.judge.inputs.JudgeInputs.pairs_a_step", 5)
    model.edit = choosing(by_merit)
    draft(tmp_path, claims=3)
    return "judge_pairs", "--study", "systems"


@pytest.fixture
def calibration(judge, model):
    study = Study.objects.get()
    people_judge(study)
    Panel.objects.update(topic=study.topic)
    Panel.objects.get().personas.filter(pseudonym="Reader c").delete()
    model.edit = at_random
    return "calibrate", "--study", "systems", "--max-pairs", 10


@pytest.fixture
def personas(moon):
    authors = "ash", "birch", "cedar"
    rows = [(name, f"<{name}{n}a {name}{n}b {name}{n}c>") for name in authors for n in range(18)]
    import_posts(csv_bytes(("author", "text"), *rows), "posts.csv", moon)
    return BUILD


@pytest.fixture
def fidelity(personas, model, monkeypatch):
    monkeypatch.setattr("agents.kinds.fidelity.steps.PERSONAS_A_STEP", 2)
    start(*BUILD).built_panel.personas.filter(pseudonym="Author 1").update(summary="Refused.")
    return "check_fidelity", "--topic", "moon", "--posts-each", 2


@pytest.fixture
def claims(embedded):  # noqa: F811
    return "extract_claims", "--topic", "moon"


@pytest.fixture
def checks(moon, model, monkeypatch):
    monkeypatch.setattr(check_steps, "BATCH", 4)
    monkeypatch.setattr(check_steps, "WORTH_PROBING", 3)
    for claim in moon.claims.all():
        Source.objects.create(claim=claim, title="Sample log", passage="The Moon is rock.")
    model.edit = lambda request, content: {"statements": []}
    return "check_texts", "--topic", "moon", "--status", "approved"


def rows(name, *columns):
    """How many of a table's rows hold each value of the columns."""
    return lambda run: dict(Counter(" ".join(str(r[c]) for c in columns) for r in table(run, name)))


def facts_checked(run):
    marks = marks_of(CounterNarrative.objects.all()).values()
    return report(run)["marks"][0]["checked"], sum(each.failed for each in marks)


def pairs_and_personas(run):
    found = report(run)
    return found["pairs_compared"], found["pairs_unanswered"], found["n_personas"]


def meetings(run):
    found = report(run)
    return sum(row["n"] for row in found["model_leaderboard"]), found["pairs_unanswered"]


def answers(run):
    [overall] = report(run)["fidelity"]
    return overall["n"], overall["n_personas"]


def drafts(run):
    return [bool(row["draft"]) for row in report(run)["clusters"]]


class Case(NamedTuple):
    kind: str
    # A prompt that holds all these words is refused.
    refused: tuple[str, ...]
    named: str
    refusals: int
    measure: Callable
    without: object
    whole: object
    methods: str

    def refuses(self, asked):
        return all(words in f"{asked.system}\n{asked.user}\n" for words in self.refused)


CASES = {
    "pilot": Case(
        "pilot",
        ("cheese 1.",),
        "Claim 1: “The Moon is cheese 1.”",
        9,
        rows("texts", "claim"),
        {"2": 5},
        {"1": 5, "2": 5},
        "a model was to write one",
    ),
    # A verdict counts for two systems, on each of three KPIs.
    "judge, a claim": Case(
        "judge",
        ("Bats are 1.",),
        "Claim 2: “Bats are 1.”",
        9,
        meetings,
        (72, 6),
        (108, 0),
        "6 pairs had no verdict",
    ),
    "judge, a text": Case(
        "judge",
        ("Bats are 1.", "0.\n"),
        "texts secret-id-0 and",
        18,
        meetings,
        (90, 3),
        (108, 0),
        "3 pairs had no verdict",
    ),
    "calibration, a claim": Case(
        "calibration",
        ("Bats are 1.",),
        "Claim 2: “Bats are 1.”",
        9,
        pairs_and_personas,
        (7, 3, 2),
        (10, 0, 2),
        "3 pairs had no verdict",
    ),
    "calibration, a persona": Case(
        "calibration",
        ("summary b",),
        "The persona “Reader b”",
        36,
        pairs_and_personas,
        (10, 0, 1),
        (10, 0, 2),
        "a panel of 1 ",
    ),
    "fidelity": Case(
        "fidelity",
        ("Refused.",),
        "The persona “Author 1”",
        12,
        answers,
        (8, 2),
        (12, 3),
        "8 valid answers of 8",
    ),
    "personas": Case(
        "personas",
        ("<ash",),
        "The persona “Author 1”",
        3,
        lambda run: run.built_panel.personas.count(),
        2,
        3,
        "We left out 1 author",
    ),
    "claims": Case(
        "claims",
        ("goldfish",),
        "Cluster 1 (16 posts)",
        3,
        drafts,
        [False, True, True],
        [True] * 3,
        "drafted a claim for 2 clusters",
    ),
    "checks, a claim": Case(
        "checks",
        ("cheese 1.",),
        "Claim 1: “The Moon is cheese 1.”",
        9,
        facts_checked,
        (6, 6),
        (12, 0),
        "The facts of 6 of them went unchecked",
    ),
    "checks, a text": Case(
        "checks",
        ("Answer 1-1.",),
        "the facts of text 1",
        3,
        facts_checked,
        (11, 1),
        (12, 0),
        "The facts of 1 of them went unchecked",
    ),
}


@pytest.mark.usefixtures("asks_first")
@pytest.mark.parametrize("relents", [False, True], ids=["left out", "tried again"])
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_rest_goes_on_and_nothing_is_paid_for_twice(case, relents, request, model):
    arguments, answer = request.getfixturevalue(case.kind), model.edit
    is_refused = case.refuses
    model.edit = lambda asked, content: "No." if is_refused(asked) else answer(asked, content)
    model.requests.clear()
    with pytest.raises(CommandError, match="Finish without these"):
        start(*arguments)
    run = Run.objects.first()
    assert case.named in str(run.stalls.first())
    assert sum(map(is_refused, model.requests)) == case.refusals
    paid = len(model.requests)

    if relents:
        model.edit = answer
        run = start("resume", run.pk, model=None)
        assert all(map(is_refused, model.requests[paid:]))
        assert (case.measure(run), run.stalls.count()) == (case.whole, 0)
    else:
        run = start("resume", run.pk, "--finish-without", model=None)
        assert (case.measure(run), len(model.requests)) == (case.without, paid)
        assert case.methods in command("run_report", run.pk, "--format", "methods")
    assert len({asked.seed for asked in model.requests}) == len(model.requests)
    done, total = JOBS[run.kind].progress(run)
    assert done == total


@pytest.mark.parametrize(
    "name",
    ["judge, a text", "calibration, a claim", "fidelity", "personas", "claims", "checks, a text"],
)
def test_a_script_is_not_stopped_by_what_its_run_can_spare(name, request, model):
    case = CASES[name]
    arguments, answer = request.getfixturevalue(case.kind), model.edit
    model.edit = lambda asked, content: "No." if case.refuses(asked) else answer(asked, content)
    run = start(*arguments)
    assert (run.status, case.measure(run)) == ("done", case.without)
    assert any("Left out" in warning for warning in report(run)["warnings"])


@pytest.mark.usefixtures("asks_first")
@pytest.mark.parametrize("name", [name for name in CASES if name != "calibration, a persona"])
def test_a_prompt_that_is_too_long_strands_no_run(name, request, model):
    case = CASES[name]
    arguments, answer = request.getfixturevalue(case.kind), model.edit
    refuse = raising(TooLong("It is over the context."))
    model.edit = lambda asked, content: refuse() if case.refuses(asked) else answer(asked, content)
    with pytest.raises(CommandError, match="It is over the context"):
        start(*arguments)
    run = start("resume", Run.objects.first().pk, "--finish-without", model=None)
    assert case.measure(run) == case.without


def test_a_script_is_stopped_where_half_the_panel_is_refused(calibration, model):
    model.edit = lambda asked, content: "No." if "summary b" in asked.system else content
    with pytest.raises(CommandError, match="Finish without these"):
        start(*calibration)


@pytest.mark.parametrize("kind", ["pilot", "judge", "fidelity", "personas", "checks"])
def test_a_run_that_would_be_empty_cannot_finish_without(kind, request, model):
    arguments = request.getfixturevalue(kind)
    model.edit = lambda asked, content: "No."
    with pytest.raises(CommandError, match="would have no result"):
        start(*arguments)
    with pytest.raises(CommandError, match="All the work of run"):
        start("resume", Run.objects.first().pk, "--finish-without", model=None)


@pytest.mark.parametrize(("kind", "batch"), [("pilot", 5), ("judge", 10)])
def test_a_model_that_breaks_midway_pauses_the_run_at_once(kind, batch, request, model, moon):
    arguments, answer = request.getfixturevalue(kind), model.edit
    moon.techniques.create(key="2", name="Question", definition="Ask.")
    set_profile(concurrency=1)
    model.edit = lambda asked, content: (
        answer(asked, content) if len(model.requests) < batch + 4 else "No."
    )
    with pytest.raises(CommandError, match="The work stalled"):
        start(*arguments)
    assert Run.objects.get().calls.exclude(problem="").count() <= 2 * batch * 3


def test_a_script_leaves_nothing_out_for_a_model_that_breaks_late(judge, model, monkeypatch):
    monkeypatch.setattr("agents.kinds.judge.inputs.JudgeInputs.pairs_a_step", 3)
    set_profile(concurrency=1)
    answer, working = model.edit, 2 * 12
    model.edit = lambda asked, content: (
        answer(asked, content) if len(model.requests) < working else "No."
    )
    with pytest.raises(CommandError, match="Most recent replies were unusable"):
        start(*judge)
    model.edit = answer
    assert meetings(start("resume", Run.objects.get().pk, model=None)) == (108, 0)


def cancelled_after(calls, arguments, model):
    answer = model.edit
    set_profile(concurrency=1)
    at_call(model, calls, raising(ProviderError("Stop.")))
    stop = model.edit
    model.edit = lambda asked, content: answer(asked, stop(asked, content))
    with pytest.raises(CommandError, match="Stop"):
        start(*arguments)
    run = Run.objects.first()
    control.cancel(run)
    assert (len(model.requests), run.message) == (calls, "")
    return run


def test_a_cancelled_panel_keeps_its_summaries_and_builds_no_half_panel(personas, model):
    run = cancelled_after(2, personas, model)
    paid = [json.loads(call.reply)["summary"] for call in run.calls.order_by("pk")]
    assert [row["summary"] for row in table(run, "summaries")] == paid
    assert not Panel.objects.filter(name="Real").exists()
    assert paid[0] not in str(report(run))


def test_a_cancelled_extraction_keeps_its_drafts_for_review(claims, model, admin_client):
    run = cancelled_after(2, claims, model)
    assert drafts(run) == [True, True, False]
    review = reverse("admin:run_claims", args=[run.pk])
    assert review in admin_client.get(reverse("admin:run", args=[run.pk])).text
    assert admin_client.get(review).status_code == 200
    command("review_claims", run.pk, "--accept-rest")
    assert run.clusters.exclude(claim=None).count() == 2


def test_a_cancelled_check_keeps_the_verdicts_that_it_paid_for(checks, model):
    run = cancelled_after(2, checks, model)
    assert (facts_checked(run), JOBS[run.kind].progress(run)) == ((2, 0), (2, 12))
