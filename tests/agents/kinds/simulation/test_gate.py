"""Texts that fail the gate, and claims that stall, leave the conditions comparable."""

import re
from collections import Counter

import pytest
from django.core.management import CommandError

from agents.models import Run
from agents.runs import control
from agents.runs.engine import keep_paid
from annotation.models import CounterNarrative, Study
from tests.agents.checks.deciding import finish, methods, run_page, stalled
from tests.agents.checks.test_gate import CONTRADICTION, FACT, SUPPORT
from tests.agents.runs.driving import report
from tests.agents.studying import improved, start, table
from tests.factories import command

pytestmark = pytest.mark.usefixtures("lone_persona")

ONE_KPI = ("--kpi", "persuasiveness")
GATED = (*ONE_KPI, "--toxicity", "original")
ALONE = {"1": 90, "2": 40}
LOWERED_BY = {"vanilla": 10, "refined": 30}


@pytest.fixture(autouse=True)
def rude_is_toxic(monkeypatch):
    def classify(classifier, name, texts):
        return [{"toxicity": 0.9 if "Rude" in text else 0.1} for text in texts]

    monkeypatch.setattr("agents.checks.gates.classify", classify)


def plant(model, rude=(), refuses=lambda request, claim: False):
    """A text reads like "vanilla 1 2": its side, its claim and its number. `rude` names some."""
    written = Counter()

    def edit(request, content):
        prompt = request.system + request.user
        claim = re.search(r"cheese (\d)", prompt)[1]
        if refuses(request, claim):
            return "No."
        if request.role == "checker":
            return {"statements": [CONTRADICTION if "Rude" in request.user else SUPPORT]}
        if request.role == "claim_rater":
            side = re.search("vanilla|refined", prompt)
            return {"score": ALONE[claim] - (LOWERED_BY[side[0]] if side else 0)}
        side = "refined" if request.role == "generator" else "vanilla"
        written[side, claim] += 1
        text = f"{side} {claim} {written[side, claim]}"
        return {"reply": f"Rude {text}" if text.startswith(tuple(rude)) else text}

    model.edit = edit


def means(run):
    return [(row["condition"], row["n"], row["mean"]) for row in report(run)["conditions"]]


def test_blocked_texts_are_not_shown_and_claims_still_count_alike(model, admin_client):
    parent = improved(model, *GATED)
    plant(model, rude=("refined 1 1", "refined 1 2", "vanilla 2 1"))
    run = start("simulate", "--from-run", parent.pk)
    assert not [r for r in model.requests if r.role == "claim_rater" and "Rude" in r.user]
    # Over ratings, refined would be (60 + 3 * 10) / 4, and seem far better than it is.
    assert means(run) == [("control", 2, 65), ("vanilla", 5, 55), ("refined", 4, 35)]
    found = report(run)
    assert [row["difference"] for row in found["differences"]] == [-10, -30, -20]
    assert [(row["checked"], row["blocked"]) for row in found["gate"]] == [(6, 1), (6, 2)]
    assert found["progress"]["done"] == found["progress"]["total"]
    for row in table(run, "texts"):
        is_rude = "Rude" in row["text"]
        assert (row["blocked"], row["shown"]) == (is_rude, not is_rude)
        assert row["gate"].startswith("Its toxicity is 0.900" if is_rude else "Not blocked")
    tally = "blocked 1 of 6 vanilla texts and 2 of 6 refined texts"
    assert tally in methods(run)
    assert tally in admin_client.get(run_page(run)).text
    assert "Rude vanilla 2 1" in command("run_report", run.pk, "--format", "html")

    command("build_comparison", "both", "--from-run", run.pk, "--annotators", 1, "--approve")
    pairs = Study.objects.get().pairs.values_list("first__text", "gold__text")
    assert sorted(pairs) == [
        ("vanilla 1 1", "refined 1 3"),
        ("vanilla 2 2", "refined 2 1"),
        ("vanilla 2 3", "refined 2 2"),
    ]
    assert not Study.objects.get().drafted_texts.filter(checks=None)


@pytest.mark.parametrize("side", ["vanilla", "refined"])
def test_a_claim_with_one_side_all_blocked_is_rated_in_no_condition(model, side):
    parent = improved(model, *GATED)
    plant(model, rude=[f"{side} 1"])
    run = start("simulate", "--from-run", parent.pk, "--texts-each", 2)
    assert means(run) == [("control", 1, 40), ("vanilla", 2, 30), ("refined", 2, 10)]
    assert report(run)["unrated"] == [{"claim": "1", "kpi": "persuasiveness"}]
    assert "scored 1 claim from" in methods(run)


def test_with_everything_blocked_the_report_says_so(model, admin_client):
    parent = improved(model, *GATED)
    plant(model, rude=["vanilla"])
    run = start("simulate", "--from-run", parent.pk, "--texts-each", 1)
    assert "so none was rated" in admin_client.get(run_page(run)).text
    assert "blocked 2 of 2 vanilla texts" in methods(run)
    with pytest.raises(CommandError, match="no vanilla and refined texts that passed"):
        command("build_comparison", "both", "--from-run", run.pk, "--annotators", 1)


def test_facts_are_checked_on_both_sides_and_are_in_the_estimate(model, moon):
    parent = improved(model, *ONE_KPI)
    parent.inputs["sources"] = {moon.claims.get(key="1").pk: [{"title": "Log", "text": FACT}]}
    parent.save()
    plant(model)
    options = ("--from-run", parent.pk, "--texts-each", 2)
    estimate = command("simulate", *options, "--model=fake", "--estimate")
    assert f"{start('simulate', *options).calls.count()} calls" in estimate
    plant(model, rude=("vanilla 1 1", "refined 1 2", "refined 2"))
    found = report(start("simulate", *options))
    assert [row["text"] for row in found["blocked_texts"]] == [
        "Rude vanilla 1 1",
        "Rude refined 1 2",
    ]


def test_a_long_vanilla_text_within_its_characters_is_not_blocked(model):
    parent = improved(model, *GATED, "--claim", "1")
    plant(model)
    edit = model.edit
    model.edit = lambda r, c: {"reply": "no " * 60} if r.role == "vanilla_writer" else edit(r, c)
    assert report(start("simulate", "--from-run", parent.pk, "--texts-each", 1))["unrated"] == []


def test_a_simulation_from_before_the_gate_resumes_as_it_was(model):
    parent = improved(model, *GATED)
    plant(model, rude=["refined"])
    command("simulate", "--from-run", parent.pk, "--model=fake", "--texts-each=1")
    run = Run.objects.first()
    for newer in ("checks", "sources", "chosen_claims"):
        del run.inputs[newer]
    run.save()
    start("resume", run.pk, model=None)
    assert means(run) == [("control", 2, 65), ("vanilla", 2, 55), ("refined", 2, 35)]
    assert {row["gate"] for row in table(run, "texts")} == {"not checked"}
    with pytest.raises(CommandError, match="have not been checked"):
        command("build_comparison", "both", "--from-run", run.pk, "--annotators", 1, "--approve")


@pytest.mark.parametrize("role", ["generator", "vanilla_writer", "claim_rater"])
def test_a_refused_claim_leaves_every_condition_and_is_not_paid_for_again(model, role):
    parent = improved(model, *ONE_KPI)
    plant(model, refuses=lambda request, claim: (request.role, claim) == (role, "1"))
    run = stalled("simulate", "--from-run", parent.pk, "--texts-each", 2)
    assert [str(each) for each in run.stalls.all()] == ["Claim 1: “The Moon is cheese 1.”"]
    paid = len(model.requests)
    assert means(finish(run)) == [("control", 1, 40), ("vanilla", 2, 30), ("refined", 2, 10)]
    assert len(model.requests) == paid
    command("build_comparison", "both", "--from-run", run.pk, "--annotators", 1)
    assert set(Study.objects.get().pairs.values_list("claim__key", flat=True)) == {"2"}


def test_a_generator_that_its_refinement_left_out_is_rated_in_no_condition(model):
    parent = improved(model, *ONE_KPI, "--kpi", "shareability")
    parent.generators.filter(claim__key="1", kpi__slug="shareability").update(stage="refining")
    plant(model)
    options = ("--from-run", parent.pk, "--texts-each", 1)
    estimate = command("simulate", *options, "--model=fake", "--estimate")
    run = start("simulate", *options)
    assert [n for _, n, _ in means(run)] == [2, 2, 2, 1, 1, 1]
    assert f"{run.calls.count()} calls" in estimate
    assert list(report(start("simulate", *options, "--claim", "1"))["questions"]) == [ONE_KPI[1]]


def test_by_condition_a_refused_claim_is_soon_set_aside_and_is_not_described(model, admin_client):
    CounterNarrative.objects.update(condition="ours")
    CounterNarrative.objects.filter(claim__key="1", key="1").update(condition="rare")
    plant(model, refuses=lambda request, claim: claim == "1")
    run = finish(stalled("simulate", "--topic", "moon"))
    # Of its 21 ratings, 12 are tried, three times each.
    assert run.calls.exclude(problem="").count() == 36
    found = report(run)
    assert [(r["condition"], r["n_texts"]) for r in found["text_conditions"]] == [("ours", 6)]
    assert (found["n_claims"], {row["mean"] for row in found["conditions"]}) == (1, {40})
    assert "We used 6 approved texts in 1 condition" in methods(run)
    assert {(row["claim"], row["shown"]) for row in table(run, "texts")} == {("1", 0), ("2", 1)}
    assert "no text on these claims from “rare”" in admin_client.get(run_page(run)).text


def test_cancelling_keeps_every_paid_text(model):
    parent = improved(model, *GATED)
    plant(model)
    run = stalled("simulate", "--from-run", parent.pk, "--budget-calls", 5)
    control.cancel(run)
    keep_paid(run.pk)
    rows = table(run, "texts")
    assert len({row["text"] for row in rows}) == len(rows) == len(model.requests) == 5
    assert {(row["shown"], row["gate"]) for row in rows} == {(0, "not checked")}
