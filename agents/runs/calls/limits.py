"""A profile's limits on concurrency and rate, which hold across all runs and workers."""

from collections import Counter
from datetime import datetime, timedelta

from agents.models import ModelProfile
from agents.runs.calls.clerk_sql import slot_holders

# Calls may bunch by this much, so that a high rate does not need a transaction for each.
BUNCHING = timedelta(seconds=0.1)
# A run that waits for a slot keeps asking. One that has stopped asking loses its turn.
TURN = timedelta(seconds=2)
POLL_SECONDS = 0.05
# Where only its own calls are in its way, a run hears of their end. It looks for new limits.
IDLE_SECONDS = 1.0


class Limiter:
    """One run's view of one profile, for one transaction, in which the profile's row is locked."""

    def __init__(self, profile: ModelProfile, run_id: int, now: datetime) -> None:
        self._profile, self._run_id, self._now = profile, run_id, now
        self._stored = self._state()
        self._held = Counter(slot_holders(profile.pk, now))
        if profile.turn_ends_at and profile.turn_ends_at <= now:
            self._give_turn(None)

    def is_open(self) -> bool:
        return (
            self._profile.turn_run_id in (None, self._run_id)
            and self._held.total() < self._profile.concurrency
            and not self._seconds_to_next_call()
        )

    def let_through(self, prompt_tokens: int) -> None:
        profile = self._profile
        self._held[self._run_id] += 1
        self._give_turn(None)
        minutes = max(
            1 / profile.requests_per_minute if profile.requests_per_minute else 0,
            prompt_tokens / profile.tokens_per_minute if profile.tokens_per_minute else 0,
        )
        if minutes:
            start = profile.next_call_at
            if start is None or start < self._now - BUNCHING:
                start = self._now
            profile.next_call_at = start + timedelta(minutes=minutes)

    def hold_until(self, moment: datetime) -> None:
        self._profile.next_call_at = max(moment, self._profile.next_call_at or moment)

    def queue_up(self) -> float:
        """For a run that is left waiting: how many seconds until it should ask again."""
        profile, own = self._profile, self._held[self._run_id]
        others = [held for run_id, held in self._held.items() if run_id != self._run_id]
        behind = own == 0 or own < max(others, default=0)
        fading = profile.turn_ends_at is None or profile.turn_ends_at < self._now + TURN / 2
        if behind and fading and profile.turn_run_id in (None, self._run_id):
            self._give_turn(self._run_id)
        if seconds := self._seconds_to_next_call():
            return min(seconds, TURN.total_seconds() / 4)
        return IDLE_SECONDS if own >= profile.concurrency else POLL_SECONDS

    def save(self) -> None:
        if (state := self._state()) != self._stored:
            ModelProfile.objects.filter(pk=self._profile.pk).update(**state)

    def _seconds_to_next_call(self) -> float:
        return max(0, ((self._profile.next_call_at or self._now) - self._now).total_seconds())

    def _give_turn(self, run_id: int | None) -> None:
        self._profile.turn_run_id = run_id
        self._profile.turn_ends_at = self._now + TURN if run_id else None

    def _state(self) -> dict[str, object]:
        names = ("next_call_at", "turn_run_id", "turn_ends_at")
        return {name: getattr(self._profile, name) for name in names}
