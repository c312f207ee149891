"""What the commands that start or continue a run share."""

import signal
import threading
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError, connection
from tqdm import tqdm

from agents.management.flags import add_flags, assignments, given_form
from agents.models import ModelProfile, Run
from agents.runs import control, engine, stalls
from agents.runs.cost.budget import CALLS, DOLLARS, Budget
from agents.runs.cost.phrases import estimate_in_words
from agents.runs.forms import LaunchForm
from agents.runs.jobs import JOBS
from agents.runs.launch import Setup, saving
from agents.runs.lease import Lease, claim
from agents.runs.snapshot.language import reading_warnings
from agents.runs.snapshot.prompt_choices import rule_warnings
from agents.runs.starting.start import prepare, preview
from annotation.errors import InputError
from annotation.limits import ID, SEED
from annotation.management.base import DomainCommand, find
from annotation.models import Study
from annotation.studies.invites import invite_url


class RunCommand(DomainCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--foreground", action="store_true", help="do the work here, with no worker"
        )

    def start(self, queue_run: Callable[[], Run], foreground: bool) -> Run:
        # In one transaction, so that no worker can claim a foreground run first.
        with saving():
            run = queue_run()
            lease = claim(run.pk) if foreground else None
            if lease is None:
                control.nudge(run.pk)
        self.stdout.write(str(run.pk))
        self.stdout.flush()
        if run.is_rehearsal:
            self.note("Rehearsal: a dry run whose texts and scores are placeholders.")
        for warning in (*reading_warnings(run), *rule_warnings(run)):
            self.note(f"Warning: {warning}")
        if lease is None:
            self.note(f"Queued for a worker. To do it here: cnstudy resume {run.pk} --foreground")
        else:
            self._work_here(run, lease)
        return run

    def _work_here(self, run: Run, lease: Lease) -> None:
        with self._stopping_gently(), _progress_bar(run):
            interrupted = engine.work(lease, go_on=lambda run: True)
        if interrupted:
            # Left queued, a worker would go on spending after the user said stop.
            control.pause(run)
        run.refresh_from_db()
        if run.status in Run.ACTIVE:
            raise CommandError(f"Run {run.pk} has been taken over by another process.")
        if run.status != Run.Status.DONE:
            # The message on stalled work gives both ways on, of which resuming pays again.
            resumable = run.status in Run.RESUMABLE and not stalls.awaits_decision(run)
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


@contextmanager
def _progress_bar(run: Run) -> Iterator[None]:
    """Drawn by a thread of its own, since a step can take minutes."""
    ended = threading.Event()

    def draw() -> None:
        progress = JOBS[run.kind].progress
        try:
            done, total = progress(Run.objects.get(pk=run.pk))
            with tqdm(desc=str(run), initial=done, total=total, unit="step") as bar:
                is_last = False
                while not is_last:
                    is_last = ended.wait(1)
                    with suppress(DatabaseError):
                        done, bar.total = progress(Run.objects.get(pk=run.pk))
                        bar.update(done - bar.n)
        finally:
            connection.close()

    drawer = threading.Thread(target=draw, name="cnstudy-progress", daemon=True)
    drawer.start()
    try:
        yield
    finally:
        ended.set()
        drawer.join()


class ControlCommand(DomainCommand):
    action: Callable[[Run], None]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", **ID.argument())

    def handle(self, *args: Any, **options: Any) -> None:
        run = find(Run.objects.all(), "pk", options["id"])
        self.action(run)
        self.stdout.write(f"{run} is {run.status}.")


class LaunchCommand(RunCommand):
    """Adds the models, budget and seed to a command's own arguments."""

    kind: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        job = JOBS[self.kind]
        if roles := [role.name for role in job.roles]:
            parser.add_argument("--model", required=bool(job.roles_after(None)), metavar="NAME")
            parser.add_argument(
                "--role-model",
                action="append",
                metavar="ROLE=NAME",
                help=f"another model for one of: {', '.join(roles)}",
            )
            add_budget_arguments(parser)
            parser.add_argument(
                "--estimate", action="store_true", help="print calls, cost and time; start nothing"
            )
        parser.add_argument("--seed", default=0, **SEED.argument())
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        """Call `launch`. An estimate calls this too: see `LaunchForm.create`."""
        raise NotImplementedError

    def started(self, run: Run, options: dict[str, Any]) -> None:
        """Called once the run is queued or, with --foreground, done."""

    def handle(self, *args: Any, **options: Any) -> None:
        name = options.get("model")
        setup = Setup(
            None if name is None else find(ModelProfile.objects.all(), "name", name),
            role_profiles(options.get("role_model")),
            Budget(options.get("budget"), options.get("budget_calls")),
            options["seed"],
        )

        def create(setup: Setup) -> Run:
            return self.create(setup, options)

        if options.get("estimate"):
            run, found = preview(create, setup)
            self.stdout.write("\n".join(estimate_in_words(run, found)))
        else:
            run = self.start(prepare(create, setup), options["foreground"])
            self.started(run, options)


class FormCommand(LaunchCommand):
    """Takes the options of a launch form, and starts the run that the form would."""

    form: type[LaunchForm]

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.kind = self.form.kind
        add_flags(parser, self.form)
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        form = given_form(self.form, options)
        if "model" in form.fields and setup.profile is None:
            raise InputError("This run needs a language model. Name one with --model.")
        if "model" not in form.fields and (setup.profile or setup.role_profiles):
            raise InputError(
                "This run calls no language model. Leave out --model and --role-model."
            )
        return form.create(setup)

    def started(self, run: Run, options: dict[str, Any]) -> None:
        if "approve" in options:
            announce_study(self, options, finished=options["foreground"])


def add_budget_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--budget", metavar="USD", **DOLLARS.argument("for the whole run"))
    parser.add_argument("--budget-calls", metavar="N", **CALLS.argument("for the whole run"))


def role_profiles(choices: list[str] | None) -> dict[str, ModelProfile]:
    pairs = assignments("--role-model", "ROLE=NAME", choices)
    return {role: find(ModelProfile.objects.all(), "name", name) for role, name in pairs}


def announce_study(command: DomainCommand, options: dict[str, Any], finished: bool) -> None:
    """The invite links of a study that is open, or else how to get them."""
    slug = options["slug"]
    if not options["approve"]:
        command.note("Once the texts are ready, review them on the study's page in the admin.")
    elif not finished:
        command.note(f"When the run is done, get the links with: cnstudy open_study {slug}")
    else:
        for participant in Study.objects.get(slug=slug).participants.all():
            command.stdout.write(invite_url(participant))
