"""Saving the answer to a pair, and changing the last one."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.allocation.auxiliary import pass_over_skipped
from annotation.allocation.material import APPROVED
from annotation.errors import InputError
from annotation.judging.queue_sql import Card, add_judgments, hold_place, next_card, store_answer
from annotation.models import Assignment, Judgment, Pair, Participant, Preference, Revision, Study
from annotation.models.judgments import PASSED_OVER

SIDES = ("A", "B")
TIE = "tie"
_PREFERENCE_OF = {"A": Preference.LEFT, "B": Preference.RIGHT, TIE: Preference.TIE}
_SIDE_OF = {preference: side for side, preference in _PREFERENCE_OF.items()}


@dataclass(frozen=True)
class Answer:
    # "A", "B" or "tie" by KPI id. A skip has none.
    sides: Mapping[int, str]
    comment: str = ""
    left_flagged: bool = False
    right_flagged: bool = False
    seconds: float | None = field(default=None, compare=False)

    def columns(self) -> dict[str, Any]:
        """What an assignment holds of it."""
        return {
            "skipped": not self.sides,
            "comment": self.comment,
            "left_flagged": self.left_flagged,
            "right_flagged": self.right_flagged,
            "lean": sum(_PREFERENCE_OF[side] for side in self.sides.values()),
            "seconds": self.seconds,
        }


class Outcome(Enum):
    SAVED = auto()
    # The same answer was there: a double click or a retry.
    REPEATED = auto()
    # Another answer was there, and stands: a second tab.
    OVERTAKEN = auto()
    # The pair has left their queue, or their part in the study has ended.
    GONE = auto()


def save_answer(participant: Participant, card: Card, answer: Answer) -> Outcome:
    """The first answer stands. When this returns SAVED, it is committed."""
    now, chosen = timezone.now(), _chosen(participant, card, answer)
    is_check = card.pair_type == Pair.Type.CHECK
    with transaction.atomic() if is_check or not chosen else nullcontext():
        if store_answer(participant, card.pk, answer.columns(), chosen, now):
            if is_check:
                _screen(participant, now)
            if not chosen:
                pass_over_skipped(participant.pk)
            return Outcome.SAVED
    return compare_with_stored(card, answer)


def last_answered(participant: Participant) -> Assignment | None:
    """The one pair that they may go back to, unless a text of it has been withdrawn."""
    if participant.study.hides_source and next_card(participant) is None:
        # The debrief has told them who wrote the replies.
        return None
    answered = participant.assignments.select_related("pair__claim", "left", "right")
    last = answered.filter(done=True).exclude(PASSED_OVER).order_by("-position").first()
    return last if last and last.left.status == last.right.status == APPROVED else None


@transaction.atomic
def revise_answer(participant: Participant, card: Card, revision: int, answer: Answer) -> Outcome:
    """Replace that revision of their last answer, and keep it in the audit trail."""
    now = timezone.now()
    last = last_answered(participant) if hold_place(participant, now) else None
    if last is None or (last.pk, last.revision) != (card.pk, revision):
        return compare_with_stored(card, answer)
    if stored_answer(last) == answer:
        return Outcome.REPEATED
    Revision.objects.create(
        assignment=last,
        number=revision,
        choices=dict(last.judgments.order_by("kpi_id").values_list("kpi__slug", "chosen__key")),
        comment=last.comment,
        left_flagged=last.left_flagged,
        right_flagged=last.right_flagged,
        seconds=last.seconds,
        answered_at=last.answered_at,
        replaced_at=now,
    )
    if card.pair_type == Pair.Type.CHECK:
        _failed(Assignment.objects.filter(pk=last.pk)).update(failed=True)
    last.judgments.all().delete()
    if last.seconds is not None:
        answer = replace(answer, seconds=round(last.seconds + (answer.seconds or 0), 2))
    changes = answer.columns() | {"revision": revision + 1, "answered_at": now}
    Assignment.objects.filter(pk=last.pk).update(**changes)
    add_judgments(card.pk, _chosen(participant, card, answer), answer.seconds, now)
    if card.pair_type == Pair.Type.CHECK:
        _screen(participant, now)
    if last.skipped or not answer.sides:
        pass_over_skipped(participant.pk)
    return Outcome.SAVED


def stored_answer(assignment: Assignment) -> Answer:
    stored = assignment.judgments.with_preference().values_list("kpi_id", "preference")
    sides = {kpi_id: _SIDE_OF[preference] for kpi_id, preference in stored}
    return Answer(sides, assignment.comment, assignment.left_flagged, assignment.right_flagged)


def compare_with_stored(card: Card, answer: Answer) -> Outcome:
    """What to tell someone whose answer was not written."""
    current = Assignment.objects.filter(pk=card.pk, done=True).exclude(PASSED_OVER).first()
    if current is None:
        return Outcome.GONE
    return Outcome.REPEATED if stored_answer(current) == answer else Outcome.OVERTAKEN


def failed_checks(study: Study) -> QuerySet[Assignment]:
    checks = study.pairs.filter(pair_type=Pair.Type.CHECK, gold__isnull=False)
    return _failed(Assignment.objects.filter(pair__in=checks))


def _failed(checks: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """One wrong choice or tie fails a check. A skip does not."""
    wrong = Judgment.objects.not_for_gold().filter(assignment=OuterRef("pk"))
    return checks.filter(Q(failed=True) | Exists(wrong))


def _chosen(participant: Participant, card: Card, answer: Answer) -> dict[int, int | None]:
    if TIE in answer.sides.values() and not participant.study.ties:
        raise InputError(f"{participant.study} allows no ties. Answer A or B.")
    texts = {"A": card.left_id, "B": card.right_id, TIE: None}
    return {kpi_id: texts[side] for kpi_id, side in answer.sides.items()}


def _screen(participant: Participant, now: datetime) -> None:
    checks = participant.assignments.filter(pair__pair_type=Pair.Type.CHECK)
    screen_out_if_due(participant, _failed(checks), now)


def screen_out_if_due(participant: Participant, failures: QuerySet[Any], now: datetime) -> None:
    limit, failed = participant.study.screen_out_after, failures.count()
    if limit and failed >= limit:
        participant.screened_out_at, participant.excluded = now, True
        participant.exclusion_reason = f"Screened out for failed attention checks ({failed})"
        participant.save(update_fields=["screened_out_at", "excluded", "exclusion_reason"])
