from argparse import ArgumentParser
from typing import Any

from agents.kinds.pilot.launch import KIND, default_claims, launch_pilot
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from annotation.management.base import find
from annotation.models import Topic


class Command(LaunchCommand):
    help = "Write one text for each claim, technique and style, and print the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--topic", required=True, metavar="SLUG")
        parser.add_argument("--claim", action="append", help="default: the pilot set, or else all")
        parser.add_argument("--technique", action="append", help="default: all")
        parser.add_argument("--style", action="append", help="default: all")
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        topic = find(Topic.objects.all(), "slug", options["topic"])

        def chosen(name: str) -> list[Any]:
            rows = getattr(topic, f"{name}s").all()
            default = default_claims(topic) if name == "claim" else rows
            return [find(rows, "key", key) for key in options[name] or []] or list(default)

        return launch_pilot(topic, setup, chosen("claim"), chosen("technique"), chosen("style"))

    def started(self, run: Run, options: dict[str, Any]) -> None:
        self.note("Once the texts are written, review them in the admin, under Texts.")
