"""Letting a study's annotators go, and deleting it."""

from django.db import transaction
from django.db.models import Q

from annotation.allocation.auxiliary import drop_unused_notices
from annotation.allocation.locks import locked
from annotation.batches.deleting import delete
from annotation.errors import InputError
from annotation.models import (
    Pair,
    Participant,
    Stimulus,
    Study,
    Task,
)
from annotation.signals import withdrawing
from annotation.studies.allocating.marks import (
    stop_work,
)
from annotation.studies.life_cycle.states import require_unjudged
from annotation.worker import tasks


def release_annotators(study: Study) -> Study:
    """In a transaction that erases what they gave. Returns the study, locked and unjudged."""
    study = locked(study)
    stop_work(study)
    if study.opened_at:
        # With these locks, an answer either comes first and keeps the study, or finds no pair.
        list(study.participants.select_for_update(no_key=True).values_list("pk"))
        require_unjudged(study)
        for person in study.participants.exclude(consented_at=None):
            withdrawing.send(Participant, participant=person)
        tasks.cancel(Task.REFIT, study.pk)
    return study


@transaction.atomic
def delete_study(study: Study) -> int | None:
    """Returns the id of a staging topic, where a worker has yet to discard its rows."""
    release_annotators(study)
    written = study.drafted_texts.all()
    sharing = Pair.objects.filter(Q(first__in=written) | Q(second__in=written))
    others = Study.objects.exclude(pk=study.pk)
    shown = Stimulus.objects.filter(text__in=written, study__in=others)
    if use := sharing.filter(study__in=others).first() or shown.first():
        raise InputError(
            f"The study “{use.study.name}” uses texts that were written for “{study.name}”, and "
            "that would go with it. Delete that study first, or keep both."
        )
    staging_id = delete(Study.objects.filter(pk=study.pk))
    drop_unused_notices(study)
    return staging_id
