from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace
from typing import Any

from agents.checks.form import add_check_arguments, chosen_checks
from agents.kinds.refinement.launch import Start, default_claims, launch_refinement
from agents.management.arguments import add_rule_arguments, chosen_rules
from agents.management.base import LaunchCommand, assignments
from agents.models import Run
from agents.runs.launch import Setup
from annotation.management.base import find
from annotation.models import Topic


class Command(LaunchCommand):
    help = "Refine one generator's prompt for each claim and KPI, and print the run's id."
    kind = Run.Kind.REFINEMENT

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--topic", required=True, metavar="SLUG")
        parser.add_argument("--claim", action="append", help="default: all but the pilot set")
        parser.add_argument("--kpi", action="append", help="default: all")
        parser.add_argument("--panel", metavar="NAME", help="default: the topic's first")
        add_rule_arguments(parser)
        add_check_arguments(parser)
        for name, value in (("technique", "KEY"), ("style", "KEY"), ("example", "TEXT")):
            parser.add_argument(
                f"--{name}", action="append", metavar=f"KPI={value}", help="where that KPI starts"
            )
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        panels = topic.panels.all()
        panel = find(panels, "name", options["panel"]) if options["panel"] else panels.first()
        claims = [find(topic.claims.all(), "key", key) for key in options["claim"] or []]
        kpis = [find(topic.kpis.all(), "slug", slug) for slug in options["kpi"] or []]
        claims, kpis = claims or list(default_claims(topic)), kpis or list(topic.kpis.all())
        chosen = chosen_rules(options), _starts(topic, options), chosen_checks(options)
        return launch_refinement(topic, setup, panel, claims, kpis, *chosen)


def _starts(topic: Topic, options: dict[str, Any]) -> dict[str, Start]:
    starts: dict[str, Start] = defaultdict(Start)
    for slug, key in assignments("--technique", "KPI=KEY", options["technique"]):
        starts[slug] = replace(starts[slug], technique=find(topic.techniques.all(), "key", key))
    for slug, key in assignments("--style", "KPI=KEY", options["style"]):
        starts[slug] = replace(starts[slug], style=find(topic.styles.all(), "key", key))
    for slug, text in assignments("--example", "KPI=TEXT", options["example"]):
        starts[slug] = replace(starts[slug], examples=[*starts[slug].examples, text])
    return starts
