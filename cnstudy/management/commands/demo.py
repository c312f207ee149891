from argparse import ArgumentParser
from typing import Any

from annotation.studies.invites import invite_url, site_address
from cnstudy.demo.content import prepare_demo
from cnstudy.management.commands import serve


class Command(serve.Command):
    help = "Serve with sample content, and print a researcher's login and an annotator's link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--bare", action="store_true", help="no finished study and no run")

    def handle(self, *args: Any, **options: Any) -> None:
        self.samples = not options["bare"]
        super().handle(*args, **options)

    def welcome(self) -> list[str]:
        demo = prepare_demo(self.samples)
        link = invite_url(demo.annotator) if demo.annotator else "the demo study has no open place"
        return [
            f"Researcher: {site_address()}/admin/",
            f"  Username: {demo.username}",
            f"  Password: {demo.password}",
            f"Annotator:  {link}",
            f"Models:     {', '.join(['rehearsal (a dry run)', *demo.models])}",
        ]
