from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from annotation.limits import Limit
from annotation.management.base import find
from annotation.management.reporting import FILES, ReportCommand
from annotation.models import Study
from annotation.reports.building import current_report
from annotation.reports.downloads import download

STATISTICS_OPTIONS = {
    "seed": Limit(-(2**64), 2**64),
    "consistency_permutations": Limit(1, 1_000_000),
    "concordance_permutations": Limit(1, 1_000_000),
    "bootstraps": Limit(1, 100_000),
}


class Command(ReportCommand):
    help = "Write a study's report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        super().add_arguments(parser)
        parser.add_argument("--sections", help="names, separated by commas")
        for name, limit in STATISTICS_OPTIONS.items():
            parser.add_argument(f"--{name.replace('_', '-')}", **limit.argument())

    def handle(self, *args: Any, **options: Any) -> None:
        study = find(Study.objects.all(), "slug", options["slug"])
        names = [name.strip() for name in (options["sections"] or "").split(",") if name.strip()]
        # Warnings are a key of every report, so asking for them is no mistake.
        sections = [name for name in names if name != "warnings"] if names else None
        chosen = {name: options[name] for name in STATISTICS_OPTIONS if options[name] is not None}
        kind = self.format_of(options)
        with tqdm(disable=None, leave=False, bar_format="{desc} {bar} {n}/{total}") as bar:

            def show(done: int, total: int, step: str) -> None:
                bar.n, bar.total = done, total
                bar.set_description_str(step)

            stored = current_report(study, sections, drawn=kind == "html", observer=show, **chosen)
        self.write(download(study, stored, FILES[kind]), options["output"])
