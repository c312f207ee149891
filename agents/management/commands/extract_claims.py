from argparse import ArgumentParser
from typing import Any

from agents.kinds.claims.launch import KIND, Options, launch_extraction
from agents.management.arguments import add_posts_arguments, chosen_posts
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup


class Command(LaunchCommand):
    help = "Cluster imported posts and draft a claim for each cluster. Prints the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_posts_arguments(parser)
        parser.add_argument(
            "--embedding-model", default=Options.embedding_model, help="a hub name or a folder"
        )
        parser.add_argument("--min-size", type=int, help="default: 1 post in 200, and at least 5")
        parser.add_argument(
            "--join-from", type=float, default=Options.join_from, help="a cosine; 1 joins none"
        )
        parser.add_argument("--most-claims", type=int, default=Options.most_claims)
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        chosen = Options(**{name: options[name] for name in vars(Options())})
        return launch_extraction(chosen_posts(options), setup, chosen)

    def started(self, run: Run, options: dict[str, Any]) -> None:
        self.note(f"Review its drafts in the admin, or with: cnstudy review_claims {run.pk}")
