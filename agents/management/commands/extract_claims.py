from typing import Any

from agents.kinds.claims.form import ExtractionForm
from agents.management.base import FormCommand
from agents.models import Run


class Command(FormCommand):
    help = "Cluster imported posts and draft a claim for each cluster. Prints the run's id."
    form = ExtractionForm

    def started(self, run: Run, options: dict[str, Any]) -> None:
        self.note(f"Review its drafts in the admin, or with: cnstudy review_claims {run.pk}")
