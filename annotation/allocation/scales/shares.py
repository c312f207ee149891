"""Who holds each share of a rating study's texts."""

from django.db.models import Q

from annotation.allocation.shares import Holder, Share, ShareState, lease_ran_out
from annotation.models import TAKING_PART, Study, work_left
from annotation.models.counting import counted_annotator


def rating_shares(study: Study) -> list[Share]:
    """A share's `first` is its number. One that nobody has had yet has no holders."""
    counts, unfinished = counted_annotator(), work_left(study)
    rows = (
        study.participants.filter(allotment__isnull=False)
        .annotate(
            finished=counts & ~unfinished,
            may_finish=counts & TAKING_PART & unfinished,
            silent=lease_ran_out(study) if study.is_pool else Q(pk__in=[]),
        )
        .values_list("pk", "allotment__number", "finished", "may_finish", "silent", "active_at")
    )
    shares = {number: Share(number, []) for number in range(study.annotator_count)}
    for pk, number, finished, may_finish, silent, active_at in rows:
        state = ShareState.FINISHED if finished else ShareState.ABANDONED
        if may_finish and not silent and study.status != Study.Status.CLOSED:
            state = ShareState.UNDER_WAY
        if share := shares.get(number):
            share.holders.append(Holder(pk, state, active_at if may_finish else None))
    return list(shares.values())


def neediest_numbers(study: Study) -> list[int]:
    """First those that nobody will finish, lowest first. Then those whose holders are silent."""
    return [share.first for share in sorted(rating_shares(study), key=lambda one: one.outlook)]
