import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from threading import Event

import pytest
from django.db import IntegrityError, connection, transaction
from django.test import Client

from annotation.exports.rows import judgment_rows
from annotation.judging.flow import withdraw
from annotation.models import CounterNarrative, Judgment
from annotation.studies.life_cycle import close_study
from tests.factories import Annotator, make_study, make_topic

HTMX = {"headers": {"HX-Request": "true"}}


@pytest.fixture
def study(topic):
    return make_study(topic)


@pytest.fixture
def annotator(client, study):
    return Annotator(client, study.participants.first()).consent()


def test_opening_a_link_shows_the_notices_and_records_nothing(client, study):
    page = Annotator(client, study.participants.first()).page()
    assert all(notice in page for notice in ("AI-generated", "may offend", "withdraw"))
    assert "cheese" not in page
    assert study.participants.first().consented_at is None


def test_answers_without_consent_are_not_saved(annotator, study):
    answers = annotator.answers()
    study.participants.update(consented_at=None)
    assert "Before you start" in annotator.post(answers).text
    assert not Judgment.objects.exists()


def test_a_judgment_stores_the_text_on_the_side_chosen(annotator):
    left, right = annotator.shown()
    page = annotator.post(annotator.answers("A") | {"choice_shareability": "B"}).text
    assert dict(Judgment.objects.values_list("kpi__slug", "chosen__text")) == {
        "persuasiveness": left,
        "emotional_engagement": left,
        "shareability": right,
    }
    assert Judgment.objects.filter(seconds__gte=0).count() == 3
    assert "Pair 2 of 6" in page


def test_htmx_gets_the_next_pair_in_the_same_request(annotator):
    response = annotator.post(annotator.answers(), **HTMX)
    assert not response.redirect_chain
    assert "Pair 2 of 6" in response.text
    assert "<html" not in response.text


def test_a_repeated_post_changes_nothing_and_shows_the_current_pair(annotator, study):
    first, second = annotator.answers("A"), annotator.answers("B")
    annotator.post(first)
    response = annotator.post(second)
    assert (response.status_code, "Pair 2 of 6" in response.text) == (200, True)
    assert [row["left_chosen"] for row in judgment_rows(study)] == [1, 1, 1]


@pytest.mark.parametrize("value", ["", "C"])
def test_an_unanswered_question_is_named_and_the_others_stay_on_screen(annotator, value):
    response = annotator.post(annotator.answers() | {"choice_shareability": value})
    assert response.status_code == 422
    assert (response.text.count("Choose A or B."), response.text.count(" checked")) == (1, 2)
    assert not Judgment.objects.exists()


def test_another_annotators_pair_is_refused(client, annotator, study):
    other = Annotator(client, study.participants.last()).consent()
    for answers in (other.answers(), annotator.answers() | {"assignment": "x"}):
        assert "were not saved" in annotator.post(answers).text
    assert not Judgment.objects.exists()


def test_a_closed_study_says_that_late_answers_were_not_saved(annotator, study):
    answers = annotator.answers()
    close_study(study)
    assert "they were not saved" in annotator.post(answers).text
    assert not Judgment.objects.exists()


def test_a_draft_and_a_wrong_link_show_no_text(client, topic):
    draft = make_study(topic, opened=False)
    assert "has not opened" in Annotator(client, draft.participants.first()).consent().page()
    assert client.get("/judge/mistyped/").status_code == 404


def test_the_last_page_corrects_the_claims(annotator):
    annotator.judge_all()
    assert Judgment.objects.count() == 18
    assert annotator.page().count("It is rock.") == 2


def test_withdrawal_deletes_only_their_answers(client, annotator, study):
    annotator.post(annotator.answers())
    stale = annotator.answers()
    Annotator(client, study.participants.last()).consent().judge_all()
    client.get(f"{annotator.url}withdraw/")
    assert Judgment.objects.count() == 21

    client.post(f"{annotator.url}withdraw/")
    assert "You have withdrawn" in annotator.post(stale).text
    assert Judgment.objects.count() == 18


def test_texts_are_escaped_and_conditions_stay_hidden(annotator):
    CounterNarrative.objects.update(text="<b>bold</b>", condition="treatment-group")
    page = annotator.page()
    assert "&lt;b&gt;bold" in page
    assert "treatment-group" not in page


def test_the_database_allows_one_judgment_a_question(annotator):
    annotator.post(annotator.answers())
    copy = Judgment.objects.first()
    copy.pk = None
    with pytest.raises(IntegrityError):
        copy.save()


def test_simultaneous_posts_save_one_whole_answer(transactional_db):
    study = make_study(make_topic())
    participant = study.participants.first()
    annotator = Annotator(Client(), participant).consent()

    def submit(answers):
        try:
            return Annotator(Client(), participant).post(answers).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(submit, [annotator.answers(side) for side in "AB" * 4])) == {200}
    assert [row["left_chosen"] for row in judgment_rows(study)] in ([0, 0, 0], [1, 1, 1])


def test_an_answer_that_waits_for_a_withdrawal_is_not_saved(transactional_db):
    participant = make_study(make_topic()).participants.first()
    annotator = Annotator(Client(), participant).consent()
    answers, saving = annotator.answers(), Event()

    def noting(execute, sql, *arguments):
        if sql.startswith("BEGIN") or "UPDATE annotation_participant" in sql:
            saving.set()
        return execute(sql, *arguments)

    def submit():
        with closing(connection), connection.execute_wrapper(noting):
            return annotator.post(answers).status_code

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            withdraw(participant)
            sent = pool.submit(submit)
            assert saving.wait(30)
            assert not wait([sent], timeout=0.2).done
        assert sent.result() == 200
    assert not Judgment.objects.exists()
    assert not participant.assignments.filter(done=True).exists()


def test_serving_pages_loads_no_heavy_library():
    script = (
        "import sys, cnstudy.wsgi, cnstudy.urls;"
        "print({'numpy', 'torch', 'openai', 'anthropic', 'smolagents'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() == "set()", result.stderr
