from argparse import ArgumentParser
from typing import Any

from annotation.management.base import find
from annotation.management.reporting import ReportCommand
from annotation.models import Study
from annotation.reports import report_document, report_json, study_report

STATISTICS_OPTIONS = ("seed", "consistency_permutations", "concordance_permutations")


class Command(ReportCommand):
    help = "Write a study's report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        super().add_arguments(parser)
        parser.add_argument("--sections", help="names, separated by commas")
        for name in STATISTICS_OPTIONS:
            parser.add_argument(f"--{name.replace('_', '-')}", type=int)

    def handle(self, *args: Any, **options: Any) -> None:
        study = find(Study.objects.all(), "slug", options["slug"])
        names = [name.strip() for name in (options["sections"] or "").split(",") if name.strip()]
        # Warnings are a key of every report, so asking for them is no mistake.
        sections = [name for name in names if name != "warnings"] if names else None
        chosen = {name: options[name] for name in STATISTICS_OPTIONS if options[name] is not None}
        report = study_report(study, sections, **chosen)
        if self.wants_html(options):
            self.write_html(str(study), report_document(study, report), options["output"])
        else:
            self.write_json(report_json(study, report), options["output"])
