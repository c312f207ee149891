"""The third answer, from the annotator's page to the database."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.errors import InputError
from annotation.exports.annotators import revision_rows
from annotation.exports.rows import judgment_rows
from annotation.judging.flow import next_assignment, record_choices
from annotation.models import Assignment, Judgment, Revision
from tests.factories import Annotator, make_study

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
