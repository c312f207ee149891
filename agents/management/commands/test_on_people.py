from argparse import ArgumentParser
from typing import Any

from agents.library.experiment import propose_best_replies
from agents.models import Run
from agents.runs.jobs import proposal_of
from annotation.errors import InputError
from annotation.limits import ID
from annotation.management.base import DomainCommand, find
from annotation.models import Study, Topic
from annotation.reports.proposals.leaderboard import propose_from_study
from annotation.studies.scales.proposals import Proposal, draft_experiment


class Command(DomainCommand):
    help = "Draft an experiment from an earlier result, and print its short name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        about = "a simulation, or a model as judge"
        source.add_argument("--from-run", metavar="ID", **ID.argument(about))
        source.add_argument("--study", metavar="SLUG", help="the best systems of its leaderboard")
        source.add_argument("--topic", metavar="SLUG", help="the best replies of its library")
        parser.add_argument("--kpi", metavar="SLUG", help="with --topic. Default: the first")

    def handle(self, *args: Any, **options: Any) -> None:
        drafted = draft_experiment(_proposal(options))
        self.stdout.write(drafted.study.slug)
        for note in drafted.notes:
            self.note(note)
        if drafted.is_new:
            self.note("Review it on its page in the admin. Nobody sees it until you open it.")


def _proposal(options: dict[str, Any]) -> Proposal:
    if options["topic"] is not None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        kpi = options["kpi"] and find(topic.kpis.all(), "slug", options["kpi"])
        return propose_best_replies(topic, kpi)
    if options["kpi"]:
        raise InputError("--kpi goes only with --topic. Leave it out.")
    if options["study"] is not None:
        return propose_from_study(find(Study.objects.all(), "slug", options["study"]))
    return proposal_of(find(Run.objects.all(), "pk", options["from_run"]))
