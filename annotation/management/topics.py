"""What the commands share that import into a topic, and may create it."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.core.management.base import CommandParser

from annotation.imports.plans import Plan, store
from annotation.imports.topics import TopicFacts
from annotation.management.files import ImportCommand
from annotation.models import Topic

Result = TypeVar("Result")


class TopicImportCommand(ImportCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--language", default="", metavar="NAME", help="The topic's, such as Hebrew or pt-BR."
        )
        parser.add_argument(
            "--claim-kind",
            default="",
            choices=Topic.ClaimKind.values,
            help="What annotators are told that the topic's claims are.",
        )

    def store(self, make_plan: Callable[[], Plan[Result]], options: dict[str, Any]) -> Result:
        facts = TopicFacts(options["language"], options["claim_kind"])
        facts.check(options["topic"])
        return store(lambda: make_plan().stating(facts))
