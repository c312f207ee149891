from typing import Any

from agents.kinds.pilot.form import PilotForm
from agents.management.base import FormCommand
from agents.models import Run


class Command(FormCommand):
    help = "Write one text for each claim, technique and style, and print the run's id."
    form = PilotForm

    def started(self, run: Run, options: dict[str, Any]) -> None:
        self.note("Once the texts are written, review them in the admin, under Texts.")
