from argparse import ArgumentParser
from typing import Any

from annotation.management.base import DomainCommand, find
from annotation.models import Topic
from annotation.studies.changes import say_taken_out, withdraw_text
from annotation.studies.scales.changes import claims_lost


class Command(DomainCommand):
    help = "Reject a text and take it out of every queue. The answers about it stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", help="The text's id.")
        parser.add_argument("--topic", required=True)
        parser.add_argument("--claim", required=True)
        parser.add_argument("--reason", required=True)

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        claim = find(topic.claims.all(), "key", options["claim"])
        text = find(claim.texts.all(), "key", options["text"])
        self.note(say_taken_out(text, withdraw_text(text, options["reason"])))
        for warning in claims_lost(text):
            self.note(warning)
