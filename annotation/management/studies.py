"""Commands whose first argument is a study."""

from typing import Any

from django.core.management.base import CommandParser

from annotation.management.base import DomainCommand, find
from annotation.models import Study
from annotation.studies.allocating.marks import wait_for


class StudyCommand(DomainCommand):
    # Whether it first sees an allocation through, so as to find the study whole.
    waits = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The study's short name.")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        study = find(Study.objects.all(), "slug", options["slug"])
        if self.waits:
            self.wait_for(study)
        self.handle_study(study, options)

    def wait_for(self, study: Study) -> None:
        if study.allocating:
            self.note(f"The study “{study.name}” is being allocated. This waits for that.")
            wait_for(study)

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        raise NotImplementedError
