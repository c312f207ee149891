"""A refinement that left generators out, and the runs that follow it."""

from statistics import fmean

import pytest
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse

from agents.kinds.refinement.launch import create_refinement
from agents.loop.plan import Rules
from agents.models import ModelProfile, Run
from agents.runs import control, engine, lease
from annotation.models import Study
from annotation.studies.life_cycle import asked_kpis, open_study
from annotation.studies.review import review_texts
from tests.agents.reading import read, summary
from tests.agents.refusing import ONE_KPI, finish, paid_twice, refuse, stalled, stalled_refinement
from tests.agents.runs.driving import refine, report, set_profile
from tests.agents.studying import start, table
from tests.cnstudy.api.test_api import Api
from tests.cnstudy.lab import member
from tests.factories import command, record_answers
from tests.forms import fields_of, submit

pytestmark = pytest.mark.usefixtures("lone_persona")

SHORT = (*ONE_KPI, "--no-confirm")


@pytest.fixture
def third_claim(moon):
    moon.claims.create(key="3", text="The Moon is cheese 3.")


@pytest.fixture
def refined(model, third_claim):
    """Of three claims, without the first."""
    refuse(model, 1)
    run = finish(stalled_refinement(*SHORT))
    model.requests.clear()
    return run


def study_options(run, slug="check"):
    return slug, "--from-run", run.pk, "--annotators", 2


def design(study):
    """Its claims, which must be just those that it has pairs for."""
    study = Study.objects.get(pk=study.pk)
    claims = sorted(study.claims.values_list("key", flat=True))
    assert claims == sorted({pair.claim.key for pair in study.pairs.all()})
    assert set(asked_kpis(study)) == {pair.kpi for pair in study.pairs.all()}
    return claims


@pytest.mark.parametrize(
    ("role", "after", "part", "iterations"),
    [
        ("generator", 0, "stopped in iteration 1", 0),
        ("evaluator", 1, "stopped in iteration 2", 1),
        ("generator", 4, "stopped in its confirmation", 2),
        ("evaluator", 2, "stopped in its confirmation", 2),
    ],
)
def test_a_generator_that_was_left_out_counts_in_no_figure(
    moon, third_claim, model, admin_client, role, after, part, iterations
):
    asked = []

    def at_last(request):
        asked.extend([request] * (request.role == role))
        return request.role == role and len(asked) > after

    refuse(model, 1, when=at_last)
    rules, profile = (
        Rules(iterations=2, confirmation_texts=2),
        ModelProfile.objects.get(name="fake"),
    )
    chosen = moon.panels.get(), moon.claims.all(), [moon.kpis.first()]
    run = create_refinement(moon, profile, *chosen, rules)
    engine.work(lease.claim(run.pk), go_on=lambda run: True)
    assert report(run)["headline"] is None
    found = report(finish(run))

    assert [row["part"] for row in found["stalls"]] == [f"Persuasiveness, {part}"]
    first, *others = found["generators"]
    assert (first["left_out"], len(first["scores"]), first["confirmation"]) == (
        True,
        iterations,
        None,
    )
    drawn = [row["confirmation"] for row in others]
    gain = fmean(fmean(each["best_scores"]) - fmean(each["first_scores"]) for each in drawn)
    for headline in (found["headline"], *found["headline_by_kpi"]):
        assert (headline["gain"], headline["generators"]) == (pytest.approx(gain), 2)
    assert found["progress"] == {"done": 12, "total": 12}
    assert paid_twice(model) == []

    document = read(run)
    assert "2 of 2 generators showed a gain" in summary(run)
    assert "The results are those of 2 of the 3 generators, on 2 claims." in document.methods
    assert "Claim 1" not in repr(document.answers)
    assert "Not finished" not in " ".join(document.warnings)
    marked = {(row["claim"], row["left_out"]) for row in table(run, "iterations")}
    assert marked == {("2", 0), ("3", 0), *[("1", 1)] * bool(iterations)}
    page = admin_client.get(reverse("admin:run_generator", args=[run.pk, 1])).text
    assert "Left out of" in page
    assert "Further iterations" not in page


FOLLOW_UPS = {
    "validation": lambda run, *more: start("build_validation", *study_options(run), *more),
    "gap-validation": lambda run, *more: start(
        "build_gap_validation", *study_options(run), *more, model=None
    ),
    "themes": lambda run, *more: start("analyse_themes", "--from-run", run.pk, *more, model=None),
}


@pytest.mark.parametrize("kind", FOLLOW_UPS)
@pytest.mark.parametrize(("chosen", "covered"), [((), ["2", "3"]), (("--claim", 3), ["3"])])
def test_a_later_run_covers_the_finished_claims_or_those_chosen(
    refined, admin_client, kind, chosen, covered
):
    with pytest.raises(CommandError, match=r"no refined prompt for claim 1\. Choose from: 2; 3"):
        FOLLOW_UPS[kind](refined, "--claim", 1)
    run = FOLLOW_UPS[kind](refined, *chosen)
    found = report(run)
    assert found["covered_claims"] == covered
    assert f"Run {refined.pk} left out 1 generator: Claim 1" in " ".join(found["warnings"])
    assert f": {'; '.join(covered)}" in read(run).methods
    assert not run.study or design(run.study) == covered
    clone = admin_client.get(reverse("admin:run_launch", args=[kind]), {"clone": run.pk}).text
    ticked = refined.topic.claims.filter(pk__in=fields_of(clone)["claims"])
    assert [claim.key for claim in ticked] == covered


def test_the_form_and_the_api_offer_the_finished_claims(refined, moon, admin_client, nudges):
    address = f"{reverse('admin:run_launch', args=['validation'])}?parent={refined.pk}"
    refined.stalls.update(subject="Claim 1: “<b>”")
    assert "left out 1 generator: Claim 1: “&lt;b&gt;”" in admin_client.get(address).text
    assert "Tick at least one." in submit(admin_client, address, claims=[]).text
    submit(admin_client, address)
    assert report(Run.objects.first())["covered_claims"] == ["2", "3"]
    api = Api(member("rae", (moon, "researcher", "can_spend")))
    launch = {"kind": "validation", "parent": refined.pk}
    assert "Choose from: 2, 3" in str(
        api("POST", "runs/", launch | {"options": {"claims": ["1"]}}, 400)
    )
    api("POST", "runs/", launch | {"options": {"claims": ["2"]}}, 201)
    assert report(Run.objects.first())["covered_claims"] == ["2"]


def test_the_topics_pages_hold_with_a_generator_left_out(refined, moon, admin_client):
    study = start("build_validation", *study_options(refined), "--approve").study
    for person in study.participants.all():
        record_answers(person)
    pipeline = admin_client.get(reverse("admin:topic_pipeline", args=[moon.pk])).text
    assert f"Starts from run {refined.pk}" in pipeline
    headline = admin_client.get(reverse("admin:topic_run_results", args=[moon.pk, refined.pk]))
    assert "Left out of these results: Claim 1" in headline.text
    rounds = admin_client.get(reverse("admin:topic_rounds", args=[moon.pk])).text
    assert "2 of 2" in rounds


def test_a_validation_hands_over_its_study_without_what_stalled(moon, model):
    refuse(model)
    parent = refine("--iterations", 2, "--no-confirm")
    last = moon.kpis.last()
    # All of the first claim, and one KPI of the second.
    parent.generators.filter(claim__key="2", kpi=last).get().prompts.update(guidance="cheese 1.")
    refuse(model, 1)
    model.requests.clear()
    run = stalled("build_validation", *study_options(parent), "--model", "fake", "--approve")
    assert (run.study.status, run.study.pairs.count()) == ("building", 2 * 8)

    found = report(finish(run))
    study = Study.objects.get()
    assert (study.status, design(study), found["covered_claims"]) == ("open", ["2"], ["2"])
    assert last not in asked_kpis(study)
    assert "for 2 generators of run" in read(run).methods
    assert (len(found["stalls"]), len(model.requests)) == (4, 2 * 8 + 4 * 3)


def test_a_validation_with_no_pairs_cannot_finish(refined, model):
    refuse(model, 2, 3)
    run = stalled("build_validation", *study_options(refined), "--model", "fake")
    with pytest.raises(CommandError, match="would have no result"):
        finish(run)
    refuse(model)
    command("resume", run.pk, "--foreground")
    assert design(run.study) == ["2", "3"]


@pytest.mark.parametrize(
    ("when", "part"),
    [
        (lambda request: True, "stopped in iteration 1"),
        (lambda request: "Version 3" in request.user, "texts for the study"),
    ],
)
def test_a_later_round_drafts_its_study_without_what_stalled(refined, model, when, part):
    study = start("build_validation", *study_options(refined), "--approve").study
    for person in study.participants.all():
        record_answers(person)
    seen = []

    def writing(request):
        seen.extend([request] * (request.role == "generator" and when(request)))
        return request.role == "generator" and len(seen) > ("study" in part)

    refuse(model, 2, when=writing)
    options = *study_options(refined, "second"), "--iterations", 2, "--no-confirm"
    run = stalled("refine_again", *options, "--model", "fake")
    found = report(finish(run))
    assert [row["part"] for row in found["stalls"]] == [f"Persuasiveness, {part}"]
    assert (design(run.study), found["covered_claims"]) == (["3"], ["3"])
    assert found["progress"]["done"] == found["progress"]["total"]
    assert "for 1 generator of run" in read(run).methods

    refuse(model)
    chosen = start("refine_again", *study_options(refined, "third"), *options[5:], "--claim", 2)
    assert (design(chosen.study), chosen.generators.get().claim.key) == (["2"], "2")


def test_a_round_on_more_claims_than_people_judged_says_so(refined, moon, admin_client):
    def judged(run):
        for person in run.study.participants.all():
            record_answers(person)
        return admin_client.get(reverse("admin:topic_rounds", args=[moon.pk])).text

    unlike = "not all on the same claims"
    options = "--approve", "--iterations", 2, "--no-confirm"
    first = start("build_validation", *study_options(refined), "--claim", 2, "--approve")
    assert unlike not in judged(first)
    run = start("refine_again", *study_options(refined, "second"), *options)
    sentence = "no pair on 1 claim, which the panel alone guided: 3."
    assert sentence in read(run).methods
    assert sentence in " ".join(report(run)["warnings"])
    assert unlike in judged(run)


@pytest.mark.parametrize(("paid", "status", "pairs"), [(3, "building", 0), (11, "draft", 8)])
def test_cancelling_a_validation_keeps_every_paid_text(refined, model, paid, status, pairs):
    set_profile(concurrency=1)
    edit = model.edit

    def cancel_in_flight(request, content):
        if len(model.requests) == paid - 1:
            control.cancel(Run.objects.first())
            connection.close()
        return edit(request, content)

    model.edit = cancel_in_flight
    with pytest.raises(CommandError, match="is cancelled"):
        start("build_validation", *study_options(refined), "--approve")
    run = Run.objects.first()
    engine.keep_paid(run.pk)
    study = run.study
    assert (study.status, study.pairs.count(), len(model.requests)) == (status, pairs, paid)
    found, methods = report(run), read(run).methods
    assert (found["covered_claims"], found["progress"]["done"]) == (["2"] * bool(pairs), pairs // 8)
    assert ("for 1 generator of run" if pairs else "No pairs were made") in methods
    assert "approved unread" not in methods
    replies = " ".join(run.calls.values_list("reply", flat=True))
    assert [text.text in replies for text in study.drafted_texts.all()] == [True] * paid
    if pairs:
        review_texts(study.drafted_texts.all(), "approved", None)
        open_study(study)
        assert design(study) == ["2"]
