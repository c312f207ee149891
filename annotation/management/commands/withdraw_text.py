from argparse import ArgumentParser
from typing import Any

from annotation.management.base import DomainCommand, find
from annotation.models import Topic
from annotation.studies.changes import withdraw_text


class Command(DomainCommand):
    help = "Reject a text and take it out of every queue. Its judgments stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", help="The text's id.")
        parser.add_argument("--topic", required=True)
        parser.add_argument("--claim", required=True)
        parser.add_argument("--reason", required=True)

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        claim = find(topic.claims.all(), "key", options["claim"])
        removed = withdraw_text(find(claim.texts.all(), "key", options["text"]), options["reason"])
        self.note(f"Pairs taken out of queues: {removed:,}.")
