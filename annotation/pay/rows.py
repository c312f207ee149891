"""How one annotator's part ended, and what they are owed for it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

from analysis.phrases import count
from annotation.models import Bonus, Participant, Study
from annotation.pay.amounts import HOUR, NOTHING, part_of, per_hour
from annotation.pay.timing import Time
from annotation.studies.monitoring import AnnotatorProgress

# What Prolific asks before a rejection, in a study of over five minutes.
CHECKS_TO_REJECT = 2
NEARLY_ALL = 0.8


class Outcome(StrEnum):
    FINISHED = "finished"
    # For good: their link leads to no more work.
    STOPPED = "stopped"
    SCREENED_OUT = "screened out"
    WITHDREW = "withdrew"
    # Silent, and still able to come back and finish.
    AWAY = "away"
    WORKING = "working"


def outcome_of(progress: AnnotatorProgress) -> Outcome:
    person, state = progress.participant, progress.state
    outcomes = {
        Outcome.FINISHED: state == "finished" or person.has_finished,
        Outcome.SCREENED_OUT: person.screened_out_at,
        Outcome.WITHDREW: person.withdrawn_at,
        Outcome.STOPPED: person.ended or person.study.status == Study.Status.CLOSED,
        Outcome.AWAY: progress.stopped,
    }
    return next((outcome for outcome, holds in outcomes.items() if holds), Outcome.WORKING)


@dataclass
class PayRow:
    progress: AnnotatorProgress
    time: Time | None
    # The bonuses marked as paid, by kind.
    paid: Mapping[str, Decimal]
    # The study's longest queue, for someone whose own was not recorded.
    full_share: int
    # Filled by `top_up_to`.
    top_up: Decimal = NOTHING

    @property
    def participant(self) -> Participant:
        return self.progress.participant

    @cached_property
    def outcome(self) -> Outcome:
        return outcome_of(self.progress)

    @property
    def done(self) -> int:
        return self.progress.done

    @property
    def given(self) -> int | None:
        return self.progress.given

    @property
    def total_seconds(self) -> int | None:
        return self.time.total_seconds if self.time else None

    @property
    def working_seconds(self) -> int | None:
        return self.time.working_seconds if self.time else None

    @property
    def skipped_nearly_all(self) -> bool:
        # Pages are also passed over for a withdrawn text, which is not their doing.
        skips = self.progress.design_skips if self.progress.skips else 0
        return bool(skips) and skips / (skips + self.progress.judged) >= NEARLY_ALL

    @cached_property
    def to_review(self) -> bool:
        """Approving cannot be undone, so these finishers are left to the researcher."""
        rejectable = self.progress.failed_checks >= CHECKS_TO_REJECT and not self.participant.counts
        return self.outcome == Outcome.FINISHED and (rejectable or self.skipped_nearly_all)

    @property
    def to_approve(self) -> bool:
        return self.outcome == Outcome.FINISHED and not self.to_review

    @cached_property
    def pay(self) -> Decimal | None:
        """Before any top-up. None where it is not settled, or the study names no reward."""
        study = self.participant.study
        if self.outcome == Outcome.SCREENED_OUT:
            return study.screen_out_reward
        if self.outcome == Outcome.FINISHED:
            return study.reward
        whole = self.given or self.full_share
        if self.outcome == Outcome.STOPPED and study.reward is not None and whole:
            return min(part_of(study.reward, self.done, whole), study.reward)
        return None

    @property
    def part_pay(self) -> Decimal:
        """What is still due."""
        earned = self.pay if self.outcome == Outcome.STOPPED and self.pay else NOTHING
        return max(earned - self.paid.get(Bonus.Kind.PART_PAY, NOTHING), NOTHING)

    @property
    def bonuses_paid(self) -> Decimal:
        return sum(self.paid.values(), NOTHING)

    @property
    def hourly_rate(self) -> Decimal | None:
        """With the bonuses marked as paid, and without a top-up that is still due."""
        return per_hour(self._received, self.working_seconds)

    @property
    def _received(self) -> Decimal | None:
        if self.pay is None:
            return None
        due = self.part_pay if self.outcome == Outcome.STOPPED else self.pay
        return due + self.bonuses_paid

    def top_up_to(self, rate: Decimal, median_seconds: float | None) -> None:
        # Withdrawing deletes a finisher's times, and must not cost them their top-up.
        withdrew = self.to_approve and self.participant.withdrawn_at
        seconds = round(median_seconds or 0) if withdrew else self.working_seconds
        if seconds and self._received is not None and not self.to_review:
            self.top_up = max(part_of(rate, seconds, HOUR) - self._received, NOTHING)

    @property
    def notes(self) -> list[str]:
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        person, progress = self.participant, self.progress
        on_scales = person.study.uses_scales
        if person.withdrawn_at and self.outcome != Outcome.WITHDREW:
            yield "Withdrew afterwards"
        elif self.outcome == Outcome.FINISHED and self.done != self.given and not on_scales:
            yield "Was given more pairs after finishing"
        if person.ineligible:
            yield "Ineligible by a background answer"
        if not person.counts and not person.withdrawn_at and self.outcome != Outcome.SCREENED_OUT:
            yield "Excluded"
        if progress.failed_checks:
            yield f"Failed {progress.failed_checks} of {count(progress.checks, 'check')}"
        if skips := progress.design_skips:
            yield f"Skipped {skips} and {'answered' if on_scales else 'judged'} {progress.judged}"
        if self.given is None and self.pay:
            yield f"Paid as if given {self.full_share}, the longest queue here"
        if self.outcome != Outcome.STOPPED and Bonus.Kind.PART_PAY in self.paid:
            yield "Has had part pay"
