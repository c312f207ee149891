"""How one annotator is getting on: progress, pace, and the signs that they may not be reading."""

from dataclasses import dataclass
from datetime import datetime

from annotation.models import Participant, Study

# Honest annotators tie on over half of the pairs where replies are close, so the sign asks more.
IDLE_TIE_SHARE = 0.9
# As many as side bias needs.
FEWEST_FOR_TIES = 8
# The states of those from whom more answers can be expected.
EXPECTED = ("judging", "answering", "paused", "free place", "not started")
# Straight-lining is nearly all ties on a scale, and has the same bounds.
IDLE_SAME_SHARE, FEWEST_FOR_SAME = IDLE_TIE_SHARE, FEWEST_FOR_TIES


@dataclass
class AnnotatorProgress:
    participant: Participant
    stopped: bool = False
    # Their queue as it is now. A handover shortens it: see `given`.
    total: int = 0
    done: int = 0
    # Those that they skipped themselves, and those never shown because of that.
    skips: int = 0
    passed_over: int = 0
    # Of `done`, the checks and repeats, and those of them that were skipped or passed over.
    extras: int = 0
    skipped_extras: int = 0
    left_pairs: int = 0
    right_pairs: int = 0
    # Counted only in a study with ties.
    choices: int = 0
    ties: int = 0
    timed: int = 0
    fast: int = 0
    last_answer: datetime | None = None
    checks: int = 0
    failed_checks: int = 0
    # Choices on repeated pairs, and those that had the same answer as before.
    repeated: int = 0
    repeated_alike: int = 0
    # On scales: their ratings, and how many of them fell on one point. See `scales.add_sameness`.
    ratings: int = 0
    same_ratings: int = 0
    # Filled by `add_pace`.
    median_seconds: float | None = None

    @property
    def state(self) -> str:
        person, study = self.participant, self.participant.study
        states = {
            "withdrew": person.withdrawn_at,
            "ineligible": person.ineligible,
            "screened out": person.screened_out_at,
            "replaced": person.cut_short,
            "finished": (self.total or person.consented_at) and self.done == self.total,
            "link revoked": person.revoked_at,
            "left early": person.stopped_at,
            "lease expired": self.stopped and study.is_pool and study.status == Study.Status.OPEN,
            "stopped": self.stopped,
            "paused": person.consented_at and study.status == Study.Status.PAUSED,
            "answering" if study.uses_scales else "judging": person.consented_at,
            "free place": study.is_pool,
        }
        return next((state for state, holds in states.items() if holds), "not started")

    @property
    def given(self) -> int | None:
        """The pairs or pages that they were asked for. The earliest handovers did not record it."""
        person = self.participant
        shortened = person.cut_short and not person.study.uses_scales
        return (person.given_pairs or None) if shortened else self.total

    @property
    def design_skips(self) -> int:
        """As the report counts them: with those passed over, and without checks and repeats."""
        return self.skips + self.passed_over - self.skipped_extras

    @property
    def judged(self) -> int:
        """Their pairs of the design that have judgments."""
        return self.done - self.extras - self.design_skips

    @property
    def done_of_given(self) -> str:
        given = "an unknown number" if self.given is None else f"{self.given:,}"
        return f"{self.done:,} of {given}"

    @property
    def left_share(self) -> float | None:
        sided = self.left_pairs + self.right_pairs
        return self.left_pairs / sided if sided else None

    @property
    def tie_share(self) -> float | None:
        return self.ties / self.choices if self.choices else None

    @property
    def same_share(self) -> float | None:
        return self.same_ratings / self.ratings if self.ratings else None

    @property
    def side_bias_p(self) -> float:
        from analysis.reliability.quality import side_bias_p

        return side_bias_p(self.left_pairs, self.right_pairs)

    @property
    def flags(self) -> list[str]:
        from analysis.reliability.quality import FEWEST_FOR_MOST, SIDE_BIAS_LEVEL, is_most

        shown = self.done - self.passed_over
        enough = shown - self.skips >= FEWEST_FOR_TIES
        # One text may honestly get the same rating on every scale.
        varied = self.ratings >= FEWEST_FOR_SAME and shown - self.skips >= FEWEST_FOR_MOST
        speeding = is_most(self.fast, self.timed)
        if self.participant.study.is_experiment:
            # Only a page for each claim is timed, and many experiments have one claim.
            speeding = 2 * self.fast > self.timed
        signs = {
            "side bias": self.side_bias_p < SIDE_BIAS_LEVEL,
            "nearly all ties": enough and (self.tie_share or 0) >= IDLE_TIE_SHARE,
            "straight-lining": varied and (self.same_share or 0) >= IDLE_SAME_SHARE,
            "speeding": speeding,
            "failed checks": self.failed_checks,
            "mostly skipped": is_most(self.skips, shown),
        }
        return [sign for sign, seen in signs.items() if seen]
