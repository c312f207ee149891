"""Reading everyone's progress from their queues, in a study of any kind."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import median
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from annotation.models import Assignment, Item, Judgment, Participant, Rating, Response, Study
from annotation.models.judgments import PASSED_OVER
from annotation.studies.activity import stopped
from annotation.studies.monitoring import pairs, scales
from annotation.studies.monitoring.progress import AnnotatorProgress


def queued(study: Study) -> QuerySet[Any]:
    """Every row of the table that holds this study's queues. Filter it by participant."""
    return Item.objects.all() if study.uses_scales else Assignment.objects.all()


def counted_judgments(study: Study) -> int:
    """The judgments, responses or ratings that its report rests on."""
    if study.is_experiment:
        # Its main result takes everyone as assigned, the excluded too.
        return Response.objects.filter(participant__study=study, after__isnull=False).count()
    if study.is_rating_study:
        return Rating.objects.counted().filter(participant__study=study).count()
    return Judgment.objects.counted().filter(assignment__participant__study=study).count()


def progress_of(
    study: Study, only: Participant | None = None, repeats: bool = True
) -> list[AnnotatorProgress]:
    """Without `repeats`, those are left to `add_repeats` for the rows on show."""
    people = study.participants.filter(pk=only.pk) if only else study.participants.all()
    return progress_among(study, people, repeats)


def progress_among(
    study: Study, people: QuerySet[Participant], repeats: bool = False
) -> list[AnnotatorProgress]:
    gone = set(stopped(people).values_list("pk", flat=True))
    by_id = {person.pk: AnnotatorProgress(person, person.pk in gone) for person in people}
    # A newcomer may be given a place between one query and the next.
    people = people.filter(pk__lte=max(by_id, default=0))
    theirs = queued(study).filter(participant__in=people)
    counted = {
        "total": None,
        "done": Q(done=True),
        "skips": Q(skipped=True) & ~PASSED_OVER,
        "passed_over": PASSED_OVER,
        "timed": Q(seconds__isnull=False, skipped=False),
        "fast": Q(seconds__lt=study.min_seconds, skipped=False),
        **(scales.counted(study) if study.uses_scales else pairs.COUNTED),
    }
    counts: Iterable[Mapping[str, Any]] = theirs.values("participant").annotate(
        Max("answered_at"),
        **{f"n_{name}": Count("participant", filter=q) for name, q in counted.items()},
    )
    for row in counts:
        progress = by_id[row["participant"]]
        progress.last_answer = row["answered_at__max"]
        for name in counted:
            setattr(progress, name, row[f"n_{name}"])
    (scales if study.uses_scales else pairs).complete(study, people, by_id)
    if repeats and not study.uses_scales:
        pairs.add_repeats(study, by_id.values())
    return list(by_id.values())


def add_pace(rows: Iterable[AnnotatorProgress]) -> None:
    """A median needs every time, so it is taken only for the rows on show."""
    by_id = {progress.participant.pk: progress for progress in rows}
    if not by_id:
        return
    study = next(iter(by_id.values())).participant.study
    timed = queued(study).filter(participant__in=by_id, skipped=False).exclude(seconds=None)
    times = defaultdict(list)
    for pk, seconds in timed.values_list("participant", "seconds"):
        times[pk].append(seconds or 0)
    for pk, seconds_each in times.items():
        by_id[pk].median_seconds = median(seconds_each)
