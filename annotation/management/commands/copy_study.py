from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.slugs import check_slug
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.invites import links_to_send
from annotation.studies.opening import opening_of
from annotation.studies.redrafting import copy_study


class Command(StudyCommand):
    help = "Make a draft with a study's settings and a new seed, and print its links."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("new", help="The copy's short name.")
        parser.add_argument("--name", help="default: the short name")

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        check_slug(options["new"], "study")
        copy = copy_study(study, options["name"] or options["new"], options["new"])
        self.print_links(links_to_send(copy))
        if obstacle := opening_of(copy).obstacle:
            self.note(f"The copy cannot open until it is edited in the admin. {obstacle}")
        else:
            self.note(f"The links work once the study is open: cnstudy open_study {copy.slug}")
