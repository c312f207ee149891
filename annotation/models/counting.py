"""Which judgments count, and what each one says. No other module decides either.

A judgment counts if its annotator is neither excluded nor withdrawn, and its pair is one of the
design: no check, repeat or practice. `counted()` gives those. A reader that needs more rows names
the part of the rule that it keeps, such as `by_counted_annotators()`.

Exports mark the judgments that do not count, and `analysis.judgments.prepare` drops them by those
marks, since it knows no database. A test holds the two to the same result.
"""

from enum import IntEnum
from typing import TYPE_CHECKING, Any, Self

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, When

from annotation.models.pairs import Pair
from annotation.models.unstaged import Unstaged

if TYPE_CHECKING:
    from annotation.models.judgments import Assignment, Judgment  # noqa: F401
    from annotation.models.participants import Participant

# The fields of an annotator whose judgments count.
_COUNTED = {"excluded": False, "withdrawn_at": None}


class Preference(IntEnum):
    """The side that a judgment prefers, as a sign. Readers name each value that they can read."""

    LEFT = 1
    TIE = 0
    RIGHT = -1


# The `left_chosen` column of exports, the API and `analysis`.
LEFT_CHOSEN: dict[Preference, float] = {
    Preference.LEFT: 1,
    Preference.TIE: 0.5,
    Preference.RIGHT: 0,
}


def annotator_counts(person: "Participant") -> bool:
    return all(getattr(person, name) == value for name, value in _COUNTED.items())


def counted_annotator(path: str = "") -> Q:
    """`path` leads to the participant, as in "assignment__participant__"."""
    return Q(**{path + name: value for name, value in _COUNTED.items()})


class ParticipantQuerySet(QuerySet["Participant"]):
    def counted(self) -> Self:
        return self.filter(counted_annotator())

    def excluded_from_reports(self) -> Self:
        """Whoever has also withdrawn is reported as withdrawn."""
        return self.filter(excluded=True, withdrawn_at=None)


class AssignmentQuerySet(QuerySet["Assignment"]):
    def counted(self) -> Self:
        """Those that have judgments that count."""
        return self.by_counted_annotators().on_design_pairs().filter(done=True, skipped=False)

    def by_counted_annotators(self) -> Self:
        return self.filter(counted_annotator("participant__"))

    def on_design_pairs(self) -> Self:
        return self.exclude(pair__pair_type__in=Pair.AUXILIARY)


class JudgmentQuerySet(QuerySet["Judgment"]):
    def counted(self) -> Self:
        return self.on_design_pairs().filter(counted_annotator("assignment__participant__"))

    def on_design_pairs(self) -> Self:
        return self.exclude(assignment__pair__pair_type__in=Pair.AUXILIARY)

    def with_preference(self) -> QuerySet[Any]:
        """Each gains its `preference`. It is None if the chosen text is on neither side."""
        return self.annotate(
            preference=Case(
                When(chosen=F("assignment__left"), then=Preference.LEFT.value),
                When(chosen=F("assignment__right"), then=Preference.RIGHT.value),
                When(chosen=None, then=Preference.TIE.value),
            )
        )

    def choices_and_ties(self, *by: str) -> QuerySet[Any, tuple[Any, ...]]:
        """Rows of the fields `by`, the number of judgments, and the ties among them."""
        ties = Count("pk", filter=Q(chosen=None))
        return self.values_list(*by).annotate(choices=Count("pk"), tied=ties)

    def not_for_gold(self) -> Self:
        """For attention checks, which any other answer fails, a tie too."""
        return self.exclude(chosen=F("assignment__pair__gold"))

    def gold_wins_losses_and_ties(self, *by: str) -> QuerySet[Any, tuple[Any, ...]]:
        """Rows of the fields `by`, the choices of the gold text, those of the other, and ties."""
        gold = F("assignment__pair__gold")
        won = Q(chosen=gold)
        lost = Q(assignment__left=gold, chosen=F("assignment__right"))
        lost |= Q(assignment__right=gold, chosen=F("assignment__left"))
        groups = self.filter(assignment__pair__gold__isnull=False).values_list(*by)
        return groups.annotate(
            wins=Count("pk", filter=won),
            losses=Count("pk", filter=lost),
            tied=Count("pk", filter=Q(chosen=None)),
        )

    def with_agreement(self, others: "JudgmentQuerySet") -> QuerySet[Any]:
        """Each gains `agrees`: one of `others`, a subquery about it, gave the same answer."""
        same_text = Exists(others.filter(chosen=OuterRef("chosen")))
        # In SQL no null equals another.
        both_tied = When(chosen=None, then=Exists(others.filter(chosen=None)))
        return self.annotate(agrees=Case(both_tied, default=same_text))


class ScaleAnswerQuerySet(QuerySet[Any]):
    def counted(self) -> Self:
        """An experiment's main result also keeps the excluded: it takes people as assigned."""
        return self.filter(counted_annotator("participant__"))


ScaleAnswerManager = Unstaged.from_queryset(ScaleAnswerQuerySet)
ParticipantManager = Unstaged.from_queryset(ParticipantQuerySet)
AssignmentManager = Unstaged.from_queryset(AssignmentQuerySet)
JudgmentManager = Unstaged.from_queryset(JudgmentQuerySet)
