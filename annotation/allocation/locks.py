"""The lock on a study, under which its queues change."""

from annotation.errors import InputError
from annotation.models import Study


def locked(study: Study) -> Study:
    """The study as it is now. Changes to its queues take this lock first, and so take turns."""
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def lock_opened(study: Study) -> Study:
    study = locked(study)
    if study.opened_at is None:
        raise InputError(f"The study “{study.name}” has never opened, so nobody has a queue in it.")
    return study
