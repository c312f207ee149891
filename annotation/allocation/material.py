"""The texts and pairs that there are to allocate."""

from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.models import Assignment, CounterNarrative, Pair, Study
from annotation.models.texts import TextQuerySet

APPROVED = CounterNarrative.Status.APPROVED


@dataclass(slots=True)
class Dealt:
    """An assignment that is not stored yet. A million models would take a gigabyte more."""

    pair: Pair
    left_id: int
    provisional: bool = False

    @property
    def right_id(self) -> int:
        return self.pair.second_id if self.left_id == self.pair.first_id else self.pair.first_id


# For each annotator in turn.
Shares = list[list[Dealt]]


def replies() -> TextQuerySet:
    """All texts but the notices that attention checks show."""
    return CounterNarrative.objects.exclude(origin=CounterNarrative.Origin.CHECK)


def pilot_texts() -> QuerySet[CounterNarrative]:
    """The texts that a pilot study may pair."""
    return replies().filter(status=APPROVED, drafted_for=None).worded()


def design_pairs(study: Study) -> QuerySet[Pair]:
    """The pairs that the study is about: no practice, checks or repeats."""
    return study.pairs.exclude(pair_type__in=Pair.AUXILIARY)


def approved_pairs(study: Study) -> QuerySet[Pair]:
    return design_pairs(study).filter(first__status=APPROVED, second__status=APPROVED)


def skipped_pairs(study: Study) -> QuerySet[Assignment]:
    """Excluded annotators' too: a skip is a report of distress, and not a judgment."""
    return Assignment.objects.on_design_pairs().filter(participant__study=study, skipped=True)


def showing(pair: Pair, left_id: int) -> Assignment:
    """For a page that stores nothing."""
    return Assignment(pair=pair, left_id=left_id, right_id=Dealt(pair, left_id).right_id)


def judges_per_pair(study: Study, annotators: int) -> int:
    """How many of `annotators` judge a pair that is no anchor."""
    if study.allocation == Study.Allocation.SHARED:
        return study.judges_per_pair
    return annotators if study.allocation == Study.Allocation.OVERLAP else 1


def anchors_per_claim(study: Study) -> int:
    return study.anchor_pairs if study.allocation == Study.Allocation.ANCHORED else 0
