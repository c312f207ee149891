import pytest
from django.db import OperationalError
from django.utils import timezone

from annotation.batches import discarding, staging
from annotation.batches.staging import request_lost_discards, staged
from annotation.errors import InputError
from annotation.models import Claim, Task, Topic
from annotation.models.topics import staging_topics
from annotation.tasks import do_task
from annotation.worker.lease import LeaseLost

pytestmark = pytest.mark.usefixtures("transactional_db", "small_batches")


@pytest.fixture
def messages(monkeypatch):
    sent = []
    monkeypatch.setattr("annotation.worker.tasks.nudge", lambda *message: sent.append(message))
    return sent


def fill(topic):
    Claim.objects.bulk_create(Claim(topic=topic, key=str(key)) for key in range(20))


def fail_after_filling(error):
    with staged() as (topic, _):
        fill(topic)
        raise error


def is_clean():
    return not (staging_topics() or Claim._base_manager.all() or Task.objects.all())


def test_an_empty_one_goes_at_once_and_no_worker_hears_of_it(messages, monkeypatch):
    monkeypatch.setattr(staging, "worker_is_running", lambda: True)
    with staged() as (topic, _):
        assert staging_topics().get() == topic
    assert is_clean()
    assert not messages


def test_one_that_became_a_topic_is_kept():
    with staged() as (topic, lease):
        fill(topic)
        with lease.fenced():
            staging_topics().update(staging=False)
    assert Topic.objects.get().claims.count() == 20
    assert not Task.objects.exists()


def test_with_no_worker_a_failed_write_clears_up_after_itself():
    with pytest.raises(InputError, match="Row 21"):
        fail_after_filling(InputError("Row 21 is wrong."))
    assert is_clean()


def test_the_first_error_is_reported_when_clearing_up_fails_too(monkeypatch):
    def full(*_):
        raise OperationalError("second")

    with monkeypatch.context() as patch:
        patch.setattr(discarding, "_delete", full)
        with pytest.raises(OperationalError, match="first"):
            fail_after_filling(OperationalError("first"))
    Task.objects.update(lease_expires_at=timezone.now())
    do_task(Task.DISCARD, staging_topics().get().pk)
    assert is_clean()


@pytest.mark.parametrize("stop", [KeyboardInterrupt, LeaseLost])
def test_a_write_that_is_stopped_leaves_its_rows_to_the_next_one(stop, messages):
    with pytest.raises(stop):
        fail_after_filling(stop)
    assert Claim._base_manager.count() == 20
    assert Task.objects.get().lease_expires_at is None
    assert len(messages) == 1
    with staged():
        assert not Claim._base_manager.exists()
    assert is_clean()


def test_a_write_under_way_is_not_taken_for_a_leftover():
    with staged() as (topic, lease):
        fill(topic)
        with staged():
            request_lost_discards()
        lease.check()
        assert topic.claims.count() == 20


def test_the_sweep_finds_one_with_no_task_and_retries_a_failure_later(messages):
    topic = Topic.objects.create(name="Lost", slug="staged:1", staging=True)
    request_lost_discards()
    assert Task.objects.get().subject == topic.pk
    Task.objects.update(error="MemoryError")
    request_lost_discards()
    assert Task.objects.get().error
    Task.objects.update(waiting_since=timezone.now() - staging.RETRY)
    request_lost_discards()
    assert not Task.objects.get().error
