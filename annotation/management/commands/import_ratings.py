from typing import Any

from annotation.imports.scales import plan_ratings
from annotation.management.answers import ScaleImportCommand


class Command(ScaleImportCommand):
    help = "Make a closed rating study of a file with annotator, claim, text, kpi, rating."

    def handle(self, *args: Any, **options: Any) -> None:
        self.import_with(plan_ratings, options)
