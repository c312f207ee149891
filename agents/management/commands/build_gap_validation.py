from typing import Any

from agents.kinds.gap_validation.form import GapForm
from agents.kinds.gap_validation.report import shortfalls
from agents.management.base import FormCommand
from agents.models import Run


class Command(FormCommand):
    help = "Draft the by-gap validation study of a finished refinement. It calls no model."
    form = GapForm

    def started(self, run: Run, options: dict[str, Any]) -> None:
        for row in shortfalls(run):
            self.note(f"Claim {row['claim']}, {row['kpi']}: {row['reason']}.")
        super().started(run, options)
