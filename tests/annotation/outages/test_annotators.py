"""At every step, what an annotator sent can be sent again once the outage is over."""

import pytest
from django.urls import reverse

from annotation.languages.phrasebook import Phrasebook
from annotation.models import Assignment, Judgment, Participant, Revision
from tests.factories import Annotator, filled_in, make_study, make_topic
from tests.outages import Form, away, no_writes

COMMENT = 'Zu <b>lang</b> & "laut"\r\nfinde ich'
SHOWN = "Zu &lt;b&gt;lang&lt;/b&gt; &amp; &quot;laut&quot;"
GERMAN = Phrasebook("de")

pytestmark = pytest.mark.django_db(transaction=True)
outages = pytest.mark.parametrize("outage", [no_writes, away])


@pytest.fixture
def through(client, outage):
    """Send a form twice during the outage, and then twice more. Returns the page between."""
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"

    def send(url, data):
        with outage():
            for _ in range(2):
                reply = client.post(url, data)
                assert (reply.status_code, "no-store" in reply["Cache-Control"]) == (503, True)
                assert GERMAN.say("error.outage_heading") in reply.text
                data = Form(reply.text).data
        for _ in range(2):
            assert client.post(url, data, follow=True).status_code == 200
        return reply.text

    return send


@outages
def test_each_step_is_saved_once_afterwards(client, through):
    study = make_study(make_topic(), language="de", background_questions="Beruf?")
    person = study.participants.first()
    annotator = Annotator(client, person)
    through(annotator.url, annotator.answers())
    briefing = annotator.page()
    question = briefing.partition('type="text" name="')[2].partition('"')[0]
    assert "Hebamme" in through(annotator.url, filled_in(briefing) | {question: "Hebamme"})
    person.refresh_from_db()
    assert person.background == {"Beruf?": "Hebamme"}

    page = through(annotator.url, annotator.answers("B") | {"comment": COMMENT, "flag_a": "on"})
    assert SHOWN in page
    assert GERMAN.say("pair.reply_b") in page
    saved = Assignment.objects.get(done=True)
    assert (saved.comment, saved.left_flagged) == (COMMENT.replace("\r", ""), True)
    assert [each.chosen_id for each in Judgment.objects.all()] == [saved.right_id] * 3

    through(annotator.url, annotator.undo("A"))
    assert [each.chosen_id for each in Judgment.objects.all()] == [saved.left_id] * 3
    assert Revision.objects.count() == 1

    withdrawal = f"{annotator.url}withdraw/"
    through(withdrawal, filled_in(client.get(withdrawal).text))
    assert not Judgment.objects.exists()


@outages
def test_a_newcomer_gets_one_place(client, through):
    study = make_study(make_topic(), language="de", enrolment="prolific", completion_code="C1")
    link = f"{reverse('join', args=[study.join_token])}?PROLIFIC_PID=abc"
    assert f'action="{link}"' in through(link, filled_in(client.get(link).text))
    assert Participant.objects.exclude(consented_at=None).get().prolific_id == "abc"


@outages
def test_with_javascript_only_the_notice_changes(client, outage):
    person = make_study(make_topic(), language="de").participants.first()
    annotator = Annotator(client, person).consent()
    answers = annotator.answers()
    with outage():
        reply = annotator.post(answers, headers={"HX-Request": "true"})
    assert (reply.status_code, reply["HX-Retarget"], reply["X-Cnstudy"]) == (503, "#notice", "page")
    assert GERMAN.say("notice.outage") in reply.text


def test_going_back_during_an_outage_keeps_the_pair_that_they_leave(client):
    person = make_study(make_topic()).participants.first()
    annotator = Annotator(client, person).consent().judge(1)
    leaving = annotator.answers("B") | {"comment": "Half done", "undo": "yes"}
    with away():
        page = annotator.post(leaving).text
    earlier = annotator.post(Form(page).data).text
    assert "Half done" in annotator.post(Form(earlier).data | {"keep": "yes"}).text


@pytest.mark.parametrize("language", ["../de", "de-" + "ab-" * 20 + "cd", "<b>"])
def test_a_language_that_is_no_tag_is_passed_over(client, language):
    with away():
        reply = client.post("/judge/abc/", {"language": language}, HTTP_ACCEPT_LANGUAGE="fr")
    assert (reply.status_code, '<html lang="fr"' in reply.text) == (503, True)
