"""A study with no judgments goes back to draft, or is deleted."""

import pytest
from django.test import Client
from django.urls import reverse

from annotation.errors import InputError
from annotation.judging.background import finish_briefing
from annotation.judging.enrolment import enrol
from annotation.judging.flow import finish_practice, give_consent, withdraw
from annotation.models import TAKING_PART, CounterNarrative, Judgment, Study
from annotation.studies.changes import withdraw_text
from annotation.studies.invites import preview_path
from annotation.studies.life_cycle import open_study
from annotation.studies.participants import invite_again, revoke_link
from annotation.studies.redrafting import UNVISITED, return_to_draft
from tests.annotation.allocation.test_offers import ready_made
from tests.factories import Annotator, filled_in, make_study, record_answers
from tests.forms import submit
from tests.tabs import Tab


def url(name, study):
    return reverse(f"admin:{name}", args=[study.pk])


@pytest.fixture
def go_back(admin_client):
    def go(study):
        page = submit(admin_client, url("study_to_draft", study)).text
        study.refresh_from_db()
        assert (study.status, study.opened_at) == ("draft", None)
        return page

    return go


def test_a_typo_is_corrected_and_the_same_links_lead_to_the_correction(client, topic, go_back):
    study = make_study(topic)
    annotator = Annotator(client, study.participants.first()).consent()
    held_open = annotator.answers()
    go_back(study)
    assert "has not opened yet" in annotator.page()
    assert "not saved" in annotator.post(held_open).text

    for claim in topic.claims.all():
        claim.text = "The Moon is brie."
        claim.save()
    topic.kpis.update(question="Which is kinder?")
    open_study(study)
    assert 'name="consent"' in annotator.page()
    page = annotator.consent().page()
    assert "The Moon is brie." in page
    assert "Which is kinder?" in page
    annotator.post(held_open)
    assert not Judgment.objects.exists()


def test_nobody_agrees_to_consent_that_they_have_not_read(client, topic, go_back):
    study = make_study(topic)
    annotator = Annotator(client, study.participants.first())
    held_open = filled_in(annotator.page()) | {"consent": "yes"}
    go_back(study)
    Study.objects.update(consent_text="Other terms.")
    assert "Other terms." in client.get(preview_path(study)).text
    open_study(study)
    assert "Other terms." in annotator.post(held_open).text
    assert not study.participants.exclude(consented_at=None).exists()


def test_ended_links_stay_ended_and_their_places_are_filled(topic, go_back):
    study = make_study(topic, annotator_count=3)
    left, revoked, stays = study.participants.all()
    record_answers(left, 1)
    withdraw(left)
    revoke_link(revoked)
    go_back(study)
    open_study(study)
    places = study.participants.filter(TAKING_PART)
    assert [place.pseudonym for place in places] == ["3", "4", "5"]
    assert places.first().token == stays.token
    assert {place.assignments.count() for place in places} == {6}


def test_the_record_of_a_withdrawal_outlasts_going_back(admin_client, client, topic, go_back):
    study = make_study(topic, enrolment="prolific", completion_code="DONE")
    join = f"{reverse('join', args=[study.join_token])}?PROLIFIC_PID=abc"
    link = client.post(join, {"consent": "yes"}).url
    client.post(f"{link}withdraw/")
    # As for someone who is known from an earlier study.
    study.participants.exclude(withdrawn_at=None).update(pseudonym="earlier/1")
    record = study.participants.exclude(withdrawn_at=None).values()
    before = record.get()
    assert "1 annotator withdrew" in admin_client.get(url("study_delete", study)).text
    go_back(study)
    submit(admin_client, url("study_design", study), annotator_count=1)
    open_study(study)
    assert record.get() == before
    assert client.post(join, {"consent": "yes"}).url == link
    assert study.participants.filter(TAKING_PART).get().assignments.count() == 6


def test_someone_who_withdrew_is_not_invited_back(topic, go_back):
    person = make_study(topic, "earlier").participants.first()
    study = make_study(topic, opened=False)
    invite_again(study, [person])
    open_study(study)
    withdraw(study.participants.get(pseudonym="earlier/1"))
    go_back(study)
    with pytest.raises(InputError, match="earlier/1 has withdrawn"):
        invite_again(study, [person])


@pytest.mark.parametrize("enrolment", ["invited", "open"])
def test_a_request_that_waited_for_the_going_back_leaves_nothing(topic, enrolment):
    """It read the study while that was open, and writes once it is a draft."""
    study = make_study(topic, enrolment=enrolment)
    person, version = study.participants.first(), study.consent_versions.get()
    return_to_draft(study)
    if study.is_pool:
        assert enrol(study, "visitor", version) is None
    else:
        give_consent(person, version)
        finish_briefing(person, {"Age": "40"})
        finish_practice(person, 1)
    assert list(study.participants.values(*UNVISITED)) == [UNVISITED] * 2


def test_a_crowds_places_are_free_again_under_new_links(admin_client, topic, go_back):
    study = make_study(topic, enrolment="open", annotator_count=1)
    join, early = reverse("join", args=[study.join_token]), Client()
    link = early.post(join, {"consent": "yes"}).url
    for page in ("study_to_draft", "study_delete"):
        assert "1 annotator has agreed" in admin_client.get(url(page, study)).text
    go_back(study)
    open_study(study)
    assert Client().post(join, {"consent": "yes"}).url != link
    assert early.get(link).status_code == 404


def test_ready_made_pairs_stay_and_their_checks_go(topic, go_back):
    study = ready_made(topic, allocation="overlap", check_pairs=1, repeat_pairs=1)
    open_study(study)
    queued = study.participants.first().assignments.count()
    go_back(study)
    assert study.pairs.count() == 3
    open_study(study)
    assert study.participants.first().assignments.count() == queued == 5


def test_a_design_that_no_longer_works_goes_back_to_be_edited(admin_client, topic, go_back):
    study = make_study(topic, pairs_per_claim=7)
    withdraw_text(CounterNarrative.objects.first(), "Untrue.")
    assert "would work: 5 pairs per claim" in go_back(study)
    admin_client.post(url("study_open", study))
    assert Study.objects.get().status == "draft"
    submit(admin_client, url("study_design", study), pairs_per_claim=5)
    submit(admin_client, url("study_open", study))
    assert (Study.objects.get().status, study.pairs.count()) == ("open", 20)


def test_an_open_study_with_no_judgments_is_deleted(admin_client, client, topic):
    study = make_study(topic, check_pairs=1)
    annotator = Annotator(client, study.participants.first()).consent()
    held_open = annotator.answers()
    submit(admin_client, url("study_delete", study))
    assert (Study.objects.count(), CounterNarrative.objects.count()) == (0, 12)
    assert annotator.post(held_open).status_code == 404


def test_deleting_lists_what_goes_and_what_it_empties(admin_client, topic):
    study = make_study(topic)
    run = topic.runs.create(kind="calibration", study=study, inputs={}, status="done")
    page = admin_client.get(url("study_delete", study)).text
    for words in ("12 pairs", "places and links", "paid for", url("run", run)):
        assert words in page


@pytest.mark.parametrize("page", ["study_to_draft", "study_delete"])
def test_someone_who_arrives_after_the_page_was_opened_is_announced(
    admin_client, client, topic, page
):
    study = make_study(topic)
    tab = Tab(admin_client, url(page, study))
    Annotator(client, study.participants.first()).consent()
    assert "1 annotator has agreed" in tab.save().text
    assert Study.objects.get().status == "open"
    assert tab.save().saved


@pytest.mark.parametrize("page", ["study_to_draft", "study_delete", "study_design"])
def test_a_judged_study_is_refused_by_name_with_a_way_out(admin_client, topic, page):
    study = make_study(topic)
    record_answers(study.participants.first(), 1)
    for send in (admin_client.get, admin_client.post):
        [message] = send(url(page, study), follow=True).context["messages"]
        assert "“Trial”" in str(message)
        assert url("study_copy", study) in str(message)
    assert (Study.objects.get().status, Judgment.objects.count()) == ("open", 3)
