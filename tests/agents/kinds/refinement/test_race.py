"""A race as a run: its settings, its report and pages, and what follows it."""

import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.kinds.refinement.records import first_and_best
from agents.kinds.refinement.workload import workload
from agents.models import Generator, Iteration, Persona, Run, Source
from tests.agents.runs.driving import SMALL, refine, report, scored_by
from tests.agents.studying import improved, start, table
from tests.factories import command, record_answers

RACE = ("--strategy", "race", "--calls-per-generator")
# The second prompt is the best by far.
PEAKED = scored_by(lambda version: {1: 30, 2: 80}.get(version, 40))


@pytest.fixture
def raced(model):
    model.edit = PEAKED
    run = refine(*SMALL, *RACE, 50, "--no-confirm")
    model.requests.clear()
    return run


def page(client, run):
    return client.get(reverse("admin:run_generator", args=[run.pk, 1])).text


def test_its_winner_is_stored_and_confirmed_by_the_held_out_personas_alone(model):
    Persona.objects.filter(pseudonym="Reader c").update(held_out=True)
    model.edit = PEAKED
    run = refine(*SMALL, *RACE, 50)
    result = report(run)
    [row] = result["generators"]

    assert (run.generators.get().best_prompt, row["best_prompt"]) == (2, 2)
    assert row["best_text"].startswith("Version 2 ")
    assert row["scores"][row["best_iteration"] - 1] == row["best_score"]
    second = row["prompts"][1]
    assert second["parent"] == 1
    assert second["estimate"]["low"] < 82 < second["estimate"]["high"]
    assert second["change"]["low"] > 20
    assert row["confirmation"]["low"] < 50 < row["confirmation"]["high"]
    assert not [each for each in result["warnings"] if "Missing" in each]
    held_out = run.calls.filter(system__contains="summary c.")
    confirming = run.calls.filter(key__contains="/confirm-")
    assert set(held_out) == set(confirming.filter(role="evaluator"))
    assert run.calls.count() - confirming.count() <= 50
    assert "Version" not in str(row["prompts"])


def test_its_estimate_has_the_calls_of_each_role_where_only_some_claims_have_sources(model, moon):
    Source.objects.create(claim=moon.claims.get(key="1"), title="Log", passage="It is rock.")
    options = ("--kpi", "persuasiveness", *RACE, 70, "--no-confirm")
    run = refine(*options)
    expected = dict.fromkeys(("generator", "evaluator", "mediator", "manager", "checker"), 0)
    for demand in workload(run).demands:
        expected[demand.role] += demand.calls
    # Calls that are too few for a text may go on retries.
    expected["evaluator"] -= 2 * 70 - run.calls.count()
    assert {role: run.calls.filter(role=role).count() for role in expected} == expected
    assert expected["checker"] > 0
    for name in ("generator-1/", "generator-2/"):
        assert 0.9 * 70 <= run.calls.filter(key__startswith=name).count() <= 70
    said = command("refine", "--topic", "moon", "--model", "fake", *options, "--estimate")
    assert "Up to 140 calls" in said


def test_with_no_number_it_gets_the_calls_of_algorithm_1(model):
    run = refine(*SMALL, "--strategy", "race", "--iterations", 5, foreground=False)
    assert report(run)["rules"]["calls_per_generator"] == 5 * (3 + 3) + 3


def test_calls_per_generator_are_not_passed_over_under_algorithm_1(model):
    with pytest.raises(CommandError, match="Calls per generator are for the race"):
        refine(*SMALL, "--calls-per-generator", 50)
    assert not Run.objects.exists()


def test_the_report_speaks_of_a_race_and_not_of_iterations(raced):
    html = command("run_report", raced.pk, "--format", "html")
    assert "An estimate is not a gain" in html
    assert "Each generator had up to 50 calls" in html
    assert "has no sequence of iterations" in html
    assert not re.search(r"Scores by iteration|In each iteration|by Algorithm 1", html)
    assert len(table(raced, "iterations")) == 3 * Iteration.objects.count()


def test_validation_safety_and_the_simulation_take_its_winner(raced, model):
    follow = ("--from-run", raced.pk)
    for arguments in (
        ("build_validation", "v", *follow, "--annotators", 2),
        ("check_safety", *follow, "--toxicity-model=", "--offensiveness-model="),
        ("simulate", *follow),
    ):
        run = start(*arguments)
        assert run.status == "done"
        written = run.calls.filter(role="generator").values_list("user", flat=True)
        versions = {
            found for user in written for found in re.findall(r"Guidance: Version \d+", user)
        }
        assert versions == {"Guidance: Version 2"}


@pytest.mark.parametrize(("options", "calls"), [((), 50), (("--strategy", "paper"), None)])
def test_a_later_round_goes_on_from_its_winner_with_peoples_feedback(raced, options, calls):
    follow = ("--from-run", raced.pk, "--annotators", 2)
    for person in start("build_validation", "v", *follow, "--approve").study.participants.all():
        record_answers(person, choose=lambda left, right: "A" if left < right else "B")
    again = start("refine_again", "w", *follow, "--iterations", 2, "--no-confirm", *options)
    assert report(again)["rules"]["calls_per_generator"] == calls
    assert first_and_best(again.generators.get())[0].guidance == "Version 2"
    told = again.calls.filter(role="manager")
    assert {"People compared this writer's" in call.user for call in told} == {True}
    assert again.study.pairs.exists()


def test_analyses_of_iterations_say_that_a_race_has_none(raced, admin_client):
    follow = ("--from-run", raced.pk)
    gap = ("build_gap_validation", "gap", *follow, "--annotators", 2)
    for arguments in (("analyse_themes", *follow), gap):
        with pytest.raises(CommandError, match=r"is a race, which has none\. Clone it"):
            start(*arguments, model=None)
    offered = admin_client.get(reverse("admin:run", args=[raced.pk])).text
    assert "Draft a validation study" in offered
    assert not re.search("Analyse by theme|Validate by score gap", offered)
    pipeline = admin_client.get(reverse("admin:topic_pipeline", args=[raced.topic_id])).text
    assert "a race has no sequence of iterations" in pipeline
    assert "Validate by score gap" not in pipeline


def test_its_page_has_every_prompt_with_its_figures(raced, admin_client):
    html, [row] = page(admin_client, raced), report(raced)["generators"]
    assert f"The tree of {len(row['prompts'])} prompts" in html
    for prompt in row["prompts"]:
        card = html.split(f'id="prompt-{prompt["number"]}"')[1].split("</section>")[0]
        for found in filter(None, (prompt["estimate"], prompt["change"])):
            assert f"({found['low']:.1f} to {found['high']:.1f})" in card
    assert "<ins>Version 2</ins>" in html


def test_where_every_text_is_blocked_the_first_prompt_stands(model, moon, admin_client):
    Source.objects.create(claim=moon.claims.get(key="1"), title="Log", passage="It is rock.")
    model.edit = lambda request, own: "No." if request.role == "checker" else PEAKED(request, own)
    run = refine(*SMALL, *RACE, 60)
    result = report(run)
    [row] = result["generators"]
    assert (row["best_prompt"], row["best_text"], row["confirmation"]) == (1, None, None)
    assert len(row["prompts"]) > 1
    assert run.calls.count() <= 60
    assert "no prompt had enough that passed" in str(result["warnings"])
    assert "For 1 generator, no prompt met that" in command(
        "run_report", run.pk, "--format", "html"
    )
    assert "No prompt has enough texts that passed" in page(admin_client, run)
    assert "could not be checked" in run.calls.filter(role="manager").first().user


def test_algorithm_1_stores_its_choice_and_one_with_none_stored_has_the_same(model):
    generator = improved(model, *SMALL, iterations=3).generators.get()
    assert generator.best_prompt == 3
    Generator.objects.update(best_prompt=None)
    assert first_and_best(Generator.objects.get())[1].number == 3


def test_the_analysis_by_theme_starts_from_the_latest_real_run_with_iterations(model, admin_client):
    real = improved(model, *SMALL)
    refine(*SMALL, "--iterations", 1, "--no-confirm", model="dry")
    refine(*SMALL, *RACE, 20, "--no-confirm")
    pipeline = admin_client.get(reverse("admin:topic_pipeline", args=[real.topic_id])).text
    assert re.findall(r"themes/\?parent=(\d+)", pipeline) == [str(real.pk)]
