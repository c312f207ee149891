"""The limits on assignments, and what joins or leaves an open study while people judge."""

import re
from itertools import combinations, count

import pytest
from django.core.management import CommandError
from django.db import connection

from annotation.allocation import dealing, handover
from annotation.allocation.bulk import limits
from annotation.errors import InputError
from annotation.models import Assignment, Pair, Participant, Study, Task, Topic
from annotation.studies import changes
from annotation.studies.allocating import additions
from annotation.studies.changes import add_judges, add_pairs, add_ready_pairs, withdraw_text
from annotation.studies.life_cycle import open_study, save_settings
from annotation.studies.opening import opening_of
from annotation.studies.redrafting import copy_study, redesign
from annotation.tasks import do_task
from annotation.worker.tasks import TaskLease
from tests.annotation.allocation.test_systems import compare, systems_topic
from tests.annotation.studies.test_allocating import Crash, large, queues
from tests.factories import make_study, make_topic, record_answers

EXTRAS = {"check_pairs": 1, "repeat_pairs": 2}


def all_pairs(topic):
    claim = topic.claims.first()
    both = combinations(claim.texts.exclude(origin="check"), 2)
    return [Pair(claim=claim, first=first, second=second) for first, second in both]


def ready_made(topic, pairs=10, **design):
    study = make_study(topic, opened=False, kind="pairs", pairs_per_claim=None, **design)
    study.pairs.add(*all_pairs(topic)[:pairs], bulk=False)
    return study


def test_twenty_million_are_refused_before_anything_is_dealt(db, monkeypatch):
    topic = make_topic(claims=1, texts=64)
    study = ready_made(topic, 0, allocation="overlap", annotator_count=10_000)
    Pair.objects.bulk_create(
        Pair(study=study, claim=one.claim, first=one.first, second=one.second)
        for one in all_pairs(topic)[:2000]
    )
    monkeypatch.setattr(dealing, "_hands", None)
    refusal = "20,000,000 pairs .* up to 1,000,000. .* 500 annotators; or 500 annotators a pair"
    assert re.search(refusal, opening_of(study).obstacle)
    for attempt in (open_study, dealing.deal, lambda draft: redesign(draft, ties=True)):
        with pytest.raises(InputError, match=refusal):
            attempt(study)
    assert not Participant.objects.exists()


def opened_ready(topic, **design):
    open_study(ready_made(topic, **EXTRAS, **design))


@pytest.mark.parametrize(
    ("start", "assignments"),
    [
        (lambda topic: make_study(topic, **EXTRAS), 2 * (6 + 3)),
        (lambda topic: make_study(topic, claims_per_annotator=1, **EXTRAS), 2 * (3 + 3)),
        (lambda topic: opened_ready(topic, allocation="overlap"), 2 * (10 + 3)),
        (lambda topic: opened_ready(topic, allocation="anchored", anchor_pairs=4), 8 + 6 + 2 * 3),
        (lambda topic: (systems_topic(), compare(3, "--check-pairs", 1)), 24 + 3),
    ],
)
def test_checks_repeats_and_anchors_count_towards_the_limit(topic, monkeypatch, start, assignments):
    monkeypatch.setattr(limits, "MAX_ASSIGNMENTS", assignments - 1)
    with pytest.raises((InputError, CommandError), match=f"hand out {assignments} pairs"):
        start(topic)
    assert not Assignment.objects.exists()
    Study.objects.all().delete()
    for made in Topic.objects.filter(slug="lab"):
        made.delete()
    monkeypatch.setattr(limits, "MAX_ASSIGNMENTS", assignments)
    start(topic)
    assert Assignment.objects.count() == assignments


def more_drawn(topic, new=0):
    study = make_study(topic, **EXTRAS)
    return lambda: add_pairs(study, 2, new_annotators=new)


def more_ready(topic):
    open_study(study := ready_made(topic, allocation="overlap"))
    return lambda: add_ready_pairs(study, all_pairs(topic)[10:])


def more_judges(topic):
    systems_topic()
    study = compare(2, "--open")
    return lambda: add_judges(study, 1, 2)


def more_meetings(topic):
    systems_topic()
    study = compare(2, "--open", "--condition", "large", "--condition", "small")
    return lambda: changes.add_meetings(study, conditions=["expert"])


@pytest.mark.parametrize(
    ("prepare", "limit", "just_enough", "way_out"),
    [
        (more_drawn, "MAX_ASSIGNMENTS", 18 + 8, "room for 7 more.* 1 pair per claim"),
        (more_ready, "MAX_ASSIGNMENTS", 20 + 10, "room for 9 more"),
        (more_judges, "MAX_ASSIGNMENTS", 24 + 24, "room for 23 more"),
        (more_meetings, "MAX_ASSIGNMENTS", 4 + 8, "room for 7 more"),
        (more_drawn, "MAX_ADDED_AT_ONCE", 8, "in parts"),
        (more_ready, "MAX_ADDED_AT_ONCE", 10, "in parts"),
        (lambda topic: more_drawn(topic, new=1), "MAX_ADDED_PAIRS", 4 + 3, "in parts"),
    ],
)
def test_an_addition_just_past_a_limit_is_refused(
    topic, monkeypatch, prepare, limit, just_enough, way_out
):
    add, before = prepare(topic), Assignment.objects.count()
    monkeypatch.setattr(limits, limit, just_enough - 1)
    with pytest.raises(InputError, match=way_out):
        add()
    assert Assignment.objects.count() == before
    monkeypatch.setattr(limits, limit, just_enough)
    assert add()


def test_many_queues_get_half_as_much_at_once(topic, monkeypatch):
    add = more_drawn(topic)
    monkeypatch.setattr(limits, "MAX_ADDED_AT_ONCE", 15)
    monkeypatch.setattr(limits, "MANY_QUEUES", 1)
    with pytest.raises(InputError, match="up to 7"):
        add()
    monkeypatch.setattr(limits, "MANY_QUEUES", 2)
    assert add() == 8


def test_a_study_stored_past_a_newer_limit_can_be_saved_and_copied(topic):
    study = make_study(topic)
    Study.objects.update(claims_per_annotator=2_000_000, judges_per_pair=20_000)
    study.refresh_from_db()
    save_settings(study)
    assert len(queues(copy_study(study, "Again"))[0]) == 12


def test_a_staged_addition_shows_whole_or_not_at_all(transactional_db, topic, monkeypatch):
    def seen(study):
        return (
            queues(study),
            study.participants.count(),
            Study.objects.get(pk=study.pk).annotator_count,
        )

    small, study = (make_study(topic, slug, **EXTRAS) for slug in ("small", "large"))
    add_pairs(small, 3, new_annotators=2)
    before, note = seen(study), TaskLease.note
    large(monkeypatch)
    for crash_at in count(1):
        numbers = count(1)

        def noting(lease, done, total, step, numbers=numbers, crash_at=crash_at):
            assert seen(study) == before or step == "Clearing rows away"
            if next(numbers) == crash_at and step != "Clearing rows away":
                raise Crash
            note(lease, done, total, step)

        monkeypatch.setattr(TaskLease, "note", noting)
        try:
            assert add_pairs(study, 3, new_annotators=2) == 12
            break
        except Crash:
            assert seen(study) == before
    assert crash_at > 4
    assert seen(study) == seen(small)
    assert (Study._base_manager.count(), Assignment._base_manager.count()) == (2, 2 * 36)


@pytest.mark.parametrize(("new", "many"), [(0, False), (1, False), (1, True)])
def test_a_text_withdrawn_while_pairs_are_drawn_is_in_none(
    transactional_db,
    topic,
    monkeypatch,
    new,
    many,
):
    study, text, really = make_study(topic, pairs_per_claim=1), [], additions.ordered

    def ordered(study, shares, *rest):
        assert not connection.in_atomic_block
        if not text:
            text.append(topic.claims.first().texts.get(pk=shares[0][0].left_id))
            withdraw_text(text[0], "Rude.")
        return really(study, shares, *rest)

    monkeypatch.setattr(additions, "ordered", ordered)
    if many:
        large(monkeypatch)
    assert add_pairs(study, 3, new_annotators=new) == (6 if new else 12)
    assert not any(text[0].text in row for row in queues(study)[0])


def test_pairs_go_to_nobody_who_left_while_they_were_drawn(topic, monkeypatch):
    study, really = make_study(topic), additions.ordered
    leaver = study.participants.first()

    def ordered(*arguments):
        if not Participant.objects.get(pk=leaver.pk).ended:
            handover.replace(leaver)
        return really(*arguments)

    monkeypatch.setattr(additions, "ordered", ordered)
    add_pairs(study, 1)
    assert [place.assignments.count() for place in study.participants.all()] == [0, 8, 8]


def test_a_pair_that_is_answered_while_pairs_are_shared_out_stays(topic, monkeypatch):
    study, really = make_study(topic), handover._spread
    leaver, other = study.participants.all()

    def spread(*arguments):
        if not leaver.assignments.filter(done=True).exists():
            record_answers(leaver, 1)
        return really(*arguments)

    monkeypatch.setattr(handover, "_spread", spread)
    assert handover.share_out(leaver) == 5
    assert (leaver.assignments.count(), other.assignments.count()) == (1, 11)


def test_a_worker_finishes_withdrawing_a_text_from_many_queues(topic, monkeypatch):
    study = make_study(topic, allocation="overlap", annotator_count=6, pairs_per_claim=15)
    record_answers(first := study.participants.first())
    text = topic.claims.first().texts.first()
    large(monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr(changes.tasks, "do_here", lambda *_: None)
        assert withdraw_text(text, "Rude.") == 25
    do_task(Task.WITHDRAW, text.pk)

    assert [row[0] for row in queues(study)[0] if text.text in row] == [first.pseudonym] * 5
    assert Assignment.objects.count() == 180 - 25
    assert withdraw_text(topic.claims.last().texts.first(), "Rude.") == 25
    assert (Assignment.objects.count(), Task.objects.count()) == (180 - 50, 0)


def test_a_crowd_that_is_refused_so_many_places_gets_them_in_parts(topic, monkeypatch):
    study = make_study(topic, enrolment="open", pairs_per_claim=1)
    monkeypatch.setattr(limits, "MAX_ADDED_PAIRS", 8)
    with pytest.raises(InputError, match="fewer new annotators"):
        add_pairs(study, 2, new_annotators=4)
    assert [add_pairs(study, 2, new_annotators=2) for _ in range(2)] == [8, 8]
    assert [place.assignments.count() for place in study.participants.all()] == [2, 2, 4, 4, 4, 4]


def test_a_text_deleted_before_its_pairs_are_staged_has_them_drawn_again(
    transactional_db, topic, monkeypatch
):
    def ordered(*arguments):
        unused.delete()
        return really(*arguments)

    study, really = make_study(topic, pairs_per_claim=1), additions.ordered
    topic.claims.first().texts.create(key="new", text="In no pair yet.", status="approved")
    unused = topic.claims.first().texts.filter(key="new")
    monkeypatch.setattr(additions, "ordered", ordered)
    large(monkeypatch)
    assert add_pairs(study, 3, new_annotators=2) == 12
    assert Assignment._base_manager.count() == 4 + 12
