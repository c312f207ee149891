"""What only an experiment or a rating study has to watch. Nothing here gives an outcome by arm."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet

from annotation.allocation.material import APPROVED
from annotation.allocation.scales.queues import queue_length
from annotation.models import Allotment, Item, Participant, Rating, Response, Study
from annotation.studies.monitoring.progress import EXPECTED, AnnotatorProgress

_CHECK = Q(kind=Item.Kind.CHECK)


def counted(study: Study) -> dict[str, Q]:
    """What to count in each queue, beside or in place of what every study counts."""
    counts = {
        "extras": _CHECK & Q(done=True),
        "skipped_extras": _CHECK & Q(skipped=True),
        "checks": _CHECK & Q(done=True, skipped=False),
        "failed_checks": Q(failed=True),
    }
    if study.is_experiment:
        # Later pages are quicker in the control, so the sign would point at one arm's people.
        first = Item.Kind.BEFORE if study.asks_before else Item.Kind.READING
        counts["timed"] = timed = Q(kind=first, skipped=False, seconds__isnull=False)
        counts["fast"] = timed & Q(seconds__lt=study.min_seconds)
    return counts


def complete(
    study: Study, people: QuerySet[Participant], by_id: Mapping[int, AnnotatorProgress]
) -> None:
    """Add those who have no queue, and everyone's sameness."""
    if without := {pk for pk, progress in by_id.items() if not progress.total}:
        allotted = {*Allotment.objects.filter(study=study).values_list("participant", flat=True)}
        _await_queues(study, [by_id[pk] for pk in without - allotted])
        if without & allotted:
            _count_answers(study, people, by_id)
    add_sameness(study, people, by_id)


def _await_queues(study: Study, rows: Sequence[AnnotatorProgress]) -> None:
    """All of a queue is still to do, though it is not written until the allotment."""
    pages = queue_length(study) if rows and study.kind != Study.Kind.IMPORTED else 0
    for progress in rows:
        progress.total = pages


def _count_answers(
    study: Study, people: QuerySet[Participant], by_id: Mapping[int, AnnotatorProgress]
) -> None:
    """Of imported people. Each claim or text that they have a row for stands for a page."""
    unqueued = people.filter(~Exists(Item.objects.filter(participant=OuterRef("pk"))))
    answers: QuerySet[Any] = Rating.objects.all()
    page, answered = "text", None
    if study.is_experiment:
        answers, page, answered = Response.objects.all(), "claim", Q(after__isnull=False)
    theirs = answers.filter(participant__in=unqueued).values_list("participant")
    counts = theirs.annotate(
        total=Count(page, distinct=True),
        done=Count(page, distinct=True, filter=answered),
        last=Max("submitted_at"),
    )
    for pk, total, done, last in counts:
        progress = by_id[pk]
        progress.total, progress.done, progress.last_answer = done, done, last
        # Anyone else has no queue only because its texts were withdrawn, and owes nothing.
        if study.kind == Study.Kind.IMPORTED:
            progress.total, progress.stopped = total, True


def add_sameness(
    study: Study, people: QuerySet[Participant], by_id: Mapping[int, AnnotatorProgress]
) -> None:
    """An experiment takes each claim's first rating, since an unchanged mind is no fault.

    Nor is believing none of the claims, so there the lowest point does not count as the same.
    """
    answers: QuerySet[Any] = Rating.objects.all()
    point, suspect = "value", None
    if study.is_experiment:
        answers, point = Response.objects.all(), "before" if study.asks_before else "after"
        suspect = Q(**{f"{point}__gt": F("scale__lowest")})
    given = answers.filter(participant__in=people, **{f"{point}__isnull": False})
    points = given.values_list("participant", point)
    for pk, _, ratings, same in points.annotate(n=Count("pk"), same=Count("pk", filter=suspect)):
        progress = by_id[pk]
        progress.ratings += ratings
        progress.same_ratings = max(progress.same_ratings, same)


@dataclass(frozen=True)
class ArmTally:
    name: str
    finished: int
    under_way: int
    # They stopped, withdrew, were replaced or failed the checks.
    dropped_out: int
    # Of all those.
    excluded: int

    @property
    def assigned(self) -> int:
        return self.finished + self.under_way + self.dropped_out


def tally_arms(study: Study, rows: Sequence[AnnotatorProgress]) -> list[ArmTally]:
    arm_of = dict(study.allotments.values_list("participant", "arm"))
    members = defaultdict(list)
    for row in rows:
        members[arm_of.get(row.participant.pk)].append(row)
    tallies = []
    for arm in study.arms.all():
        own = members[arm.pk]
        states = Counter(row.state for row in own)
        finished, under_way = states["finished"], sum(states[state] for state in EXPECTED)
        excluded = sum(not row.participant.counts for row in own) - states["withdrew"]
        rest = len(own) - finished - under_way
        tallies.append(ArmTally(arm.name, finished, under_way, rest, excluded))
    return tallies


@dataclass(frozen=True)
class Coverage:
    """How often a rating study's texts are rated, by annotators who count."""

    # A number of annotators, and how many texts have it. The fewest come first.
    texts_by_raters: list[tuple[int, int]]
    # None for an imported study.
    wanted: int | None

    @classmethod
    def of(cls, study: Study) -> "Coverage":
        ratings = Rating.objects.counted().filter(participant__study=study)
        raters = dict(ratings.values_list("text").annotate(Count("participant", distinct=True)))
        shown = study.stimuli.all()
        if study.kind != Study.Kind.IMPORTED:
            shown = shown.filter(text__status=APPROVED)
        texts = Counter(raters.get(text, 0) for text in shown.values_list("text", flat=True))
        return cls(sorted(texts.items()), study.ratings_per_text)

    @property
    def texts(self) -> int:
        return sum(texts for _, texts in self.texts_by_raters)

    @property
    def complete(self) -> int:
        return sum(texts for raters, texts in self.texts_by_raters if raters >= (self.wanted or 1))
