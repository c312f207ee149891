"""Topics that no reader sees, for rows on their way in or out."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from annotation.batches.discarding import discard
from annotation.batches.reach import is_large
from annotation.errors import InputError
from annotation.models import Task, Topic
from annotation.models.topics import staging_topics
from annotation.worker import tasks
from annotation.worker.lease import LeaseLost
from annotation.worker.messages import worker_is_running
from annotation.worker.sweep import stopping
from annotation.worker.tasks import TaskLease

# A discard that failed is tried again after this long. Nobody is there to ask for that.
RETRY = timedelta(minutes=5)
LAPSED = "The work stood still for too long, so nothing of it was saved. Try again."

logger = logging.getLogger(__name__)


class Lapsed(InputError):
    """A writer stood still, as on a laptop that slept, and its rows were taken for leftovers."""


def hidden_slug() -> str:
    """For a staged row, so that its own short name is free meanwhile. No user can type a colon."""
    return f"staged:{secrets.token_hex(12)}"


@transaction.atomic
def new_staging_topic() -> Topic:
    """A worker discards it with all that is in it, unless somebody takes that task first."""
    topic = _new_topic()
    tasks.request(Task.DISCARD, topic.pk)
    return topic


@contextmanager
def staged() -> Iterator[tuple[Topic, TaskLease]]:
    """A staging topic to fill in batches under the lease. One last fenced step moves its rows out.

    The lease is that of the task which discards it, so a crash leaves nothing behind for long.
    """
    discard_unless_a_worker_will()
    with transaction.atomic():
        topic = _new_topic()
        # Held from the start, so no worker need hear of it.
        Task.objects.create(kind=Task.DISCARD, subject=topic.pk)
        lease = tasks.claim(Task.DISCARD, topic.pk)
    assert lease
    stopped = False
    try:
        with lease.kept_alive():
            yield topic, lease
    except (KeyboardInterrupt, SystemExit, LeaseLost) as error:
        stopped = True
        if isinstance(error, LeaseLost) and not (stopping.is_set() or _holds(lease)):
            raise Lapsed(LAPSED) from None
        raise
    finally:
        with _left_for_later():
            _leave(lease, hurry=stopped or worker_is_running())


def request_lost_discards() -> None:
    """For staging topics that have no task, as after a restore, or whose task failed."""
    failed_long_ago = Task.objects.exclude(error="").filter(
        waiting_since__lte=timezone.now() - RETRY
    )
    in_hand = Task.objects.filter(kind=Task.DISCARD).exclude(pk__in=failed_long_ago)
    for pk in staging_topics().exclude(pk__in=in_hand.values("subject")).values_list("pk"):
        tasks.request(Task.DISCARD, *pk)


def discard_unless_a_worker_will() -> None:
    """So that a lab with no worker, too, is rid of what was deleted or cut short."""
    if not connection.in_atomic_block and staging_topics().exists() and not worker_is_running():
        discard_leftovers()


def discard_leftovers() -> None:
    """Here and now, every staging topic that nobody holds."""
    with _left_for_later():
        request_lost_discards()
        for pk in list(staging_topics().order_by("pk").values_list("pk", flat=True)):
            tasks.do_on_worker(Task.DISCARD, pk, discard)


def _new_topic() -> Topic:
    return Topic.objects.create(name="Staging", slug=hidden_slug(), staging=True)


def _holds(lease: TaskLease) -> bool:
    task = tasks.find(Task.DISCARD, lease.task.subject)
    return task is not None and (task.pk, task.lease_token) == (lease.task.pk, lease.token)


def _leave(lease: TaskLease, hurry: bool) -> None:
    """In a hurry, many rows are left to a worker, or to the next large write."""
    subject = lease.task.subject
    if hurry and is_large(staging_topics().filter(pk=subject), staged=True):
        with lease.fenced():
            lease.finish()
            tasks.request(Task.DISCARD, subject)
        return
    with lease.kept_alive():
        discard(lease)
    lease.finish()


@contextmanager
def _left_for_later() -> Iterator[None]:
    """The caller's own result or error stands. The lease lapses, and the sweep tries again."""
    try:
        yield
    except LeaseLost:
        pass
    except Exception as error:
        logger.warning("Hidden rows could not be cleared away yet: %s", error)
