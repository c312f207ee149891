"""What only a study of pairs has to watch: sides, ties, repeats, and where its pairs stand."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.judging.answers import failed_checks
from annotation.models import Assignment, Judgment, Pair, Participant, Study
from annotation.studies.monitoring.progress import EXPECTED, AnnotatorProgress

# Counted in each queue, beside what every study counts.
COUNTED = {"left_pairs": Q(lean__gt=0), "right_pairs": Q(lean__lt=0)}


@dataclass(frozen=True)
class Tally:
    """A study's pairs, once for each annotator who has them. None is in two of the counts."""

    counted: int
    by_excluded: int
    skipped: int
    extras: int
    to_do: int
    abandoned: int
    # The annotators behind `counted`.
    counted_annotators: int

    @classmethod
    def of(cls, rows: Sequence[AnnotatorProgress]) -> "Tally":
        counted = [row.judged for row in rows if row.judged and row.participant.counts]
        to_do = sum(row.total - row.done for row in rows if row.state in EXPECTED)
        return cls(
            counted=sum(counted),
            by_excluded=sum(row.judged for row in rows) - sum(counted),
            skipped=sum(row.design_skips for row in rows),
            extras=sum(row.extras for row in rows),
            to_do=to_do,
            abandoned=sum(row.total - row.done for row in rows) - to_do,
            counted_annotators=len(counted),
        )

    @property
    def done(self) -> int:
        return self.counted + self.by_excluded + self.skipped + self.extras

    @property
    def total(self) -> int:
        return self.done + self.to_do + self.abandoned


def complete(
    study: Study, people: QuerySet[Participant], by_id: Mapping[int, AnnotatorProgress]
) -> None:
    """Add ties, checks and repeats to the counts of their queues."""
    if study.ties:
        judgments = Judgment.objects.filter(assignment__participant__in=people)
        for pk, choices, ties in judgments.choices_and_ties("assignment__participant"):
            by_id[pk].choices, by_id[pk].ties = choices, ties

    extras = Assignment.objects.filter(pair__study=study, pair__pair_type__in=Pair.AUXILIARY)
    done = Counter(extras.filter(done=True).values_list("participant", flat=True))
    skipped = Counter(extras.filter(skipped=True).values_list("participant", flat=True))
    checks = Assignment.objects.filter(pair__study=study, pair__pair_type=Pair.Type.CHECK)
    taken = checks.filter(Q(done=True, skipped=False) | Q(failed=True))
    answered = Counter(taken.values_list("participant", flat=True))
    failed = Counter(failed_checks(study).values_list("participant", flat=True))
    for pk, progress in by_id.items():
        progress.checks, progress.failed_checks = answered[pk], failed[pk]
        progress.extras, progress.skipped_extras = done[pk], skipped[pk]


def add_repeats(study: Study, rows: Iterable[AnnotatorProgress]) -> None:
    by_id = {progress.participant.pk: progress for progress in rows}
    choices = Counter(_repeated_choices(study, by_id))
    for pk, progress in by_id.items():
        progress.repeated_alike = choices[pk, True]
        progress.repeated = choices[pk, True] + choices[pk, False]


def _repeated_choices(study: Study, people: Iterable[int]) -> Iterable[tuple[int, bool]]:
    """For each repeated choice whose original was judged: whose it is, and whether they agree."""
    # Each step goes by an index. As one join, SQLite starts from the KPI and takes minutes.
    left, right = (
        OuterRef(OuterRef(OuterRef(f"assignment__{side}"))) for side in ("left", "right")
    )
    same_texts = Pair.objects.filter(
        Q(study=study, first=left, second=right) | Q(study=study, first=right, second=left)
    )
    shown_before = Assignment.objects.filter(
        participant=OuterRef(OuterRef("assignment__participant")),
        pair__in=same_texts.exclude(pair_type=Pair.Type.REPEAT),
    )
    originals = Judgment.objects.filter(assignment__in=shown_before, kpi=OuterRef("kpi"))
    again = Assignment.objects.filter(participant__in=people, pair__pair_type=Pair.Type.REPEAT)
    repeats = Judgment.objects.filter(Exists(originals), assignment__in=again)
    return repeats.with_agreement(originals).values_list("assignment__participant", "agrees")
