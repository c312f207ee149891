from typing import Any

from django.core.management import CommandParser

from agents.material.topic_loading import merge_topic_file, shipped_topics, topic_source
from annotation.management.base import DomainCommand


class Command(DomainCommand):
    help = "Load a shipped topic or a topic file. Loading again adds only what is missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help=f"{', '.join(shipped_topics())}, or a YAML or JSON file")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        loaded = merge_topic_file(*topic_source(name))
        for difference in loaded.differences:
            self.stderr.write(difference, self.style.WARNING)
        self.stdout.write(f"{loaded.topic.slug}: {loaded.changes}")
