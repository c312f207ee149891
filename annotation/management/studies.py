"""Commands whose first argument is a study."""

from typing import Any

from django.core.management.base import CommandParser

from annotation.management.base import DomainCommand, find
from annotation.models import Study


class StudyCommand(DomainCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The study's short name.")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        self.handle_study(find(Study.objects.all(), "slug", options["slug"]), options)

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        raise NotImplementedError
