from agents.management.base import ControlCommand
from agents.models import Run
from agents.runs import control
from agents.runs.jobs import JOBS


class Command(ControlCommand):
    help = "End a run for good. The texts that it has paid for are kept."

    def action(self, run: Run) -> None:
        control.cancel(run)
        self.note(run.message or JOBS[run.kind].kept)
