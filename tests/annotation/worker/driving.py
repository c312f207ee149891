"""What a worker's threads do, done here and at once."""

from annotation.adaptive.refitting import request_due_refits
from annotation.tasks import REFITS, do_task


def refit_changed_studies():
    request_due_refits()
    while task := REFITS.waiting().first():
        do_task(task.kind, task.subject)
