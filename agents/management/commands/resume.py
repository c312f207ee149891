from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from agents.management.base import RunCommand, add_budget_arguments, role_profiles
from agents.models import ModelProfile, Run
from agents.runs import control, stalls
from agents.runs.cost.budget import Budget
from agents.runs.reports.left_out import NAMED_SUBJECTS, named, undecided_rows
from annotation.limits import ID
from annotation.management.base import find


class Command(RunCommand):
    help = "Continue or retry a run, taking it over from any process that holds it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", **ID.argument())
        parser.add_argument("--model", metavar="NAME", help="go on with another model")
        parser.add_argument("--role-model", action="append", metavar="ROLE=NAME")
        add_budget_arguments(parser)
        parser.add_argument("--no-budget", action="store_true", help="lift the limits not given")
        stalled = parser.add_mutually_exclusive_group()
        stalled.add_argument(
            "--finish-without", action="store_true", help="leave out what has stalled, for good"
        )
        stalled.add_argument(
            "--try-again",
            action=BooleanOptionalAction,
            help="pay again for what has stalled; the default if the run paused for that",
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run = find(Run.objects.all(), "pk", options["id"])
        if run.status == Run.Status.DONE:
            self.stdout.write(str(run.pk))
            self.note(f"{run} is done already.")
            return

        kept = Budget() if options["no_budget"] else Budget(run.budget_dollars, run.budget_calls)
        budget = Budget(
            kept.dollars if options["budget"] is None else options["budget"],
            kept.calls if options["budget_calls"] is None else options["budget_calls"],
        )
        name, roles = options["model"], role_profiles(options["role_model"])
        profile = find(ModelProfile.objects.all(), "name", name) if name else None

        def queue_run() -> Run:
            notes, again = [], options["try_again"]
            if options["finish_without"]:
                notes, again = [f"Left out: {named(undecided_rows(run), NAMED_SUBJECTS)}."], False
                stalls.leave_out(run)
            notes += control.resume(
                run, budget=budget, profile=profile, role_profiles=roles, try_again=again
            )
            for note in notes:
                self.note(note)
            return run

        self.start(queue_run, options["foreground"])
