from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from annotation.defaults import belief_scale, default_consent, reply_scale
from annotation.errors import InputError
from annotation.judging.flow import give_consent, withdraw
from annotation.judging.scales.allotting import allot
from annotation.models import (
    Allotment,
    CounterNarrative,
    EarlierResult,
    Item,
    OpeningPlan,
    Response,
    Study,
)
from annotation.studies import life_cycle
from annotation.studies.life_cycle import open_study, scale_rules
from annotation.studies.opening import open_as_seen, opening_of
from annotation.studies.redrafting import copy_study, redesign, return_to_draft
from annotation.studies.review import review_texts
from annotation.studies.scales.drafting import (
    new_experiment,
    new_rating_study,
    save_experiment,
    save_rating_study,
)
from tests.factories import make_study
from tests.scale_studies import add_ratings, add_responses, topic_with_conditions

pytestmark = pytest.mark.django_db


@pytest.fixture
def topic():
    return topic_with_conditions()


def texts(**filters):
    return CounterNarrative.objects.filter(**filters)


def experiment(topic, arms=None, earlier=None, **fields):
    study = new_experiment(topic, **{"annotator_count": 6, "enrolment": "invited"} | fields)
    if arms is None:
        arms = {name: texts(condition=name) for name in ("facts", "humour")}
    save_experiment(study, topic.claims.all(), arms, [belief_scale()], earlier)
    return Study.objects.get(pk=study.pk)


def rating_study(topic, **fields):
    study = new_rating_study(topic, **fields)
    save_rating_study(study, topic.claims.all(), texts(), list(map(reply_scale, topic.kpis.all())))
    return study


def simulated():
    result = EarlierResult(kind="simulated", source="Run 1", kpi="k", kpi_name="K", value=-4)
    return {"facts": [result]}


def test_a_draft_has_a_control_and_places_but_no_queues(topic):
    study = experiment(topic)
    assert [(arm.name, arm.stimuli.count()) for arm in study.arms.all()] == [
        ("control", 0),
        ("facts", 4),
        ("humour", 4),
    ]
    assert (study.name, study.slug, study.claims_per_annotator) == (
        "Experiment 1",
        "experiment-1",
        2,
    )
    assert study.consent_text == default_consent("belief")
    assert study.participants.count() == 6
    assert not Item.objects.exists()
    assert experiment(topic).name == "Experiment 2"


@pytest.mark.parametrize(
    ("arms", "said"),
    [
        ({}, "from 1 to 100 arms"),
        ({" CONTROL": {"condition": "facts"}}, "the control is the arm that reads no reply"),
        ({"": {"condition": "facts"}}, "needs a name"),
        ({"a": {"condition": "facts"}, "b": {"key": "1"}}, "in one arm only"),
        ({"a": {"claim__key": "1"}}, "“a” has no text for claim 2"),
    ],
)
def test_arms_that_cannot_be_compared_are_refused(topic, arms, said):
    with pytest.raises(InputError, match=said):
        experiment(topic, {name: texts(**filters) for name, filters in arms.items()})
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    ("make", "fields", "said"),
    [
        (experiment, {"ties": True}, "ties: This does not apply to an experiment"),
        (experiment, {"practice_pairs": 1}, "practice_pairs: This does not apply"),
        (experiment, {"ratings_per_text": 2}, "ratings_per_text: This does not apply"),
        (experiment, {"annotator_count": 2}, "3 arms, the control among them"),
        (experiment, {"planned_sd": 51}, "standard deviation at most 50"),
        (rating_study, {"planned_effect": 2}, "does not apply to a rating study"),
        (rating_study, {"ratings_per_text": 4}, "has only 3"),
        (rating_study, {"annotator_count": 25}, "nothing to rate"),
        (make_study, {"ratings_per_text": 2}, "does not apply to a study of pairs"),
        (make_study, {"compares": "belief"}, "not the question of a study of the kind “pilot”"),
    ],
)
def test_settings_must_suit_the_kind(topic, make, fields, said):
    with pytest.raises(InputError, match=said):
        make(topic, **fields)


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        ("MAX_ARMS", "from 1 to 1 arms"),
        ("MAX_TEXTS", "8 texts, and the limit is 1"),
        ("MAX_CLAIMS_EACH", "2 claims, and the limit is 1"),
        ("MAX_ASSIGNMENTS", "12 answers, and the limit is 1"),
    ],
)
def test_sizes_have_limits(topic, monkeypatch, limit, said):
    monkeypatch.setattr(scale_rules, limit, 1)
    with pytest.raises(InputError, match=said):
        experiment(topic)


def test_a_study_stays_on_pairs_or_on_scales(topic):
    pilot = make_study(topic, opened=False)
    with pytest.raises(InputError, match="is a study of pairs, and cannot become an experiment"):
        save_experiment(pilot, topic.claims.all(), {"a": texts()}, [belief_scale()])
    draft = experiment(topic)
    draft.kind, draft.compares, draft.pairs_per_claim = "pilot", "replies", 1
    with pytest.raises(InputError, match="cannot become a study of pairs"):
        life_cycle.save_design(draft, list(topic.claims.all()), list(topic.kpis.all()))


def test_an_experiment_opens_only_with_every_correction_and_then_keeps_them(topic):
    study, claim = experiment(topic), topic.claims.get(key="2")
    claim.correction = " "
    claim.save()
    assert list(opening_of(study).uncorrected) == [claim]
    with pytest.raises(InputError, match="none for claim 2"):
        open_study(study)
    claim.correction = "It is basalt."
    claim.save()
    open_study(study)
    claim.correction = "It is mostly basalt."
    claim.save()
    claim.correction = "\n"
    with pytest.raises(ValidationError, match="not remove it"):
        claim.save()


def test_a_rating_study_opens_without_corrections(topic):
    topic.claims.update(correction="")
    study = rating_study(topic)
    assert "uncorrected" in opening_of(study).warnings
    open_study(study)
    assert study.status == "open"


def test_opening_waits_for_review_leaves_out_the_rejected_and_fixes_the_rest(topic):
    study, first = experiment(topic, earlier=simulated()), texts(claim__key="1", key="1")
    first.update(status="pending")
    with pytest.raises(InputError, match="still await review: 1"):
        open_study(study)
    texts(claim__key="1", condition="facts").update(status="rejected")
    with pytest.raises(InputError, match="“facts” has no text for claim 1"):
        open_study(study)
    first.update(status="approved", origin="rehearsal")
    assert opening_of(study).warnings["rejected"] == "Left out, since rejected: 1 text."
    open_study(study)
    assert study.stimuli.count() == 7
    assert study.rehearsal
    assert EarlierResult.objects.get().source == "Run 1, with texts that this experiment left out"
    with pytest.raises(InputError, match="its status is fixed"):
        review_texts(first, "rejected", None)
    for row in (first.get(), topic.claims.first()):
        row.text = "Other words."
        with pytest.raises(ValidationError, match="frozen"):
            row.save()


def test_opening_is_refused_if_the_design_changed_after_it_was_shown(topic):
    study = experiment(topic)
    seen = opening_of(study).digest
    study.scales.update(labels=["No", "Yes"])
    assert not open_as_seen(study, seen)
    assert open_as_seen(study, opening_of(study).digest)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda study: study.claims.update(correction=""),
        lambda study: save_experiment(
            study, study.claims.all(), {"all": texts()}, [belief_scale()]
        ),
    ],
)
def test_a_change_just_before_the_lock_keeps_it_from_opening(topic, monkeypatch, meanwhile):
    study = experiment(topic)
    seen, changes = opening_of(study).digest, [meanwhile]

    def ready_then_changed(draft):
        life_cycle.require_ready(draft)
        while changes:
            changes.pop()(study)

    monkeypatch.setattr("annotation.studies.life_cycle.status.require_ready", ready_then_changed)
    with suppress(scale_rules.Uncorrected):
        open_as_seen(study, seen)
    assert not changes
    assert Study.objects.get().status == "draft"


def test_scales_freeze_as_shown_and_follow_the_language_again_in_a_draft(topic):
    study = rating_study(topic, phrases={"default.very": "A lot"})
    open_study(study)
    life_cycle.save_phrases(study, {"default.very": "A lot", "default.slightly": "A bit"})
    study.refresh_from_db()
    assert study.asked_scales()[0].labels[1:4] == ["Slightly", "Moderately", "A lot"]
    copy = copy_study(study, "Again")
    return_to_draft(study)
    for draft in (copy, Study.objects.get(pk=study.pk)):
        assert draft.scales.first().labels[1:4] == ["Slightly", "Moderately", "Very"]
        assert draft.asked_scales()[0].labels[1:4] == ["A bit", "Moderately", "A lot"]


@pytest.mark.parametrize("make", [experiment, rating_study])
def test_whoever_was_shown_a_claim_keeps_the_study_until_they_withdraw(topic, make, admin_client):
    study = make(topic)
    open_study(study)
    shown, waiting = study.participants.all()[:2]
    give_consent(shown)
    give_consent(waiting)
    assert life_cycle.is_deletable(study)
    allot(shown)
    assert list(life_cycle.under_way(study)) == [shown, waiting]
    for action in (return_to_draft, life_cycle.delete_study):
        with pytest.raises(InputError, match="has shown its claims to"):
            action(study)
    page = admin_client.get(reverse("admin:study", args=[study.pk])).text
    assert "Back to draft" not in page
    assert reverse("admin:study_delete", args=[study.pk]) not in page

    withdraw(shown)
    return_to_draft(study)
    assert not any(model.objects.exists() for model in (Allotment, Item, Response, OpeningPlan))
    assert study.participants.get(token=waiting.token).consented_at is None


@pytest.mark.parametrize(
    ("make", "answer", "noun"),
    [(experiment, add_responses, "responses"), (rating_study, add_ratings, "ratings")],
)
def test_a_study_with_answers_is_kept(topic, make, answer, noun):
    study = make(topic)
    open_study(study)
    assert not life_cycle.answered_in_full(Study.objects.all())
    answer(study)
    assert life_cycle.answered_in_full(Study.objects.all())
    for action in (return_to_draft, life_cycle.delete_study):
        with pytest.raises(InputError, match=f"has {noun}, so it is kept"):
            action(study)


def test_a_copy_and_a_new_size_keep_arms_scales_and_earlier_results(topic):
    study = experiment(topic, earlier=simulated(), planned_effect=8, asks_before=False)
    redesign(study, annotator_count=9)
    copy = copy_study(study, "Again")
    assert copy.seed != study.seed
    assert (copy.planned_effect, copy.asks_before, copy.participants.count()) == (8, False, 9)
    assert scale_rules.arms_of(copy) == scale_rules.arms_of(study)
    assert copy.arms.first().is_control
    assert copy.scales.get().slug == "belief"
    assert list(EarlierResult.objects.values_list("arm__study", "arm__name", "source")) == [
        (study.pk, "facts", "Run 1"),
        (copy.pk, "facts", "Run 1"),
    ]
    with pytest.raises(InputError, match="allocation does not apply to an experiment"):
        redesign(study, allocation="overlap")


def test_a_study_whose_texts_an_experiment_shows_cannot_be_deleted(topic):
    first = experiment(topic)
    texts(condition="facts").update(drafted_for=first)
    second = experiment(topic)
    with pytest.raises(InputError, match="“Experiment 2” uses texts that were written for"):
        life_cycle.delete_study(first)
    life_cycle.delete_study(second)
    life_cycle.delete_study(first)
    assert not Study.objects.exists()
    assert texts().count() == 4
