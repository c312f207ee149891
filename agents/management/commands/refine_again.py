from argparse import ArgumentParser
from typing import Any

from agents.checks.form import add_check_arguments, chosen_checks
from agents.checks.gates import Checks
from agents.kinds.refinement.follow_up.generators import require_refinement
from agents.kinds.refinement.launch import panel_of
from agents.kinds.refinement.rounds.launch import PURPOSE, launch_round, next_seed
from agents.management.arguments import (
    add_rule_arguments,
    add_study_arguments,
    announce_study,
    chosen_parent,
    chosen_rules,
    described_study,
)
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from annotation.errors import InputError
from annotation.management.base import find


class Command(LaunchCommand):
    help = "Refine a run's best prompts with people's feedback, and draft the next study."
    kind = Run.Kind.REFINEMENT

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_study_arguments(parser)
        parser.add_argument(
            "--feedback", action="append", metavar="SLUG", help="default: all its judged studies"
        )
        parser.add_argument("--panel", metavar="NAME", help="default: that run's")
        add_rule_arguments(parser)
        add_check_arguments(parser)
        super().add_arguments(parser)
        parser.set_defaults(seed=None)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["seed"] is None:
            options["seed"] = next_seed(chosen_parent(options))
        super().handle(*args, **options)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        parent = require_refinement(chosen_parent(options), PURPOSE)
        topic = parent.topic
        name = options["panel"]
        panel = find(topic.panels.all(), "name", name) if name else panel_of(parent)
        if panel is None:
            raise InputError(
                f"The panel of run {parent.pk} has been deleted. Name one with --panel."
            )
        feedback = [find(topic.studies.all(), "slug", slug) for slug in options["feedback"] or []]
        chosen = chosen_rules(options), chosen_checks(options, Checks.of(parent))
        study = described_study(options)
        return launch_round(parent, setup, panel, *chosen, study, feedback, options["approve"])

    def started(self, run: Run, options: dict[str, Any]) -> None:
        announce_study(self, options, finished=options["foreground"])
