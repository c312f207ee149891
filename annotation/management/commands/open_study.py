from typing import Any

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.invites import links_to_send
from annotation.studies.life_cycle import open_study


class Command(StudyCommand):
    help = "Open a study, if it is not open yet, and print one invite link a line."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        open_study(study)
        self.print_links(links_to_send(study))
