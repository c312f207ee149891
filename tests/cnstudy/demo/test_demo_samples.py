import json
import math

from django.urls import reverse

from agents.material.topic_loading import load_topic
from agents.models import Run
from annotation.models import Assignment, CounterNarrative, Judgment, Study
from cnstudy.demo.content import prepare_demo
from tests.factories import command


def test_the_demo_has_a_study_to_judge_simulated_ones_and_a_rehearsal(
    db, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda name, **_: sent.append(name))
    with django_capture_on_commit_callbacks(execute=True):
        demo = prepare_demo()
        prepare_demo()
    assert sent == [*["annotation.do_task"] * 3, "agents.advance_run"]
    assert Run.objects.get().is_rehearsal
    assert not demo.annotator.study.simulated
    finished = Study.objects.filter(status="closed", simulated=True)
    theirs = Judgment.objects.filter(assignment__participant__study__in=finished)
    assert theirs.count() == Judgment.objects.count() == 12 * 11 * 4 * 3 + 8 * 3 * 6


def test_a_topic_that_was_there_gets_no_samples(db):
    load_topic("everyday-myths")
    prepare_demo()
    assert (Study.objects.count(), Run.objects.count()) == (1, 0)


def test_the_demo_has_a_full_grid_with_two_clear_leaders_and_an_open_question(db):
    prepare_demo()
    study = Study.objects.get(slug="demo-finished")
    shown = Assignment.objects.filter(participant__study=study, done=True)
    cells = set(shown.values_list("left__claim", "left__technique", "left__style"))
    assert len(cells) == 4 * 4 * 3 == math.prod(len(set(part)) for part in zip(*cells, strict=True))
    texts = CounterNarrative.objects.values_list("text", flat=True)
    assert max(len(text.split()) for text in texts) <= study.topic.max_words

    effects = json.loads(command("report", study.slug, "--sections", "effects"))["effects"]
    best = {row["kpi"]: row["p_best"] for row in sorted(effects, key=lambda row: row["p_best"])}
    assert min(best["persuasiveness"], best["shareability"]) > 0.95
    assert best["emotional_engagement"] < 0.6


def test_the_demo_s_comparison_of_systems_has_ties_and_finds_the_planted_winner(db):
    prepare_demo()
    report = json.loads(command("report", "demo-systems", "--sections", "leaderboard"))
    assert report["simulated"]
    [winner] = [row for row in report["leaderboard"] if row["rank_high"] == 1]
    assert (winner["condition"], winner["n_claims"]) == ("Explainer", 8)
    assert winner["ties"] > 0


def test_the_demo_s_experiment_is_labelled_and_finds_what_was_planted(db, admin_client):
    prepare_demo()
    study = Study.objects.get(slug="demo-experiment")
    report = json.loads(command("report", study.slug))
    assert report["simulated"]
    effects = {row["condition"]: row for row in report["condition_effects"]}
    assert effects["Explainer"]["high"] < -8
    assert effects["Joker"]["low"] > 0
    by_answer = [row for row in report["audiences"] if row["condition"] == "Explainer"]
    assert min(by_answer, key=lambda row: row["effect"])["answer"] == "A little"
    assert study.participants.filter(responses__after=None).distinct().count() == 7

    library = admin_client.get(reverse("admin:library"), {"topic": study.topic.slug}).text
    assert library.count("Simulated, not a result") == 3
    assert "Measured effect" not in library
    headline = reverse("admin:topic_study_results", args=[study.topic_id, study.pk])
    assert "Simulated, not a result" in admin_client.get(headline).text
