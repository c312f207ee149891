"""Who has work left, in a study of any kind."""

from django.db.models import Exists, OuterRef, Q

from annotation.models.judgments import Assignment
from annotation.models.scales.answers import Allotment, Item
from annotation.models.studies import Study


def work_left(study: Study | None = None) -> Q:
    """For a filter of participants: of that study, or of any.

    On scales a queue is made only at the allotment, so until then all of it is left.
    """
    person = OuterRef("pk")
    pairs = Q(Exists(Assignment.objects.filter(participant=person, done=False)))
    items = Q(Exists(Item.objects.filter(participant=person, done=False)))
    items |= ~Q(Exists(Allotment.objects.filter(participant=person)))
    if study:
        return items if study.uses_scales else pairs
    return pairs | (Q(study__compares__in=Study.ON_SCALES) & items)
