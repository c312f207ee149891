"""A text that is in many queues leaves them in batches, however that is cut short."""

import pytest

from annotation.judging.queue_sql import next_card
from annotation.models import Assignment, Task
from annotation.studies import changes
from annotation.studies.changes import withdraw_text
from annotation.tasks import do_task
from cnstudy.backups.restoring import restore_backup
from cnstudy.backups.writing import write_backup
from tests.annotation.studies.test_allocating import large, queues
from tests.factories import make_study


def cut_short(topic, monkeypatch):
    """Before the first batch. Returns the study, and the text on its first annotator's screen."""

    def stop(*_):
        raise KeyboardInterrupt

    study = make_study(topic, allocation="overlap", annotator_count=3, pairs_per_claim=15)
    text = study.participants.first().assignments.order_by("position").first().left
    large(monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr(changes, "in_batches", stop)
        with pytest.raises(KeyboardInterrupt):
            withdraw_text(text, "Rude.")
    assert sum(text.text in row for row in queues(study)[0]) == 15
    return study, text


def test_nobody_is_shown_it_meanwhile(topic, monkeypatch):
    study, text = cut_short(topic, monkeypatch)
    person, shown = study.participants.first(), []
    while card := next_card(person):
        shown += card.left_id, card.right_id
        Assignment.objects.filter(pk=card.pk).update(done=True)
    assert (len(shown), text.pk in shown) == (2 * 25, False)


def test_a_worker_does_what_an_interrupted_command_left(topic, monkeypatch):
    study, text = cut_short(topic, monkeypatch)
    do_task(Task.WITHDRAW, text.pk)
    assert [text.text in row for row in queues(study)[0]] == [False] * 75


def test_restoring_a_backup_of_that_moment_does_the_rest(
    transactional_db, topic, monkeypatch, tmp_path
):
    study, text = cut_short(topic, monkeypatch)
    # One that was withdrawn before any study had it, and approved again, stays.
    topic.claims.last().texts.exclude(pk=text.pk).update(withdrawal_reason="A slip.")
    write_backup(tmp_path / "lab.zip")
    restore_backup(tmp_path / "lab.zip", replace=True)
    assert [text.text in row for row in queues(study)[0]] == [False] * 75
