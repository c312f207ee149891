from argparse import ArgumentParser
from typing import Any

from agents.kinds.fidelity.launch import KIND, POSTS_EACH, launch_fidelity, testable_panels
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from annotation.errors import InputError
from annotation.management.base import find
from annotation.models import Topic


class Command(LaunchCommand):
    help = "Test whether personas know their authors' held-out posts. Prints the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--topic", required=True, metavar="SLUG")
        parser.add_argument("--panel", metavar="NAME", help="default: the latest with such posts")
        parser.add_argument("--posts-each", type=int, default=POSTS_EACH, metavar="N")
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        name = options["panel"]
        panel = find(topic.panels.all(), "name", name) if name else testable_panels(topic).last()
        if panel is None:
            raise InputError(
                f"No panel of {topic.slug} has held-out posts. Use: cnstudy build_personas"
            )
        return launch_fidelity(panel, setup, options["posts_each"])
