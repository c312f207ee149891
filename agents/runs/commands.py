"""What the commands that start or continue a run share."""

import signal
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management import CommandError
from django.db import transaction
from tqdm import tqdm

from agents.models import Run
from agents.runs import control, engine
from agents.runs.jobs import JOBS
from agents.runs.lease import Lease, claim
from annotation.management.base import DomainCommand


class RunCommand(DomainCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--foreground", action="store_true", help="do the work here, with no worker"
        )

    def start(self, queue_run: Callable[[], Run], foreground: bool) -> Run:
        # In one transaction, so that no worker can claim a foreground run first.
        with transaction.atomic():
            run = queue_run()
            lease = claim(run.pk) if foreground else None
            if lease is None:
                control.nudge(run.pk)
        self.stdout.write(str(run.pk))
        self.stdout.flush()
        if run.is_rehearsal:
            self.note("Rehearsal: a dry run whose texts and scores are placeholders.")
        if lease is None:
            self.note(f"Queued for a worker. To do it here: cnstudy resume {run.pk} --foreground")
        else:
            self._work_here(run, lease)
        return run

    def _work_here(self, run: Run, lease: Lease) -> None:
        progress = JOBS[run.kind].progress
        done, total = progress(run)
        with (
            self._stopping_gently(),
            tqdm(desc=str(run), initial=done, total=total, unit="step") as bar,
        ):

            def show(run: Run) -> bool:
                bar.update(progress(run)[0] - bar.n)
                return True

            interrupted = engine.work(lease, go_on=show)
            show(run)
        if interrupted:
            # Left queued, a worker would go on spending after the user said stop.
            control.pause(run)
        run.refresh_from_db()
        if run.status in Run.ACTIVE:
            raise CommandError(f"Run {run.pk} has been taken over by another process.")
        if run.status != Run.Status.DONE:
            resumable = run.status in Run.RESUMABLE
            advice = f"To go on: cnstudy resume {run.pk} --foreground" if resumable else ""
            lines = (f"Run {run.pk} is {run.status}.", run.message, advice)
            raise CommandError("\n".join(filter(None, lines)))

    @contextmanager
    def _stopping_gently(self) -> Iterator[None]:
        def stop(number: int, frame: object) -> None:
            engine.stopping.set()
            signal.signal(number, signal.SIG_DFL)
            self.note("\nSaving the calls in flight. Press Ctrl-C again to drop them.")

        previous = {
            number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            engine.stopping.clear()
            for number, handler in previous.items():
                signal.signal(number, handler)
