"""Runs work on pairs, so they pass over experiments and rating studies. The pipeline shows both."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.models import Run
from agents.pipeline.stages import stages_of
from agents.runs.next_steps import launch_url
from annotation.admin.actions import judge_actions
from annotation.models import CounterNarrative, Study
from tests.agents.runs.driving import SMALL
from tests.agents.studying import improved, start
from tests.factories import make_study, record_answers
from tests.scale_studies import add_ratings, add_responses, bare_experiment, bare_rating_study


@pytest.fixture
def on_scales(moon):
    for key in "123456":
        for claim in moon.claims.all():
            claim.texts.filter(key=key).update(condition="odd" if int(key) % 2 else "even")
    studies = []
    for slug in ("own", "imported"):
        trial = bare_experiment(moon, f"{slug}-trial", annotator_count=30)
        studies += add_responses(trial, {"odd": -20}), add_ratings(bare_rating_study(moon, slug))
    Study.objects.filter(slug__startswith="imported").update(kind="imported", status="closed")
    return list(Study.objects.all())


def test_commands_refuse_them_and_forms_do_not_offer_them(
    moon, on_scales, model, lone_persona, admin_client
):
    parent = improved(model, *SMALL)
    start("build_validation", "check", "--from-run", parent.pk, "--annotators", 1, "--approve")
    pairs = make_study(moon, "pairs")
    for study in (pairs, Study.objects.get(slug="check")):
        record_answers(study.participants.first())
    again = "refine_again", "next", "--from-run", parent.pk, "--annotators", 1
    for study in on_scales:
        assert judge_actions(study) == ([], [])
        for name in (["judge_pairs"], ["calibrate"], ["check_texts", "--topic", "moon"]):
            with pytest.raises(CommandError, match=f"is {study.kind_in_words}, and"):
                start(*name, "--study", study.slug)
        with pytest.raises(CommandError, match="is not a judged validation study"):
            start(*again, "--feedback", study.slug)
    assert Run.objects.count() == 2
    for kind in ("judge", "calibration", "checks"):
        form = admin_client.get(launch_url(kind, topic="moon")).context["form"]
        assert {study.slug for study in form.fields["study"].queryset} == {"pairs", "check"}


def test_each_has_a_stage_of_its_own_and_moves_no_other(moon, on_scales, admin_client):
    stages = {stage.title: stage for stage in stages_of(moon)}
    listed = {title: {one.slug for one in s.judged} for title, s in stages.items() if s.studies}
    assert listed == {
        "Rating study": {"own", "imported"},
        "Experiment": {"own-trial", "imported-trial"},
    }
    assert (stages["Experiment"].state, stages["Model as judge"].state) == ("running", "waiting")
    trial = Study.objects.get(slug="own-trial")
    headline = reverse("admin:topic_study_results", args=[moon.pk, trial.pk])
    assert headline in admin_client.get(reverse("admin:topic_pipeline", args=[moon.pk])).text
    assert "lowered" in admin_client.get(headline).text


def test_a_draft_experiment_is_the_next_step_before_any_new_work(moon, admin_user):
    moon.panels.all().delete()
    CounterNarrative.objects.update(condition="facts")
    draft = bare_experiment(moon, opened=False)
    [stage] = (each for each in stages_of(moon) if each.is_next)
    assert stage.first_step(admin_user, moon).url == reverse("admin:study", args=[draft.pk])
