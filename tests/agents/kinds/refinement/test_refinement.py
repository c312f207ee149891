import pytest
from django.core.management import CommandError
from scipy import stats
from statsmodels.stats.multitest import multipletests

from agents.models import ModelProfile, Persona, PromptVersion, Rating, Run
from annotation.models import CounterNarrative, Judgment
from tests.agents.runs.driving import SMALL, refine, report, scored_by
from tests.factories import command


def test_the_prompt_that_produced_the_best_text_is_confirmed_blind(model):
    model.edit = scored_by(lambda version: {1: 30, 2: 70}.get(version, 50))
    run = refine(*SMALL, "--patience", 2)
    [row] = report(run)["generators"]

    assert (run.status, len(row["scores"]), row["best_iteration"]) == ("done", 4, 2)
    fresh = run.calls.filter(key__contains="confirm-best", role="generator")
    assert ["Guidance: Version 2" in call.user for call in fresh] == [True] * 10
    found = row["confirmation"]
    test = stats.ttest_ind(found["best_scores"], found["first_scores"], equal_var=False)
    assert (found["low"], found["high"]) == pytest.approx(tuple(test.confidence_interval()))
    assert found["low"] < 40 < found["high"]
    assert run.calls.filter(key__contains="confirm").count() == 20 * (1 + 3)

    # Its raters see the claim and the text, with no memory and no sign of which prompt wrote it.
    ratings = run.calls.filter(key__contains="confirm", role="evaluator")
    assert {len(call.user.splitlines()) for call in ratings} == {2}
    assert len({call.system for call in ratings}) == 3


def test_gains_are_corrected_across_generators(model, lone_persona):
    model.edit = scored_by(lambda version: 20 + 5 * version)
    result = report(refine("--kpi", "shareability", "--iterations", 2))
    found = [row["confirmation"] for row in result["generators"]]
    expected = multipletests([each["p"] for each in found], method="fdr_bh")[1]
    assert [each["p_adjusted"] for each in found] == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("slope", "options", "reason"),
    [(-10, [], "first prompt was the best"), (10, ["--no-confirm"], "No confirmation was asked")],
)
def test_no_confirmation_is_null_with_its_reason(model, lone_persona, slope, options, reason):
    model.edit = scored_by(lambda version: 50 + slope * version)
    run = refine(*SMALL, "--iterations", 2, *options)
    result = report(run)
    assert result["generators"][0]["confirmation"] is None
    assert reason in result["warnings"][0]
    assert "No gain is shown" in command("run_report", run.pk, "--format", "html")
    assert not run.calls.filter(key__contains="confirm").exists()


def test_a_manager_that_fails_leaves_the_first_prompt_best(model, lone_persona):
    model.edit = lambda request, content: "no" if request.role == "manager" else content
    run = refine(*SMALL, "--iterations", 6)
    assert (run.status, PromptVersion.objects.count()) == ("done", 1)
    assert report(run)["generators"][0]["confirmation"] is None


def test_missing_ratings_have_no_row_and_are_reported(model):
    model.edit = lambda request, content: "no" if "summary b" in request.system else content
    result = report(refine(*SMALL, "--iterations", 1))
    scores = Rating.objects.filter(kpi_slug="persuasiveness").values_list("score", flat=True)
    assert len(scores) == 2
    assert result["generators"][0]["scores"] == [sum(scores) / 2]
    assert result["usage"]["invalid"] == 3
    assert any("Missing: 1 rating" in warning for warning in result["warnings"])


def test_the_default_is_every_kpi_and_every_claim_outside_the_pilot_set(moon, nudges):
    command("load_topic", "war-narratives")
    command("refine", "--topic", "war-narratives", "--model", "dry")
    run = Run.objects.get()
    assert (run.generators.count(), len(run.inputs["readers"])) == (60, 18)
    assert (run.status, nudges) == ("queued", [run.pk])


def test_a_run_keeps_what_it_was_launched_with(moon, model, nudges):
    run = refine(*SMALL, "--iterations", 1, foreground=False)
    Persona.objects.update(summary="Edited.")
    moon.claims.update(text="Edited.")
    moon.kpis.update(definition="Edited.")
    command("resume", run.pk, "--foreground")
    assert len(model.requests) == 6
    assert not any("Edited." in request.system + request.user for request in model.requests)


def test_agents_write_nothing_that_people_see_and_reports_hold_no_private_material(model):
    model.edit = scored_by(lambda version: 20 * version)
    run = refine(*SMALL, "--iterations", 2, "--no-confirm")
    assert (CounterNarrative.objects.count(), Judgment.objects.count()) == (12, 0)
    for form in ("json", "html"):
        output = command("run_report", run.pk, "--format", form)
        assert not any(word in output for word in ("Private summary", "Reader a", "Aim for"))
        assert "Rehearsal" not in output


def test_a_rehearsal_is_deterministic_and_labelled(moon):
    first, same, other = (
        refine(*SMALL, "--iterations", 2, "--no-confirm", "--seed", seed, model="dry")
        for seed in (1, 1, 2)
    )
    result = report(first)
    assert result["generators"] == report(same)["generators"] != report(other)["generators"]
    assert result["rehearsal"] is True
    assert result["generators"][0]["best_text"].startswith("[Rehearsal]")
    assert "Rehearsal: this run" in command("run_report", first.pk, "--format", "html")


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda topic: topic.panels.all().delete(), [], "needs a panel of personas"),
        (lambda topic: Persona.objects.all().delete(), [], "has no personas"),
        (lambda topic: topic.kpis.update(default_style=None), [], "no technique and style"),
        (lambda topic: topic.claims.filter(key="2").update(text=""), [], "Claim 2 has no wording"),
        (lambda topic: ModelProfile.objects.all().delete(), [], "no model 'dry'"),
        (lambda topic: None, ["--kpi", "charm"], "Choose from: persuasiveness"),
        (lambda topic: None, ["--iterations", 0], "from 1 to 10,000"),
        (lambda topic: None, ["--seed", -1], "seed"),
    ],
)
def test_a_launch_that_cannot_work_names_the_cause(moon, spoil, options, cause):
    spoil(moon)
    with pytest.raises(CommandError, match=cause):
        refine(*options, model="dry")
    assert not Run.objects.exists()


def test_a_real_model_cannot_refine_for_a_panel_of_placeholders(moon, model):
    moon.panels.update(rehearsal=True)
    with pytest.raises(CommandError, match="placeholders from a rehearsal"):
        refine(*SMALL)


def test_held_out_personas_confirm_and_do_nothing_else(model):
    Persona.objects.filter(pseudonym="Reader c").update(held_out=True)
    model.edit = scored_by(lambda version: 20 * version)
    run = refine(*SMALL, "--iterations", 2)
    raters = {
        ("confirm" in call.key, "Private summary c" in call.system)
        for call in run.calls.filter(role="evaluator")
    }
    assert raters == {(True, True), (False, False)}
    result = report(run)
    assert not any("Missing" in warning for warning in result["warnings"])
    found, own = result["headline"], result["generators"][0]["confirmation"]
    assert (found["result"], found["low"]) == ("gain", pytest.approx(own["low"]))
    sentence = f"Confirmed gain: on fresh texts, the best prompt scored {own['gain']:+.1f} points"
    assert sentence in command("run_report", run.pk, "--format", "html")
