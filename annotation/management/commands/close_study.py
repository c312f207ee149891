from typing import Any

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.life_cycle import close_study


class Command(StudyCommand):
    help = "Close a study to further judgments."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        close_study(study)
