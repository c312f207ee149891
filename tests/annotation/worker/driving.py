"""What a worker's threads do, done here and at once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection

from agents.workers import report_in
from annotation.adaptive.refitting import request_due_refits
from annotation.tasks import REFITS, REPORTS, do_task


def refit_changed_studies():
    request_due_refits()
    while task := REFITS.waiting().first():
        do_task(task.kind, task.subject)


class Worker:
    """Counts as running. It does a task when it is asked for, unless it is `busy`."""

    def __init__(self, monkeypatch):
        self.busy, self.asked = False, []
        monkeypatch.setattr("annotation.worker.tasks.nudge", self._nudged)
        monkeypatch.setattr("annotation.reports.kept_files.orders.PATIENCE_SECONDS", 0)
        monkeypatch.setattr("agents.workers.SILENCE", timedelta(hours=1))
        report_in()

    def catch_up(self):
        with ThreadPoolExecutor(1, thread_name_prefix="worker") as thread:
            thread.submit(self._work).result()

    def _nudged(self, name, kind, subject):
        self.asked.append(kind)
        if not self.busy:
            self.catch_up()

    def _work(self):
        try:
            while task := REPORTS.waiting().first():
                do_task(task.kind, task.subject)
        finally:
            connection.close()
