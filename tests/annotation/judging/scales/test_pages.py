"""Reading and rating: what is shown, what is stored, and what happens when it cannot be."""

import re
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotation.errors import InputError
from annotation.judging.codes import is_finisher
from annotation.judging.flow import give_consent
from annotation.judging.scales.answers import check_value, next_item, save_item
from annotation.models import CounterNarrative, Item, Rating, Response, Study
from annotation.studies.life_cycle import close_study, open_study, pause_study
from tests.forms import fields_of
from tests.scale_bots import Bot, take_part
from tests.scale_studies import bare_experiment, bare_rating_study

HTMX = {"HX-Request": "true"}


def with_replies(client, study):
    """Someone at their first page who is not in the control."""
    for person in study.participants.all():
        bot = Bot(client, person).begin()
        if not person.allotment.arm.is_control:
            return person, bot
    raise AssertionError


@pytest.fixture
def bot(client, topic):
    return Bot(client, bare_experiment(topic).participants.first()).begin()


def test_an_experiment_stores_each_answer_under_the_claim_and_text_on_screen(client, topic):
    study = bare_experiment(topic, claims_per_annotator=2, completion_code="DONE")
    study.scales.create(slug="sure", name="Sure?", lowest=-3, highest=3)
    person, bot = with_replies(client, study)
    for values in ([80, -3], [60, 0], None, [0, 3], None, [100, 1]):
        assert "DONE" not in bot.page.html
        bot.answer(values)
    one, two, read_one, after_one, read_two, after_two = bot.seen
    assert [page.claim for page in bot.seen[2:]] == [one.claim] * 2 + [two.claim] * 2
    assert not any(page.reply for page in (one, two, after_one, after_two))
    columns = ("claim__text", "text__text", "scale__slug", "before", "after")
    assert set(person.responses.values_list(*columns)) == {
        (one.claim, read_one.reply, "belief", 80, 0),
        (one.claim, read_one.reply, "sure", -3, 3),
        (two.claim, read_two.reply, "belief", 60, 100),
        (two.claim, read_two.reply, "sure", 0, 1),
    }
    assert all(row.seconds is not None and row.submitted_at for row in person.responses.all())
    assert "DONE" in bot.page.html


def test_a_rating_is_stored_for_each_scale_and_a_skip_stores_none(client, topic):
    person = bare_rating_study(topic).participants.first()
    bot = Bot(client, person).begin().answer([1, 3, 5])
    bot.post(bot.page.form(2) | {"skip": "yes"})
    assert "Page 3 of 6" in bot.page.html
    stored = Rating.objects.order_by("scale").values_list("text__text", "value")
    assert list(stored) == [(bot.seen[0].reply, value) for value in (1, 3, 5)]


def test_a_skip_in_an_experiment_passes_over_the_rest_of_that_claim(client, topic):
    person = bare_experiment(topic, claims_per_annotator=2).participants.first()
    bot = Bot(client, person).begin()
    skipped = bot.page.claim
    bot.post(bot.page.form(5) | {"skip": "yes"})
    assert {page.claim for page in take_part(client, person, 9).seen} & {skipped} == set()
    rows = person.responses.values_list("before", "after")
    assert (rows.get(claim__text=skipped), rows.exclude(claim__text=skipped).get()) == (
        (None, None),
        (9, 9),
    )


@pytest.mark.parametrize("make", [bare_experiment, bare_rating_study])
def test_no_answer_is_preset_and_no_page_speaks_of_pairs(client, topic, make):
    study = make(topic, check_pairs=1, screen_out_after=1, instructions="Take your time.")
    bot = Bot(client, study.participants.first())
    pages = [bot.page, *take_part(client, bot.url).seen, bot.reload().page, bot.leave().page]
    for page in pages:
        assert not re.search("pair|compare|judgment", page.html, re.IGNORECASE)
        assert not any(fields_of(page.html).get(name, [""])[0] for name in page.scales)
        assert not page.is_item or ("Take your time." in page.html and "withdraw/" in page.html)


@pytest.mark.parametrize("typed", ["42", " 042 ", "٤٢", "۴۲", "\uff14\uff12", "४२", "\u200f42"])
def test_a_number_is_read_in_any_digits(bot, typed):
    bot.answer(typed)
    assert Response.objects.get().before == 42


@pytest.mark.parametrize("typed", ["", "101", "-1", "4.5", "4,5", "1_0", "½", "9" * 5000, "<b>\0"])
def test_anything_else_is_refused_and_stays_on_screen(bot, typed):
    bot.post(bot.page.form(typed))
    assert (bot.status, fields_of(bot.page.html)["scale_1"]) == (422, [typed])
    assert re.search('role="alert"[^>]*>Enter a whole number from 0 to 100', bot.page.html)
    assert not Item.objects.filter(done=True).exists()


def test_a_script_cannot_store_what_the_page_would_refuse(bot):
    person = Item.objects.first().participant
    scale = person.study.scales.get().pk
    for values in ({}, {scale: 101}, {scale: 4.5}, {scale: 1, scale + 1: 1}):
        with pytest.raises(InputError, match="whole number"):
            save_item(person, next_item(person), values)


def test_the_first_answer_stands_and_there_is_no_way_back_or_ahead(bot):
    first = bot.page
    for value in (10, ""):
        assert "Page 1 of 3" in bot.post(first.form(value) | {"item": "2"}).page.html
    bot.answer(70)
    assert "answered that page before" not in bot.post(first.form(70)).page.html
    assert "answered that page before" in bot.post(first.form(20)).page.html
    assert "Page 2 of 3" in bot.post(first.form("")).page.html
    assert "Page 2 of 3" in bot.client.get(f"{bot.url}?undo").text
    for position in ("9", "x", "9" * 18):
        assert "no longer in your list" in bot.post(first.form(1) | {"item": position}).page.html
    assert list(Response.objects.values_list("before", "after")) == [(70, None)]


def test_a_page_from_before_the_study_last_opened_is_not_saved(bot):
    Study.objects.update(opened_at=timezone.now() + timedelta(seconds=5))
    assert "no longer in your list" in bot.post(bot.page.form(70)).page.html
    assert Response.objects.get().before is None


@pytest.mark.parametrize("stop", [pause_study, close_study])
def test_a_pause_or_close_keeps_what_was_typed(bot, stop):
    form, study = bot.page.form(64), Study.objects.get()
    stop(study)
    notice = bot.client.post(bot.url, form, headers=HTMX)
    assert (notice.status_code, notice["HX-Retarget"]) == (409, "#notice")
    kept = fields_of(bot.post(form).page.html)
    assert (bot.status, kept["scale_1"], Response.objects.get().before) == (409, ["64"], None)
    open_study(study)
    bot.post(kept)
    assert Response.objects.get().before == 64


@pytest.mark.parametrize("cause", ["database is locked", "unable to open database file"])
def test_an_outage_keeps_what_was_typed(bot, cause):
    with patch("annotation.judging.scales.answers._store", side_effect=OperationalError(cause)):
        bot.post(bot.page.form(64))
    assert (bot.status, Item.objects.filter(done=True).count()) == (503, 0)
    bot.post(fields_of(bot.page.html))
    assert Response.objects.get().before == 64


def test_failed_checks_screen_out_before_any_reply(client, topic):
    codes = {"completion_code": "DONE", "screen_out_code": "OUT1"}
    person, bot = with_replies(
        client, bare_experiment(topic, check_pairs=3, screen_out_after=2, **codes)
    )
    bot.answer().answer()
    assert bot.post(bot.page.form("") | {"skip": "yes"}).status == 422
    for _ in range(2):
        bot.answer((bot.page.check + 1) % 101)
    assert not any(page.reply for page in bot.seen)
    assert ("OUT1" in bot.page.html, "DONE" in bot.page.html) == (True, False)
    person.refresh_from_db()
    assert (person.excluded, person.items.filter(failed=True).count()) == (True, 2)


def test_a_check_asks_for_neither_end_nor_the_middle(topic):
    study = bare_rating_study(topic)
    person, scale = study.participants.first(), study.scales.first()
    assert {check_value(person, Item(position=n), scale) for n in range(40)} == {2, 4}


def test_a_withdrawn_text_is_not_shown_but_whoever_has_read_it_still_rates(client, topic):
    study = bare_experiment(topic, claims_per_annotator=2)
    person, bot = with_replies(client, study)
    bot.answer().answer().answer()
    CounterNarrative.objects.update(status="rejected")
    assert "All done" in bot.answer(5).page.html
    assert list(person.responses.order_by("pk").values_list("after", flat=True)) == [5, None]


def test_nobody_has_finished_before_their_allotment(topic):
    person = bare_experiment(topic).participants.first()
    give_consent(person)
    assert not is_finisher(person)
