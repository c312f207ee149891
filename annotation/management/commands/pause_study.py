from typing import Any

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.life_cycle import pause_study


class Command(StudyCommand):
    help = "Pause a study. Everyone keeps their place until it is opened again."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        pause_study(study)
