from argparse import ArgumentParser
from typing import Any

from agents.material.starters import PANEL, RHETORIC, add_starters
from analysis.phrases import listed
from annotation.management.base import DomainCommand, find
from annotation.models import Topic


class Command(DomainCommand):
    help = "Give a topic the standard techniques and styles and an invented panel, if it has none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--topic", required=True, metavar="SLUG")
        parser.add_argument("--no-panel", action="store_true", help="techniques and styles alone")

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        added = add_starters(topic, [RHETORIC] if options["no_panel"] else [RHETORIC, PANEL])
        self.stdout.write(f"Added {listed(added)}." if added else "Nothing to add.")
