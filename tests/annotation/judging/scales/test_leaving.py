"""Whoever leaves gets the debrief, and whoever has read it cannot go on."""

from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotation.errors import InputError
from annotation.judging.codes import earned
from annotation.judging.scales.places import replace
from annotation.models import Claim, Item, Rating, Response
from annotation.studies.life_cycle import close_study, open_study, pause_study
from annotation.studies.participants import exclude, include, renew_link, revoke_link
from tests.factories import Annotator, make_study
from tests.scale_bots import Bot, take_part
from tests.scale_studies import bare_experiment, bare_rating_study

WAYS = {
    "withdraws": lambda bot, person: bot.leave(),
    "stops": lambda bot, person: bot.leave(keep_answers=True),
    "is replaced": lambda bot, person: replace(person),
    "is revoked": lambda bot, person: revoke_link(person),
    "finds it closed": lambda bot, person: close_study(person.study),
    "stops in a pause": lambda bot, person: (pause_study(person.study), bot.leave(True)),
}


def corrected(page):
    return {claim.text for claim in Claim.objects.all() if claim.correction in page.html}


def answers():
    return list(Response.objects.values()), list(Rating.objects.values())


@pytest.mark.parametrize("make", [bare_experiment, bare_rating_study])
@pytest.mark.parametrize("way", WAYS)
def test_whoever_leaves_reads_the_corrections_and_cannot_go_on(client, topic, make, way):
    study = make(topic, claims_per_annotator=None, completion_code="DONE")
    person = study.participants.first()
    bot = take_part(client, person, pages=1)
    on_screen, given = bot.page, answers()
    seen = {bot.seen[0].claim, on_screen.claim}
    WAYS[way](bot, person)
    last = bot.reload().page
    # After a withdrawal, nothing says how far they had come.
    assert corrected(last) >= seen if way == "withdraws" else corrected(last) == seen
    assert "DONE" not in last.html

    open_study(study)
    renew_link(person)
    bot = Bot(client, person)
    for value in (3, ""):
        assert not bot.post(on_screen.form(value)).page.is_item
    assert corrected(bot.page) >= seen
    assert answers() == (([], []) if way == "withdraws" else given)
    person.refresh_from_db()
    assert (earned(person), study.allotments.count()) == ("", 1)


def test_whoever_is_screened_out_reads_the_corrections(client, topic):
    study = bare_experiment(topic, check_pairs=1, screen_out_after=1)
    bot = take_part(client, study.participants.first(), pages=1)
    assert corrected(bot.answer((bot.page.check + 1) % 101).page) == {bot.seen[0].claim}


def test_a_pause_shows_no_correction_and_lets_them_go_on(client, topic):
    study = bare_experiment(topic)
    bot = take_part(client, study.participants.first(), pages=1)
    pause_study(study)
    assert (corrected(bot.reload().page), "Stop or withdraw" in bot.page.html) == (set(), True)
    assert "Rock" not in client.get(f"{bot.url}withdraw/").text
    open_study(study)
    assert corrected(take_part(client, bot.url).page) == {bot.seen[0].claim}


def test_a_renewed_link_shows_nothing_and_ends_nothing(client, topic):
    person = bare_experiment(topic).participants.first()
    bot = take_part(client, person, pages=1)
    renew_link(person)
    assert (corrected(bot.reload().page), bot.status) == (set(), 404)
    assert Bot(client, person).page.is_item


def test_a_finisher_keeps_their_code_whatever_follows(client, topic):
    study = bare_experiment(topic, completion_code="DONE")
    bot = take_part(client, study.participants.first())
    assert 'name="stop"' not in client.get(f"{bot.url}withdraw/").text
    close_study(study)
    assert "DONE" in bot.leave(keep_answers=True).page.html
    assert "DONE" in bot.leave().page.html
    assert not Item.objects.exclude(seconds=None, answered_at=None, done=False).exists()


def test_stopping_does_nothing_in_a_study_of_pairs(client, topic):
    annotator = Annotator(client, make_study(topic).participants.first()).consent()
    client.post(f"{annotator.url}withdraw/", {"stop": "yes"})
    assert "Pair 1 of" in annotator.page()


def test_only_someone_who_will_not_count_is_replaced_and_only_once(client, topic):
    person = bare_experiment(topic).participants.first()
    take_part(client, person)
    with pytest.raises(InputError, match="Participant 1 has finished"):
        replace(person)
    exclude(person, "A test.")
    replace(person)
    with pytest.raises(InputError, match="replaced already"):
        replace(person)
    assert "All done" in Bot(client, person).page.html


def test_someone_who_is_counted_after_failing_their_last_page_leaves_no_place(topic):
    fields = {"annotator_count": 1, "ratings_per_text": 1, "check_pairs": 6, "screen_out_after": 1}
    study = bare_rating_study(topic, enrolment="open", **fields)
    study.stimuli.exclude(pk=study.stimuli.first().pk).delete()
    link = reverse("join", args=[study.join_token])
    bot = take_part(Client(), link, pages=6)
    bot.answer(bot.page.check + 1)
    include(study.participants.get(excluded=True))
    assert "This study is full" in Bot(Client(), link).begin().page.html


def test_a_newcomer_takes_a_leavers_place_first_and_then_a_silent_one(topic):
    study = bare_experiment(topic, enrolment="open", annotator_count=3)
    link = reverse("join", args=[study.join_token])
    done, silent, leaver = (take_part(Client(), link, pages=pages) for pages in (None, 1, 1))
    assert "This study is full" in Bot(Client(), link).page.html
    leaver.leave(keep_answers=True)
    long_ago = timezone.now() - timedelta(days=1)
    study.participants.filter(stopped_at=None).update(active_at=long_ago)
    study.resumed_at = long_ago
    study.save()
    assert take_part(Client(), link).seen
    assert silent.reload().page.is_item
    assert take_part(Client(), link).seen
    assert corrected(silent.reload().page) == {silent.seen[0].claim}
    assert "All done" in done.reload().page.html
    assert "This study is full" in Bot(Client(), link).page.html
