"""Deleting experiments and rating studies, and what they hold, at once and in batches."""

import pytest
from django.urls import reverse

from annotation.admin.holds.holders import WAIT
from annotation.batches import deleting, writing
from annotation.errors import InputError
from annotation.judging.answers import Outcome
from annotation.judging.flow import withdraw
from annotation.judging.scales.answers import next_item, save_item
from annotation.models import Claim, CounterNarrative, Study, Topic
from annotation.studies.life_cycle import delete_study
from tests.annotation.admin.addresses import url
from tests.annotation.batches.test_large_deletions import own_tables, work
from tests.scale_answers import record_pages
from tests.scale_studies import (
    add_ratings,
    add_responses,
    bare_experiment,
    bare_rating_study,
    topic_with_conditions,
)

pytestmark = pytest.mark.parametrize("make", [bare_experiment, bare_rating_study])


@pytest.fixture
def moon(db, small_batches):
    return topic_with_conditions()


@pytest.fixture(params=[1, 1000], ids=["large", "small"])
def any_size(request, moon, monkeypatch):
    monkeypatch.setattr(writing, "MANY_ROWS", request.param)


def imported(study):
    """Answers that were given here keep their study."""
    (add_responses if study.is_experiment else add_ratings)(study)
    Study.objects.filter(pk=study.pk).update(kind="imported", opened_at=None, status="closed")
    return study


def test_a_study_goes_with_its_answers_and_then_its_topic_can(make, moon, any_size, admin_client):
    imported(make(moon, "kept"))
    before = own_tables()
    study = imported(make(moon))
    page = admin_client.post(reverse("admin:study_delete", args=[study.pk]), follow=True).text
    assert f"Deleted {study}." in page
    work()
    assert own_tables() == before

    assert "Kept" in admin_client.post(url(moon, "delete"), {"post": "yes"}).text
    delete_study(Study.objects.get())
    work()
    admin_client.post(url(moon, "delete"), {"post": "yes"})
    work()
    assert not any(own_tables().values())


def test_an_answer_on_its_way_to_a_deleted_study_is_not_acknowledged(make, moon, any_size):
    study = make(moon)
    person = record_pages(study.participants.first(), 0)
    item, person.study = next_item(person), study
    withdraw(study.participants.get(pk=person.pk))
    delete_study(study)
    assert save_item(person, item, None) is Outcome.GONE


def test_a_draft_holds_its_claims_and_texts(make, moon, any_size):
    make(moon, opened=False)
    before = own_tables()
    for model in (Topic, Claim, CounterNarrative):
        with pytest.raises(InputError, match="Nothing was deleted"):
            deleting.delete(model.objects.all())
    assert own_tables() == before


def test_a_study_holds_the_texts_that_were_written_for_another(make, moon, any_size):
    writer = make(moon, "writer", opened=False)
    CounterNarrative.objects.update(drafted_for=writer)
    make(moon, "borrower", opened=False)
    with pytest.raises(InputError, match="Nothing was deleted"):
        deleting.delete(Study.objects.filter(pk=writer.pk))


def test_what_a_study_holds_while_it_is_cleared_away_says_to_wait(make, moon, admin_client):
    study = imported(make(moon, "zanzibar"))
    text = study.stimuli.first().text
    delete_study(study)
    for row in (text, text.claim, moon):
        page = admin_client.post(url(row, "delete"), {"post": "yes"}).text
        assert WAIT in page
        assert "zanzibar" not in page.lower()
