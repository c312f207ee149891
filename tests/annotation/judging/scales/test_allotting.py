"""Who gets which arm, claims and texts, and that nothing changes it afterwards."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from annotation.allocation.scales.chance import arm_for
from annotation.allocation.scales.queues import queue_length
from annotation.judging.flow import give_consent
from annotation.judging.scales.allotting import allot
from annotation.judging.scales.places import replace
from annotation.models import CounterNarrative, Item, Rating, Response
from annotation.views.steps import step
from tests.forms import fields_of
from tests.scale_bots import Bot, take_part
from tests.scale_studies import bare_experiment, bare_rating_study, topic_with_conditions


def allot_all(study):
    people = list(study.participants.filter(consented_at=None))
    for person in people:
        give_consent(person)
        allot(person)
    return people


def link(study, visitor=""):
    return reverse("join", args=[study.join_token]) + f"?PROLIFIC_PID={visitor}" * bool(visitor)


def test_every_claim_and_text_is_dealt_equally_often_in_every_arm(topic):
    study = bare_experiment(topic, annotator_count=18, claims_per_annotator=2)
    people = allot_all(study)
    cells = Counter(Response.objects.values_list("participant__allotment__arm", "claim"))
    assert (len(cells), set(cells.values())) == (9, {4})
    texts = Counter(Response.objects.exclude(text=None).values_list("text"))
    assert (len(texts), set(texts.values())) == (12, {2})
    for row in Response.objects.all():
        arm = row.participant.allotment.arm
        assert (row.text.condition if row.text else "control") == arm.name
        assert row.text is None or row.text.claim == row.claim
    orders = {tuple(one.items.filter(kind="after").values_list("claim")) for one in people}
    assert len(orders) > 3


@pytest.mark.parametrize("asks_before", [True, False])
def test_every_arm_has_the_same_pages_and_its_checks_before_any_reply(topic, asks_before):
    study = bare_experiment(topic, claims_per_annotator=2, check_pairs=2, asks_before=asks_before)
    for person in allot_all(study):
        kinds = list(person.items.order_by("position").values_list("kind", flat=True))
        assert sorted(kinds[:-4]) == ["before"] * 2 * asks_before + ["check"] * 2
        assert kinds[-4:] == ["reading", "after"] * 2
        assert len(kinds) == queue_length(study)


def test_only_the_reply_tells_the_arms_apart(client, topic):
    study = bare_experiment(topic, annotator_count=3)
    walks = []
    for person in study.participants.all():
        bot = take_part(client, person)
        pages = "".join(page.html for page in [*bot.seen, bot.page]).replace(person.token, "")
        assert not re.search("control|facts|humour", pages)
        walks.append(re.sub(r'name="shown" value="[^"]*"', "", pages))
    assert len(set(walks)) == 3
    without = {re.sub(r'<section class="reply">.*?</section>|\s', "", w, flags=re.S) for w in walks}
    assert len(without) == 1


@pytest.mark.parametrize("enrolment", ["open", "prolific"])
def test_coming_back_in_any_way_changes_nothing(client, topic, enrolment):
    study = bare_experiment(topic, enrolment=enrolment)
    consent = fields_of(client.get(link(study, "p1")).text)
    Bot(client, link(study, "p1")).post(consent).answer()
    stored = list(Item.objects.values()), list(study.allotments.values())
    assert Bot(client, link(study, "p1")).begin().page.is_item
    # A second click, whose first had not brought its cookie back yet.
    assert 'id="item"' in Client().post(link(study, "p1"), consent, follow=True).text
    person = study.allotments.get().participant
    assert allot(person) == person.allotment
    Bot(client, person).leave()
    assert "You have withdrawn" in Bot(client, link(study, "p1")).begin().page.html
    assert (Item.objects.count(), list(study.allotments.values())) == (len(stored[0]), stored[1])


@pytest.mark.parametrize("read", ["next_item", "is_allotted"])
def test_a_second_click_that_allots_them_meanwhile_does_not_end_their_part(
    client, topic, monkeypatch, read
):
    person = bare_experiment(topic, completion_code="DONE").participants.first()
    give_consent(person)
    unpatched = getattr(step, read)

    def overtaken(participant):
        found = unpatched(participant)
        allot(person)
        return found

    monkeypatch.setattr(step, read, overtaken)
    assert "Page 1 of 3" in Bot(client, person).page.html
    person.refresh_from_db()
    assert (person.has_finished, person.shown_code) == (False, "")


def test_nobody_uses_up_a_number_before_consent_and_screening(client, topic):
    questions = "Age | Under 18 [screen out] | Adult"
    study = bare_experiment(
        topic, enrolment="open", annotator_count=1, background_questions=questions
    )
    place = study.participants.get()
    assert allot(place) is None
    child = Bot(client, link(study))
    child.post(fields_of(child.page.html))
    assert allot(place) is None
    assert "Moon" not in child.begin(["Under 18"]).page.html + child.leave().page.html
    assert allot(place) is None
    assert take_part(Client(), link(study), background=["Adult"]).seen
    assert study.allotments.get().number == 0


def test_a_drop_out_stays_and_their_replacement_gets_the_next_number(client, topic):
    study = bare_experiment(topic, annotator_count=1, seed=4)
    leaver = study.participants.get()
    take_part(client, leaver, 70, pages=1)
    newcomer = replace(leaver)
    take_part(client, newcomer, 40)
    arms = list(study.arms.all())
    assert [(one.participant, one.number, one.arm) for one in study.allotments.all()] == [
        (leaver, 0, arm_for(arms, 4, 0)),
        (newcomer, 1, arm_for(arms, 4, 1)),
    ]
    assert list(Response.objects.order_by("pk").values_list("before", "after")) == [
        (70, None),
        (40, 40),
    ]


def test_a_withdrawn_text_is_not_dealt_nor_a_claim_that_one_arm_lacks(topic):
    study = bare_experiment(topic, claims_per_annotator=None)
    texts = CounterNarrative.objects.filter(condition="facts")
    texts.filter(claim__key="1").update(status="rejected")
    texts.filter(claim__key="2", key="1").update(status="rejected")
    allot_all(study)
    assert Counter(Response.objects.values_list("claim__key", flat=True)) == {"2": 6, "3": 6}
    assert not Item.objects.filter(text__status="rejected").exists()


@pytest.mark.parametrize("make", [bare_experiment, bare_rating_study])
def test_with_no_text_left_nobody_is_allotted_or_paid(client, topic, make):
    study = make(topic, enrolment="open", completion_code="DONE")
    bot = Bot(client, link(study))
    client.post(bot.url, fields_of(bot.page.html))
    CounterNarrative.objects.update(status="rejected")
    page = bot.reload().page.html
    assert ("This study is paused" in page, "DONE" in page) == (True, False)
    assert "This study is full" in Bot(Client(), link(study)).page.html
    assert not study.allotments.exists()


def test_each_text_gets_its_ratings_though_people_leave_and_texts_are_relabelled(client, topic):
    study = bare_rating_study(topic, check_pairs=1)
    first, second, third, fourth = study.participants.all()
    take_part(client, first, pages=1)
    CounterNarrative.objects.filter(key__in=["1", "2"]).update(condition="renamed")
    take_part(client, second, pages=2).leave()
    for person in (third, fourth, replace(second), first):
        take_part(client, person)
    assert list(study.allotments.values_list("number", flat=True)) == [0, 1, 1, 2, 3]
    counts = Counter(Rating.objects.values_list("text", "scale"))
    assert (len(counts), set(counts.values())) == (12 * 3, {2})


def test_prolific_sends_extra_people_to_the_share_that_is_longest_silent(topic):
    study = bare_rating_study(topic, enrolment="prolific", annotator_count=3)
    for visitor, pages in (("a", None), ("b", 1), ("c", 1), ("d", None), ("e", None)):
        take_part(Client(), link(study, visitor), pages=pages)
    assert list(study.allotments.values_list("number", flat=True)) == [0, 1, 2, 1, 2]
    assert Bot(Client(), link(study, "b")).page.is_item


def test_fifty_at_once_leave_the_arms_within_one_block(transactional_db):
    study = bare_experiment(topic_with_conditions(), enrolment="open", annotator_count=50)
    consents = [fields_of(Client().get(link(study)).text) for _ in range(50)]
    # Ten of them do everything in two tabs.
    consents += consents[:10]
    together = Barrier(len(consents))

    def tab(consent):
        try:
            bot = Bot(Client(), link(study))
            together.wait(120)
            bot.post(consent)
            while bot.page.is_item or bot.status == 503:
                # As a person would, when told that the server is busy.
                bot.post(bot.page.form(30) if bot.page.is_item else fields_of(bot.page.html))
            return bot.page.html
        finally:
            connection.close()

    with ThreadPoolExecutor(len(consents)) as threads:
        assert all("All done" in page for page in threads.map(tab, consents))
    assert sorted(study.allotments.values_list("number", flat=True)) == list(range(50))
    assert sorted(Counter(study.allotments.values_list("arm")).values()) == [16, 17, 17]
    assert list(Response.objects.values_list("before", "after")) == [(30, 30)] * 50
    assert (study.participants.count(), Item.objects.count()) == (50, 150)
