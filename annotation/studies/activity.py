"""Whether anyone is still judging. Home, a study's page and its dashboard all ask here."""

from datetime import timedelta
from typing import Any

from django.db.models import (
    Case,
    DateTimeField,
    DurationField,
    Exists,
    ExpressionWrapper,
    F,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from analysis.phrases import count
from annotation.allocation.shares import ShareState, shares_of
from annotation.models import TAKING_PART, Assignment, Participant, Study, work_left
from annotation.models.scales.words import words_of

# Invited annotators hold no lease, and often work in several sittings.
INVITED_SILENCE = timedelta(days=1)


def stopped(people: QuerySet[Participant]) -> QuerySet[Participant]:
    """Those who began and are not at work: the study has closed, or they have long been silent."""
    now = timezone.now()
    minutes = Cast("study__lease_minutes", IntegerField())
    lease = ExpressionWrapper(minutes * timedelta(minutes=1), DurationField())
    cutoff = Case(
        When(study__enrolment=Study.Enrolment.INVITED, then=Value(now - INVITED_SILENCE)),
        default=Value(now) - lease,
        output_field=DateTimeField(),
    )
    timed = people.alias(
        cutoff=cutoff,
        heard=Coalesce("active_at", "consented_at"),
        # Nobody could answer during a pause.
        resumed=Coalesce("study__resumed_at", "consented_at"),
    )
    silent = Q(study__status=Study.Status.OPEN, heard__lt=F("cutoff"), resumed__lte=F("cutoff"))
    return timed.filter(Q(study__status=Study.Status.CLOSED) | silent, consented_at__isnull=False)


def finished(studies: QuerySet[Study]) -> QuerySet[Any]:
    """The open ones in which nobody is judging or yet to start. Each gains `pairs_left`."""
    queued = Assignment.objects.filter(done=False)
    behind = Participant.objects.filter(TAKING_PART, work_left(), study=OuterRef("pk"))
    expected = behind.exclude(Exists(stopped(Participant.objects.filter(pk=OuterRef("pk")))))
    left = queued.filter(participant__study=OuterRef("pk")).values(n=Func("pk", function="COUNT"))
    at_rest = studies.filter(~Exists(expected), status=Study.Status.OPEN)
    return at_rest.annotate(pairs_left=Subquery(left))


def say_finished(study: Any) -> str:
    """Of a study that `finished` gave."""
    at_rest = "Everyone has finished or stopped."
    if study.uses_scales:
        done, planned = finishers(study).count(), study.annotator_count
        if done < planned:
            people = count(planned, words_of(study).person)
            return f"{at_rest} {done:,} finished and can be counted, of the {people} planned."
    elif study.is_paid:
        # Whoever stopped keeps their pairs, though someone else may have done the whole share.
        done, shares = finished_shares(study)
        if done < shares:
            return f"{at_rest} Nobody finished {shares - done:,} of the {count(shares, 'share')}."
        return f"{at_rest} Every share is finished."
    if study.pairs_left:
        return f"{at_rest} Those who stopped left {count(study.pairs_left, 'pair')}."
    return "Everyone taking part has finished."


def finishers(study: Study) -> QuerySet[Participant]:
    """Of an experiment or a rating study: those who count, and left none of their pages."""
    return study.participants.counted().filter(~work_left(study), cut_short=False)


def more_to_ask(study: Study) -> str:
    """What a researcher can add to a study that has finished."""
    return f"{words_of(study).person}s" if study.uses_scales else "pairs"


def finished_shares(study: Study) -> tuple[int, int]:
    """A paid study's shares that someone has finished, and all of them."""
    states = [share.state for share in shares_of(study)]
    return states.count(ShareState.FINISHED), len(states)


def finish_of(study: Study) -> str:
    """What to say of a study that has `finished`, or "" while it has not."""
    found = finished(Study.objects.filter(pk=study.pk)).first()
    return say_finished(found) if found else ""
