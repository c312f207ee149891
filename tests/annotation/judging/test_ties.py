"""The third answer, from the annotator's page to the database."""

import csv
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.errors import InputError
from annotation.exports.annotators import revision_rows
from annotation.exports.rows import judgment_rows
from annotation.judging.answers import failed_checks
from annotation.judging.flow import next_assignment, record_choices
from annotation.models import Assignment, Judgment, Revision
from annotation.studies.invites import preview_path
from annotation.studies.monitoring import progress_of
from tests.factories import Annotator, command, make_study, record_answers

HTMX = {"headers": {"HX-Request": "true"}}


@pytest.fixture
def study(topic):
    return make_study(topic, ties=True)


@pytest.fixture
def annotator(client, study):
    return Annotator(client, study.participants.first()).consent()


def choices(study):
    return [row["left_chosen"] for row in judgment_rows(study)]


def offered(page):
    return re.findall(r'type="radio" name="\w+" value="(\w+)"', page)


def test_a_tie_comes_after_a_and_b_and_is_stored_as_no_text(annotator, study):
    assert offered(annotator.page()) == ["A", "B", "tie"] * 3
    annotator.post(annotator.answers("tie") | {"choice_shareability": "B"})
    assert choices(study) == [0.5, 0.5, 0]
    assert Assignment.objects.get(done=True).lean == -1


def test_a_pair_of_ties_is_no_skip(annotator):
    annotator.judge(1, "tie")
    assert Assignment.objects.counted().get().lean == 0


def test_forced_choice_neither_offers_nor_takes_a_tie(client, topic):
    person = make_study(topic).participants.first()
    annotator = Annotator(client, person).consent()
    assert offered(annotator.page()) == ["A", "B"] * 3
    assert "preference" not in annotator.page()
    response = annotator.post(annotator.answers("tie"))
    assert (response.status_code, "Choose A or B." in response.text) == (422, True)
    with pytest.raises(InputError, match="allows no ties"):
        record_choices(next_assignment(person), {topic.kpis.first().pk: "tie"}, None)
    assert not Judgment.objects.exists()
    assert not Assignment.objects.filter(done=True).exists()


def test_an_unanswered_question_is_no_tie(annotator):
    answers = annotator.answers("tie")
    del answers["choice_shareability"]
    page = annotator.post(answers).text
    assert "Choose A, B or No preference." in page
    assert page.count('value="tie" required checked') == 2
    assert not Judgment.objects.exists()


def test_a_repeated_post_saves_once_and_another_tab_changes_nothing(annotator, study):
    tied, other = annotator.answers("tie"), annotator.answers("B")
    for _ in range(2):
        assert "Last pair saved" in annotator.post(tied, **HTMX).text
    assert "earlier answers stand" in annotator.post(other).text
    assert choices(study) == [0.5] * 3


def test_undo_shows_a_tie_and_keeps_it_in_the_audit_trail(annotator, study):
    annotator.judge(1, "tie")
    page = annotator.client.get(f"{annotator.url}?undo").text
    assert page.count('value="tie" required checked') == 3
    annotator.post(annotator.undo("tie"))
    assert not Revision.objects.exists()
    annotator.post(annotator.undo("A"))
    annotator.post(annotator.undo("tie"))
    assert choices(study) == [0.5] * 3
    left = Assignment.objects.get(done=True).left.key
    earlier = [(row["chosen"], row["skipped"], bool(row["kpi"])) for row in revision_rows(study)]
    assert earlier == [("", 0, True)] * 3 + [(left, 0, True)] * 3


def test_withdrawal_deletes_ties(annotator):
    annotator.judge(2, "tie").client.post(f"{annotator.url}withdraw/")
    assert not Judgment.objects.exists()


def test_a_tie_takes_no_more_queries_than_a_forced_choice(client, topic, study):
    def queries(study, side):
        annotator = Annotator(client, study.participants.first()).consent()
        answers = annotator.answers(side)
        with CaptureQueriesContext(connection) as made:
            annotator.post(answers, **HTMX)
        return len(made)

    assert queries(study, "tie") == queries(make_study(topic, "forced"), "A")


def test_a_tie_fails_an_attention_check_even_if_it_is_undone(client, topic):
    study = make_study(topic, ties=True, check_pairs=1)
    person = study.participants.first()
    annotator = Annotator(client, person).consent()
    while next_assignment(person).pair.pair_type != "check":
        annotator.judge(1)
    check = next_assignment(person)
    annotator.judge(1, "tie")
    assert failed_checks(study).get() == check
    annotator.post(annotator.undo("A" if check.left == check.pair.gold else "B"))
    assert failed_checks(study).get() == check


def test_ties_on_checks_screen_out(client, topic):
    person = make_study(topic, ties=True, check_pairs=1, screen_out_after=1).participants.first()
    Annotator(client, person).consent().judge_all(lambda left, right: "tie")
    person.refresh_from_db()
    assert person.screened_out_at


def test_practice_and_the_preview_offer_a_tie(client, topic):
    study = make_study(topic, ties=True, practice_pairs=1)
    annotator = Annotator(client, study.participants.first()).consent()
    assert "Practice 1 of 1" in annotator.page()
    assert offered(annotator.page()) == ["A", "B", "tie"] * 3
    assert "Pair 1 of" in annotator.post(annotator.answers("tie")).text
    for step in (1, 2):
        assert "tie" in offered(client.get(preview_path(study), {"step": step}).text)


def test_the_dashboard_counts_ties_as_no_side_and_flags_who_always_ties(admin_client, topic):
    study = make_study(topic, ties=True, annotator_count=3, pairs_per_claim=5, repeat_pairs=2)
    idle, waverer, absent = study.participants.all()
    record_answers(idle, choose=lambda left, right: "tie")
    seen = set()

    def tie_at_first_sight(left, right):
        is_new = frozenset((left, right)) not in seen
        seen.add(frozenset((left, right)))
        return "tie" if is_new else "B"

    record_answers(waverer, choose=tie_at_first_sight)
    Assignment.objects.update(seconds=20)
    idle, waverer, absent = progress_of(study)
    assert (idle.ties, idle.left_share, idle.flags) == (36, None, ["nearly all ties"])
    assert (idle.repeated, idle.repeated_alike) == (6, 6)
    assert (waverer.ties, waverer.right_pairs, waverer.flags) == (30, 2, [])
    assert (waverer.repeated, waverer.repeated_alike) == (6, 0)
    assert absent.tie_share is None

    dashboard = admin_client.get(reverse("admin:study_dashboard", args=[study.pk])).text
    assert (">100%<" in dashboard, ">83%<" in dashboard) == (True, True)
    own = reverse("admin:study_annotator", args=[study.pk, waverer.participant.pk])
    assert "30 of 36 choices (83%)" in admin_client.get(own).text
    exported = csv.DictReader(command("export_annotators", "trial").splitlines())
    assert [row["ties"] for row in exported] == ["36", "30", "0"]


def test_a_backup_restores_ties(transactional_db, annotator, study, tmp_path):
    annotator.judge(1, "tie").post(annotator.undo("B"))
    annotator.judge(1, "tie")
    before = list(revision_rows(study))
    command("backup", tmp_path / "lab.zip")
    annotator.post(annotator.undo("A"))
    command("restore", tmp_path / "lab.zip", "--replace")
    assert choices(study) == [0] * 3 + [0.5] * 3
    assert list(revision_rows(study)) == before
