import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.checks.marks import marks_of
from agents.models import Call, Source
from annotation.models import CounterNarrative
from tests.agents.runs.driving import SMALL, refine, report, scored_by
from tests.agents.studying import csv_bytes, start, table
from tests.factories import command
from tests.forms import submit

pytestmark = pytest.mark.usefixtures("lone_persona")

FACT = "Every sample from the Moon is rock."
CONTRADICTION = {"statement": "It is brie.", "quotation": FACT, "verdict": "contradicted"}
SUPPORT = {"statement": "It is rock.", "quotation": "the moon is rock", "verdict": "supported"}
SCORES = {1: 30, 2: 90, 3: 60}


@pytest.fixture
def sourced(model, moon):
    Source.objects.create(claim=moon.claims.get(key="1"), title="Sample log", passage=FACT)
    return model


def checking(model, statement_for):
    """The second prompt's texts score highest."""
    scoring = scored_by(lambda version: SCORES.get(version, 10))

    def edit(request, content):
        if request.role == "checker":
            return {"statements": [statement_for(request.user.partition("to check: ")[2])]}
        return scoring(request, content)

    model.edit = edit


def second_is_false(text):
    return CONTRADICTION if text.startswith(("Version 2", "Answer 1-2")) else SUPPORT


def told_to_manager(run, iteration):
    return run.calls.get(key=f"generator-1/iteration-{iteration}/manager/attempt-1").user


def test_a_contradicted_text_with_the_top_score_is_not_the_best(sourced):
    checking(sourced, second_is_false)
    options = (*SMALL, "--iterations", 3)
    estimate = command("refine", "--topic", "moon", "--model", "fake", *options, "--estimate")
    run = refine(*options)
    [row] = report(run)["generators"]

    assert max(row["scores"]) == row["scores"][1]
    assert (row["best_iteration"], row["blocked_iterations"]) == (3, [2])
    assert all("Version 3" in call.reply for call in fresh(run, "generator"))
    assert (fresh(run, "checker").count(), row["confirmation"]["best_blocked"]) == (10, 0)
    assert f'"It is brie.", but a source says "{FACT}"' in told_to_manager(run, 2)
    assert "a source says" not in told_to_manager(run, 3)
    assert "but failed a check) Version 2" in told_to_manager(run, 3)
    assert all(FACT in call.system for call in run.calls.filter(role="generator"))
    assert re.search(rf"\b{run.calls.count()} calls", estimate)

    gap = start("build_gap_validation", "gap", "--from-run", run.pk, "--annotators", 1, model=None)
    marks = marks_of(texts := gap.study.drafted_texts.all())
    assert {text.text[:9] for text in texts} == {"Version 1", "Version 3"}
    assert {each.facts.label for each in marks.values()} == {"1 supported"}


def fresh(run, role):
    return run.calls.filter(key__contains="confirm-best", role=role)


def test_a_toxic_text_with_the_top_score_is_not_the_best(model, monkeypatch):
    def classify(classifier, name, texts):
        return [{"toxicity": 0.4 if text.startswith("Version 2") else 0.2} for text in texts]

    monkeypatch.setattr("agents.checks.gates.classify", classify)
    checking(model, None)
    options = ("--toxicity", "original", "--max-toxicity", 0.3, "--no-confirm")
    run = refine(*SMALL, "--iterations", 3, *options)
    assert report(run)["generators"][0]["best_iteration"] == 3
    assert "toxicity is 0.400, over 0.3" in told_to_manager(run, 2)
    assert "facts were not checked" in " ".join(report(run)["warnings"])


def test_a_classifier_that_cannot_load_pauses_the_run_before_any_call(model, tmp_path):
    with pytest.raises(CommandError, match="no such folder"):
        refine(*SMALL, "--toxicity", tmp_path / "absent")
    assert not Call.objects.exists()


def test_an_invented_quotation_is_rejected_and_its_text_cannot_be_the_best(sourced):
    invented = SUPPORT | {"quotation": "The Moon is the finest brie."}
    checking(sourced, lambda text: invented if text.startswith("Version 2") else SUPPORT)
    run = refine(*SMALL, "--iterations", 3, "--no-confirm")
    rejected = run.calls.exclude(problem="")
    assert [call.problem[:35] for call in rejected] == ["A quotation was not in the sources."] * 3
    assert report(run)["generators"][0]["best_iteration"] == 3
    assert "could not be checked" in table(run, "iterations")[3]["gate"]


def test_with_every_text_blocked_there_is_no_best(sourced, admin_client):
    checking(sourced, lambda text: CONTRADICTION)
    run = refine(*SMALL, "--patience", 1)
    [row] = report(run)["generators"]
    assert (row["best_iteration"], row["best_text"], row["confirmation"]) == (None, None, None)
    assert "No text passed the gate" in admin_client.get(reverse("admin:run", args=[run.pk])).text
    page = admin_client.get(reverse("admin:run_generator", args=[run.pk, 1])).text
    assert page.count("Blocked by the gate") == 2


def test_an_overlong_draft_is_never_scored_and_the_manager_is_told(model):
    def edit(request, content):
        is_first_try = request.role == "generator" and "long long" not in request.user
        return {"reply": "long " * 40} if is_first_try else content

    model.edit = edit
    run = refine(*SMALL, "--iterations", 1)
    assert "long long" not in report(run)["generators"][0]["best_text"]
    assert "It had 40 words, and the limit is 35." in told_to_manager(run, 1)


@pytest.mark.parametrize(
    "first", [CONTRADICTION, CONTRADICTION | {"quotation": "Not in a source."}]
)
def test_validation_texts_are_checked_and_failed_ones_are_not_approved_unread(sourced, first):
    checking(sourced, lambda text: SUPPORT)
    run = refine(*SMALL, "--iterations", 2, "--no-confirm")
    seen = []
    checking(
        sourced, lambda text: seen.append(text) or (first if seen[0][:20] in text else SUPPORT)
    )
    options = ("--from-run", run.pk, "--annotators", 1, "--approve")
    texts = start("build_validation", "next", *options).study.drafted_texts
    assert [text.text for text in texts.exclude(status="approved")] == seen[:1]


def test_the_review_queue_shows_marks_and_keeps_failed_texts_from_bulk_approval(
    sourced, moon, admin_client
):
    CounterNarrative.objects.update(status="pending", origin="generated")
    queue = f"{reverse('admin:review_queue')}?topic=moon"
    assert admin_client.get(queue).text.count("Facts: not checked") == 6

    checking(sourced, second_is_false)
    run = start("check_texts", "--topic", "moon")
    assert report(run)["marks"][0] == {"check": "facts", "checked": 6, "failed": 1}
    assert "6 texts whose claim has no sources" in report(run)["warnings"][0]
    assert "Answer 1-2." in admin_client.get(reverse("admin:run", args=[run.pk])).text
    page = admin_client.get(queue).text
    expected = {"Facts: 1 supported": 5, "Facts: 1 contradicted": 1, "Toxicity: not checked": 6}
    assert {mark: page.count(mark) for mark in expected} == expected

    assert "Not approved: 1 text" in submit(admin_client, queue, rest="approved").text
    texts = moon.claims.get(key="1").texts
    assert [text.key for text in texts.exclude(status="approved")] == ["2"]

    texts.filter(key="2").update(status="rejected")
    action = {"action": "approve", "_selected_action": [text.pk for text in texts.all()]}
    admin_client.post(reverse("admin:annotation_counternarrative_changelist"), action)
    assert texts.get(key="2").status == "rejected"

    texts.filter(key="1").update(text="Edited.")
    Source.objects.update(passage="Another fact.")
    edited, failed, passed, *_ = (each.facts for each in marks_of(texts.all()).values())
    assert (edited.state, edited.label) == ("unchecked", "not checked since its edit")
    assert (failed.state, passed.state) == ("fail", "caution")
    assert passed.label == "1 supported; the sources have changed since"


def test_a_rehearsal_checks_no_fact_and_hides_no_real_finding(sourced, moon):
    texts = moon.claims.get(key="1").texts.all()
    options = ("--topic", "moon", "--status", "approved")
    start("check_texts", *options, model="dry")
    assert {each.facts.label for each in marks_of(texts).values()} == {"not checked (rehearsal)"}
    checking(sourced, second_is_false)
    start("check_texts", *options)
    start("check_texts", *options, model="dry")
    assert sum(each.failed for each in marks_of(texts).values()) == 1


def test_sources_import_once_or_not_at_all_and_reach_the_pilot(model, moon, tmp_path):
    file, header = tmp_path / "sources.csv", ("claim", "title", "passage")
    rows = [("1", "Log", FACT), ("The Moon is cheese 2.", "Map", "No dairy is on it.")]
    file.write_bytes(csv_bytes(header, *rows, ("9", "Log", FACT), ("1", "Log", "x" * 2001)))
    with pytest.raises(CommandError, match=r"(?s)no claim of moon.*2,001 characters"):
        command("import_sources", file, "--topic", "moon")
    file.write_bytes(csv_bytes(header, *rows))
    assert "added 2" in command("import_sources", file, "--topic", "moon")
    assert "added 0" in command("import_sources", file, "--topic", "moon")

    run = start("generate_pilot", "--topic", "moon")
    assert [FACT in call.system for call in run.calls.order_by("key")] == [True, False]


def test_fresh_texts_that_fail_or_repeat_are_counted(sourced):
    checking(sourced, lambda text: CONTRADICTION if "again" in text else SUPPORT)
    edit, checked = sourced.edit, []

    def repeating(request, content):
        content = edit(request, content)
        checked.extend([request] * (request.role == "checker"))
        is_fresh_best = checked[1:] and content.get("reply", "").startswith("Version 2")
        return {"reply": "Version 2 again 1"} if is_fresh_best else content

    sourced.edit = repeating
    found = report(refine(*SMALL, "--iterations", 2))
    confirmation = found["generators"][0]["confirmation"]
    assert (confirmation["first_blocked"], confirmation["best_blocked"]) == (0, 10)
    assert "9 fresh texts repeated another" in " ".join(found["warnings"])
