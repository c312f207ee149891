"""Topics that no reader sees, for rows on their way in or out."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from annotation.models import Task, Topic
from annotation.worker import tasks
from annotation.worker.tasks import TaskLease


def hidden_slug() -> str:
    """For a staged row, so that its own short name is free meanwhile. No user can type a colon."""
    return f"staged:{secrets.token_hex(12)}"


@transaction.atomic
def new_staging_topic() -> Topic:
    """A worker discards it with all that is in it, unless somebody takes that task first."""
    topic = Topic.objects.create(name="Staging", slug=hidden_slug(), staging=True)
    tasks.request(Task.DISCARD, topic.pk)
    return topic


@contextmanager
def staged() -> Iterator[tuple[Topic, TaskLease]]:
    """A staging topic to fill in batches under the lease. One last fenced step moves its rows out.

    The lease is that of the task which discards it, so a crash leaves nothing behind for long.
    """
    from annotation.batches.discarding import discard

    with transaction.atomic():
        topic = new_staging_topic()
        lease = tasks.claim(Task.DISCARD, topic.pk)
    assert lease
    with lease.kept_alive():
        try:
            yield topic, lease
        finally:
            discard(lease)
            lease.finish()
