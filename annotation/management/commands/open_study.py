from typing import Any

from annotation.invites import links_to_send
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies import open_study


class Command(StudyCommand):
    help = "Open a study, if it is not open yet, and print one invite link a line."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        open_study(study)
        self.print_links(links_to_send(study))
