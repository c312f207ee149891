from typing import Any

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.invites import links_to_send
from annotation.studies.opening import open_and_warn


class Command(StudyCommand):
    help = "Open a study, if it is not open yet, and print one invite link a line."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        for warning in open_and_warn(study):
            self.note(warning)
        self.print_links(links_to_send(study))
