"""What a worker's threads do, done here and at once."""

from annotation.adaptive.refitting import request_due_refits
from annotation.tasks import do_task
from annotation.worker.tasks import next_urgent


def refit_changed_studies():
    request_due_refits()
    while task := next_urgent():
        do_task(task.kind, task.subject)
