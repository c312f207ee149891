"""Deleting a staging topic, with all that is in it."""

from annotation.models import Study, Topic
from annotation.worker.tasks import TaskLease


def discard(lease: TaskLease) -> None:
    """Nothing goes if the topic has meanwhile become an ordinary one."""
    topic = Topic._base_manager.filter(pk=lease.task.subject, staging=True)
    with lease.fenced():
        Study._base_manager.filter(topic__in=topic).delete()
        topic.delete()
