"""The dashboard, Home and a person's page, for experiments and rating studies."""

from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from annotation.judging.background import finish_briefing
from annotation.judging.enrolment import enrol
from annotation.judging.flow import give_consent, withdraw
from annotation.judging.scales.leaving import stop
from annotation.models import Item, Response
from annotation.studies.activity import finish_of
from annotation.studies.monitoring import counted_judgments, progress_of
from annotation.studies.participants import exclude, replace
from annotation.studies.scales.changes import add_people
from tests.annotation.running.pages import address, table
from tests.factories import make_study
from tests.scale_answers import record_pages
from tests.scale_studies import (
    add_responses,
    bare_experiment,
    bare_rating_study,
    topic_with_conditions,
)

AGE = "Age | Under 18 [screen out] | 18 or over"
ADULT, MINOR = {"Age": "18 or over"}, {"Age": "Under 18"}


def fall_silent(person):
    long_ago = timezone.now() - timedelta(days=2)
    type(person.study).objects.update(resumed_at=long_ago)
    person.study.participants.filter(pk=person.pk).update(active_at=long_ago)


def flags(study):
    return [row.flags for row in progress_of(study) if row.done]


@pytest.mark.postgresql
def test_everyone_assigned_is_in_one_column_of_their_arm(moon, admin_client):
    study = bare_experiment(
        moon, annotator_count=10, background_questions=AGE, check_pairs=1, screen_out_after=1
    )
    people = list(study.participants.all())
    for person, pages in zip(people, [None, None, None, 1, 1, 1, 1], strict=False):
        record_pages(person, pages, background=ADULT)
    record_pages(people[7], background=ADULT, attentive=False)
    record_pages(people[8], background=MINOR)
    exclude(people[1], "A colleague")
    withdraw(people[2])
    fall_silent(people[4])
    stop(people[5])
    replace(people[6])
    states = ["finished", "finished", "withdrew", "answering", "stopped", "left early"]
    states += ["replaced", "screened out", "ineligible", *["not started"] * 3]
    assert [row.state for row in progress_of(study)] == states

    page = admin_client.get(address(study, "dashboard")).text
    expected = {arm.name: [0] * 5 for arm in study.arms.all()}
    for number, person in enumerate(people[:8]):
        row = expected[person.allotment.arm.name]
        row[0] += 1
        row[{"finished": 1, "answering": 3}.get(states[number], 2)] += 1
        row[4] += number in (1, 7)
    assert table(page, "arms") == expected
    assert table(page, "people") == {s.capitalize(): [n] for s, n in Counter(states).items()}
    assert "<dd>1 of 10 planned" in page
    assert "the plan lacks 5 participants" in page
    # The excluded finisher is in the main result, and the one who withdrew is not.
    assert counted_judgments(study) == 2


def test_no_page_about_people_moves_with_the_outcome_or_names_a_persons_arm(moon, admin_client):
    study = bare_experiment(moon)
    person, *_ = map(record_pages, study.participants.all())

    def live():
        return admin_client.get(address(study, "dashboard")).text.partition('id="live"')[2]

    before = live()
    Response.objects.update(after=3)
    assert live() == before
    own = admin_client.get(address(study, "annotator", person.pk)).text
    assert person.allotment.arm.name not in strip_tags(own.partition('id="work"')[2])
    assert "it gives both results" in own


@pytest.mark.postgresql
def test_a_rating_study_counts_the_annotators_of_each_text(moon, admin_client):
    study = bare_rating_study(moon)
    people = list(study.participants.all())
    for person, pages in zip(people, [None, None, 2], strict=False):
        record_pages(person, pages)
    exclude(people[0], "A colleague")
    rated = Counter(Item.objects.filter(done=True, participant__in=people[1:]).values_list("text"))
    texts = Counter(rated.values())
    names = {1: "Texts rated by 1 annotator", 2: "Texts rated by 2 annotators"}
    page = admin_client.get(address(study, "dashboard")).text
    assert table(page, "coverage") == {
        "Texts rated by nobody": [8 - len(rated)],
        **{names[raters]: [n] for raters, n in texts.items()},
    }
    assert counted_judgments(study) == 6 * 3
    assert [row.done_of_given for row in progress_of(study)][1:] == ["4 of 4", "2 of 4", "0 of 4"]


def test_signs_in_a_rating_study(moon):
    study = bare_rating_study(moon, annotator_count=5, ratings_per_text=5, check_pairs=1)
    honest, liner, quick, careless, new = study.participants.all()
    record_pages(honest)
    record_pages(liner, rate=lambda *_: 3)
    record_pages(quick, seconds=1)
    record_pages(careless, attentive=False)
    # Nine ratings, but of too few texts to tell.
    record_pages(new, 4, rate=lambda *_: 3)
    assert flags(study) == [[], ["straight-lining"], ["speeding"], ["failed checks"], []]


@pytest.mark.postgresql
def test_an_experiments_signs_rest_on_what_came_before_any_reply(db):
    study = bare_experiment(topic_with_conditions(claims=8, texts=1), claims_per_annotator=8)
    sceptic, liner, moved, quick_later, quick_first, _ = study.participants.all()

    def first(item):
        return item.kind == Item.Kind.BEFORE

    record_pages(sceptic, rate=lambda *_: 0)
    record_pages(liner, rate=lambda *_: 50)
    record_pages(moved, rate=lambda item, _: item.position + 1 if first(item) else 50)
    record_pages(quick_later, seconds=lambda item: 9 if first(item) else 1)
    record_pages(quick_first, seconds=lambda item: 1 if first(item) else 9)
    assert flags(study) == [[], ["straight-lining"], [], [], ["speeding"]]


def test_a_prolific_study_at_its_limit_says_so_and_added_places_admit_more(
    moon, admin_client, monkeypatch
):
    study = bare_rating_study(moon, annotator_count=2, enrolment="prolific", completion_code="C")
    assert "turns away" not in admin_client.get(address(study, "dashboard")).text
    monkeypatch.setattr("annotation.judging.enrolment.most_entrants", lambda _: 2)
    consent = study.consent_versions.last()
    assert [bool(enrol(study, name, consent)) for name in "abc"] == [True, True, False]
    assert "turns away" in admin_client.get(address(study, "dashboard")).text
    add_people(study, 1)
    assert enrol(study, "c", consent)


def test_an_imported_persons_claims_stand_for_pages(moon):
    study = add_responses(bare_experiment(moon, annotator_count=2))
    study.kind = "imported"
    study.participants.update(consented_at=None)
    study.participants.last().responses.update(after=None)
    rows = [(row.state, row.done_of_given) for row in progress_of(study)]
    assert rows == [("finished", "1 of 1"), ("stopped", "0 of 1")]


@pytest.mark.postgresql
@pytest.mark.parametrize(
    ("make", "people"), [(bare_experiment, "participants"), (bare_rating_study, "annotators")]
)
def test_home_says_when_nobody_is_left(make, people, moon, admin_client):
    study = make(moon, annotator_count=2)
    first, second = study.participants.all()
    # A place has no queue yet, which must not read as an empty one.
    assert finish_of(study) == ""
    record_pages(first)
    record_pages(second, 1)
    assert finish_of(study) == ""
    fall_silent(second)
    home = admin_client.get(reverse("admin:index")).text
    assert f"1 finished and can be counted, of the 2 {people} planned. Close it, or add" in home
    assert f"or add {people}." in home
    record_pages(second)
    assert finish_of(study) == "Everyone taking part has finished."


def test_the_ineligible_have_a_state_of_their_own_in_a_study_of_pairs(moon, admin_client):
    study = make_study(moon, background_questions=AGE)
    person = study.participants.first()
    give_consent(person)
    finish_briefing(person, MINOR)
    page = admin_client.get(address(study, "dashboard")).text
    assert table(page, "people") == {"Ineligible": [1], "Not started": [2]}
    assert "screened them out" in admin_client.get(address(study, "annotator", person.pk)).text


@pytest.mark.parametrize("make", [bare_experiment, bare_rating_study])
@pytest.mark.parametrize("page", ["dashboard", "pay"])
def test_more_people_take_no_more_queries(make, page, moon, admin_client):
    study, asked = make(moon, annotator_count=7), []
    people = list(study.participants.all())
    admin_client.get(address(study, page))
    for some in (people[:1], people[1:6]):
        for person in some:
            record_pages(person)
        with CaptureQueriesContext(connection) as queries:
            admin_client.get(address(study, page))
        asked.append(len(queries))
    assert asked[0] == asked[1]
