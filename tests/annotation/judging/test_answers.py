"""Undo, skips, comments and flags, and what a failed save leaves on screen."""

import pytest
from django.db import OperationalError, connection

from annotation.exports.annotators import feedback_rows, revision_rows
from annotation.exports.rows import judgment_rows
from annotation.models import Assignment, Judgment, Revision
from annotation.reports.warnings import study_warnings
from annotation.studies.life_cycle import close_study, open_study, pause_study
from annotation.studies.participants import renew_link, revoke_link
from tests.factories import Annotator, make_study

HTMX = {"headers": {"HX-Request": "true"}}


@pytest.fixture
def study(topic):
    return make_study(topic)


@pytest.fixture
def annotator(client, study):
    return Annotator(client, study.participants.first()).consent()


def choices(study):
    return [row["left_chosen"] for row in judgment_rows(study)]


def test_undo_replaces_the_last_pair_and_keeps_the_earlier_answer(annotator, study):
    annotator.judge(2, "A")
    earlier = [(row["kpi"], row["chosen"]) for row in judgment_rows(study)][3:]
    change = annotator.undo("B")
    for _ in range(2):
        assert "Pair 3 of 6" in annotator.post(change).text
    assert choices(study) == [1, 1, 1, 0, 0, 0]
    assert [(row["kpi"], row["chosen"]) for row in revision_rows(study)] == sorted(earlier)
    assert list(Assignment.objects.order_by("pk").values_list("lean", flat=True)[:3]) == [3, -3, 0]


def test_looking_back_changes_nothing(annotator, study):
    annotator.post(annotator.answers("B") | {"comment": "Too long", "flag_a": "on"})
    page = annotator.client.get(f"{annotator.url}?undo").text
    assert "Pair 1 of 6" in page
    assert page.count('value="B" required checked') == 3
    assert 'name="flag_a" checked' in page
    assert ">Too long</textarea>" in page
    annotator.post(annotator.undo("B") | {"comment": "Too long", "flag_a": "on"})
    assert (choices(study), Revision.objects.count()) == ([0, 0, 0], 0)


def test_only_the_last_pair_can_be_changed(annotator, study):
    change = annotator.judge(1).undo("B")
    assert "earlier answers stand" in annotator.judge(1).post(change).text
    assert choices(study) == [1] * 6


def test_old_forms_cannot_undo_a_change(annotator, study):
    first = annotator.answers("A")
    annotator.post(first)
    stale_change = annotator.undo("A") | {"comment": "From another tab"}
    annotator.post(annotator.undo("B"))
    for stale in (first, stale_change):
        assert "earlier answers stand" in annotator.post(stale).text
    assert (choices(study), Revision.objects.count()) == ([0, 0, 0], 1)


def test_the_very_last_pair_can_be_changed_while_the_study_is_open(annotator, study):
    annotator.judge_all()
    assert "All done" in annotator.post(annotator.undo("B")).text
    change = annotator.undo("A")
    close_study(study)
    assert annotator.post(change).status_code == 409
    assert choices(study)[-4:] == [1, 0, 0, 0]


def test_a_skip_stores_no_choice_and_can_be_undone(annotator, study):
    assert "Pair 2 of 6" in annotator.post(annotator.answers() | {"skip": "yes"}).text
    assert not Judgment.objects.exists()
    assert "skipped as distressing: 1" in " ".join(study_warnings(study))
    annotator.post(annotator.undo("B"))
    assert choices(study) == [0, 0, 0]
    assert [row["skipped"] for row in revision_rows(study)] == [1]
    assert not list(feedback_rows(study))


def test_comments_and_flags_are_kept_with_the_text_meant(annotator, study):
    _, right = annotator.shown()
    annotator.post(annotator.answers() | {"comment": "Rude\r\nand\0 wrong", "flag_b": "on"})
    [row] = feedback_rows(study)
    assert (row["comment"], row["right_text"]) == ("Rude\nand wrong", right)
    assert (row["left_flagged"], row["right_flagged"]) == (0, 1)


def test_a_comment_that_is_too_long_stays_on_screen(annotator):
    response = annotator.post(annotator.answers() | {"comment": "x" * 2001})
    assert (response.status_code, "x" * 2001 in response.text) == (422, True)
    assert not Judgment.objects.exists()


def test_withdrawal_deletes_the_audit_trail_and_the_comments(annotator, study):
    annotator.post(annotator.answers() | {"comment": "Private", "flag_a": "on"})
    annotator.post(annotator.undo("B") | {"comment": "Private too"})
    annotator.post(annotator.answers() | {"skip": "yes"})
    annotator.client.post(f"{annotator.url}withdraw/")
    kept = ("done", "skipped", "comment", "left_flagged", "lean", "seconds", "answered_at")
    assert not any(any(values) for values in Assignment.objects.values_list(*kept))
    assert not Revision.objects.exists()
    assert "It is rock." in annotator.page()


def test_a_pause_keeps_the_answers_on_screen_until_it_ends(annotator, study):
    saved = annotator.answers()
    annotator.post(saved)
    answers = annotator.answers("B")
    pause_study(study)
    whole, partial = annotator.post(answers), annotator.post(answers, **HTMX)
    assert all("has been paused" in each.text for each in (whole, partial))
    assert whole.text.count('value="B" required checked') == 3
    assert partial["HX-Retarget"] == "#notice"
    assert "not saved" not in annotator.post(saved).text
    assert "It is rock." not in annotator.page()

    open_study(study)
    annotator.post(answers)
    assert choices(study) == [1, 1, 1, 0, 0, 0]


def test_a_revoked_link_saves_nothing_and_a_new_one_resumes(client, annotator, study):
    answers = annotator.judge(1).answers()
    person = study.participants.first()
    revoke_link(person)
    assert "were not saved" in annotator.post(answers).text
    assert annotator.post(answers, **HTMX)["HX-Retarget"] == "#notice"
    assert client.get(Annotator(client, person).url).status_code == 404
    renew_link(person)
    assert "Pair 2 of 6" in Annotator(client, person).page()
    assert client.get(annotator.url).status_code == 404


def test_a_locked_database_does_not_pass_for_a_save(annotator, study):
    def locked(execute, sql, *arguments):
        if "INSERT INTO annotation_judgment" in sql:
            raise OperationalError("database is locked")
        return execute(sql, *arguments)

    answers = annotator.answers()
    with connection.execute_wrapper(locked):
        response = annotator.post(answers)
    assert (response.status_code, "not saved yet" in response.text) == (503, True)
    assert response.text.count('value="A" required checked') == 3
    annotator.post(answers)
    assert choices(study) == [1, 1, 1]
