import html
import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.kinds.calibration.summary import summary_of
from agents.kinds.judge.people import annotators_by_pair, choices_on
from agents.models import ModelProfile, Panel, Persona, Run
from agents.pipeline.headlines import run_headline
from agents.runs.jobs import next_steps_of
from agents.runs.reports.report import run_report
from annotation.models import Assignment, CounterNarrative, Judgment, Kpi, Study
from annotation.studies.participants import exclude
from tests.agents.kinds.calibration.conftest import (
    ANNOTATORS,
    PAIRS,
    always_first,
    at_random,
    by_merit,
)
from tests.agents.reading import read
from tests.agents.runs.driving import second_model
from tests.agents.studying import start, table, with_faults
from tests.factories import attentively, command, make_study, record_answers
from tests.forms import submit

CHANGE = {"role": "judge", "from": "a", "to": "b", "after_calls": 1}


def calibrate(*options, model="fake"):
    return start("calibrate", "--study", "people", *options, model=model)


def verdict(run):
    [row] = run_report(run)["verdicts"]
    return row


def summary_now(name="fake"):
    return summary_of(Panel.objects.get(), ModelProfile.objects.get(name=name))


def test_it_passes_a_like_minded_panel_and_fails_the_others(study, model, admin_client):
    good = calibrate()
    assert len(model.requests) == 2 * PAIRS
    shown = {tuple(re.findall(r"Reply [AB]: (.*)", each.user)) for each in model.requests}
    assert {(b, a) for a, b in shown} == shown
    assert not any(
        name in each.system + each.user for name in ANNOTATORS for each in model.requests
    )
    other = second_model()
    model.edit = at_random
    blind = calibrate(model="other")
    model.edit = always_first
    first = calibrate("--max-pairs", 30, model="other")
    verdicts = [verdict(run) for run in (good, blind, first)]
    assert [(row["verdict"], row["reason"]) for row in verdicts] == [
        ("trusted", "above_bar"),
        ("not_trusted", "below_people"),
        ("not_trusted", "position"),
    ]
    assert verdicts[2]["agreement"] == 0.5
    leads = [next_steps_of(run)[0].label for run in (good, blind)]
    assert leads == ["Refine with this panel", "Compare side by side"]
    assert all(gap in read(good).methods for gap in ("[Participants", "[Pay", "[Ethics"))
    assert first.inputs["pairs"] == good.inputs["pairs"][:30]
    page = admin_client.get(reverse("admin:run", args=[good.pk])).text
    assert "Persuasiveness: trusted. On 36 pairs" in page
    assert "Trusted. The panel clears the bar" in page
    assert command("run_report", good.pk, "--format", "html").count('role="img"') == 1 + 4

    beside = reverse("admin:run_calibrations", args=[first.pk])
    page = admin_client.get(beside, {"with": good.pk}).text
    assert f"run {good.pk} agrees with people more. On 30 pairs" in page
    assert b"agreement,30,0.5," in admin_client.get(beside, {"with": good.pk, "csv": 1}).getvalue()
    assert admin_client.get(beside, {"with": first.pk}).status_code == 404

    def refinement_form(**choices):
        chosen = {"model": good.profile_id, "estimate": "1"} | choices
        return submit(admin_client, reverse("admin:run_new"), **chosen).text

    assert re.findall(r'class="badge (\w*)"', refinement_form()) == ["trusted", "", ""]
    page = refinement_form(model_evaluator=other.pk)
    assert ("Not trusted" in page, f"run {blind.pk}</a>" in page) == (True, True)
    fresh = Panel.objects.create(topic=study.topic, name="Fresh")
    page = refinement_form(panel=fresh.pk)
    assert "Nothing shows yet" in page
    assert f"calibration/?topic=moon&amp;panel={fresh.pk}" in page


def test_a_verdict_holds_only_for_what_was_tested(study, model):
    run = calibrate("--max-pairs", 2)
    assert verdict(run)["reason"] == "few_pairs"
    Persona.objects.update(pseudonym="Renamed")
    Panel.objects.get().personas.create(pseudonym="Spare", summary="Confirms.", held_out=True)
    second_model("twin", model_id="fake-1")
    assert all(summary_now(name).verdicts for name in ("fake", "twin"))
    changes = [
        (Persona.objects.filter(held_out=False), "summary", "Another.", "personas have changed"),
        (Persona.objects.filter(pseudonym="Spare"), "held_out", False, "personas have changed"),
        (ModelProfile.objects.filter(name="fake"), "model_id", "fake-2", "another id"),
        (Study.objects.all(), "simulated", True, "simulated judgments"),
        (Run.objects.all(), "model_changes", [CHANGE], "changed midway"),
    ]
    for rows, name, value, words in changes:
        before = getattr(rows.first(), name)
        rows.update(**{name: value})
        found, row = summary_now(), verdict(Run.objects.get())
        assert (found.verdicts, words in found.notes[0]) == ([], True)
        assert not (row["real"] and row["current"])
        rows.update(**{name: before})
    Kpi.objects.update(definition="Something else.")
    assert summary_now().verdicts[0][1][0].label == "not calibrated"
    assert not verdict(run)["current"]
    study.delete()
    assert "study has been deleted" in command("run_report", run.pk, "--format", "html")
    assert not summary_now().verdicts


def test_the_report_follows_exclusion_and_withdrawal(study):
    run = calibrate("--max-pairs", 3)
    assert ([row["n_people"] for row in table(run, "pairs")], verdict(run)["n_shared"]) == (
        [3] * 3,
        3,
    )
    exclude(study.participants.first(), "Too fast.")
    command("annotator", "people", ANNOTATORS[1], "delete-data")
    assert [row["n_people"] for row in table(run, "pairs")] == [1] * 3
    assert verdict(run)["people_agreement"] is None
    assert "with each other is unknown" in run_headline(run).sentences[1]
    exclude(study.participants.last(), "Too fast.")
    emptied = verdict(run)
    assert (emptied["n_pairs"], emptied["agreement"]) == (0, None)
    assert "3 sampled pairs whose annotators" in command("run_report", run.pk, "--format", "html")
    with pytest.raises(CommandError, match="no judgments that count"):
        calibrate()


def test_checks_and_repeats_stay_out(moon):
    extras = {"check_pairs": 1, "repeat_pairs": 1}
    study = make_study(moon, annotator_count=1, pairs_per_claim=2, **extras)
    record_answers(study.participants.get(), choose=attentively)
    pairs = annotators_by_pair(study)
    assert list(pairs.values()) == [1] * 4
    assert (Judgment.objects.count(), len(choices_on(study, pairs))) == (6 * 3, 4 * 3)


def test_the_form_launches_a_labelled_rehearsal_from_the_study(study, admin_client, nudges):
    page = admin_client.get(reverse("admin:study", args=[study.pk])).text
    url = html.unescape(re.search(r'href="([^"]*)">Calibrate a panel', page)[1])
    choices = {"model": ModelProfile.objects.get(name="dry").pk, "max_pairs": 3}
    [(line, _)] = submit(admin_client, url, estimate="1", **choices).context["lines"]
    assert "<progress" in submit(admin_client, url, **choices).text
    assert verdict(Run.objects.get())["verdict"] is None
    run = start("resume", nudges[-1], model=None)
    assert run.calls.count() == line.calls == 6
    assert "(no real verdict: rehearsal)" in run_headline(run).sentences[1]
    assert not summary_now("dry").verdicts
    for name in ("verdicts", "measures", "by_score_gap", "pairs", "ratings"):
        assert {(row["rehearsal"], row["simulated"]) for row in table(run, name)} == {(1, 0)}


def test_faults_cost_no_reply_and_invalid_replies_are_missing(study, model):
    steady = table(calibrate("--max-pairs", 4), "ratings")
    run = with_faults(model, 3, "calibrate", "--study", "people", "--max-pairs", 4)
    assert (table(run, "ratings"), run.calls.count(), len(model.requests)) == (steady, 8, 16)

    refused = f"A: {run.inputs['pairs'][0]['first']['text']}"
    model.edit = lambda request, content: (
        "No." if refused in request.user else by_merit(request, content)
    )
    run = calibrate("--max-pairs", 4)
    assert [row["left_score"] for row in table(run, "ratings")].count(None) == 1
    assert verdict(run)["n_pairs"] == 3
    with pytest.raises(CommandError, match="Only 1 of 2 judgments"):
        calibrate("--max-pairs", 1)


def test_the_sample_takes_shared_pairs_first_and_only_usable_ones(study, nudges):
    def sample(*options):
        arguments = "--study", "people", "--model", "fake", "--max-pairs", 5, *options
        inputs = Run.objects.get(pk=command("calibrate", *arguments)).inputs
        return {pair["first"]["key"][1:] for pair in inputs["pairs"]}

    assert sample() == sample() != sample("--seed", 1)
    others = Assignment.objects.exclude(participant__pseudonym=ANNOTATORS[0])
    others.exclude(left__key__in=["l1", "l2", "l3", "l4"]).delete()
    CounterNarrative.objects.filter(key="l3").update(text="")
    CounterNarrative.objects.filter(key="r4").update(status="rejected")
    assert sample() & {"1", "2", "3", "4"} == {"1", "2"}
    assert "2 judged pairs with a text" in run_report(Run.objects.first())["warnings"][0]


def test_bad_choices_are_refused_with_their_cause(study):
    def refused(words, *options):
        with pytest.raises(CommandError, match=words):
            calibrate(*options)

    refused("from 1 to 5,000", "--max-pairs", 0)
    CounterNarrative.objects.update(text="")
    refused("no wording")
    Study.objects.update(rehearsal=True)
    refused("placeholder texts")
    Persona.objects.all().delete()
    refused("no personas")
    assert not Run.objects.exists()


def test_the_model_that_judged_gets_the_verdict_with_its_warnings(study):
    second_model()
    run = calibrate("--max-pairs", 2, "--role-model", "judge=other")
    judge = summary_now("other")
    assert (summary_now("fake").verdicts, judge.verdicts[0][0]) == ([], run)
    assert "The pairs come from 1 claim" in judge.notes[-1]


def test_an_edited_judge_or_a_second_host_gives_no_verdict(study, model):
    run = calibrate("--max-pairs", 2)
    Run.objects.update(status="paused")
    ModelProfile.objects.filter(name="fake").update(base_url="http://127.0.0.1:1/other")
    start("resume", run.pk, model=None)
    assert "changed midway" in summary_now().notes[0]
    run = calibrate("--max-pairs", 2)
    for template, holds in (("judge.rubric", True), ("judge.system", False)):
        edited = run.inputs | {"template_versions": {template: 1}}
        Run.objects.filter(pk=run.pk).update(inputs=edited)
        assert bool(summary_now().verdicts) == holds
    found = summary_now()
    assert (found.verdicts, "was edited" in found.notes[0]) == ([], True)


def test_each_rating_is_filed_under_its_persona_and_kpi(moon, model):
    study = make_study(moon, "people", annotator_count=1, pairs_per_claim=1)
    record_answers(study.participants.get())
    Study.objects.update(simulated=True)
    scores = {"persuasiveness": 1, "emotional_engagement": 2, "shareability": 3}
    for persona in Persona.objects.all():
        persona.summary = f"Scores from {persona.pk % 9}0."
        persona.save()

    def edit(request, content):
        base = int(re.search(r"Scores from (\d+)", request.system)[1])
        return {kpi: own | {"score_a": base + scores[kpi]} for kpi, own in content.items()}

    model.edit = edit
    run = calibrate()
    assert {(r["persona"], r["kpi"], r["left_score"]) for r in table(run, "ratings")} == {
        (persona.pseudonym, kpi, persona.pk % 9 * 10 + score)
        for persona in Persona.objects.all()
        for kpi, score in scores.items()
    }
    assert "simulated annotators chose" in run_headline(run).sentences[1]
