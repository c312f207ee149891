"""Counting a heat's calls, so that a race keeps within its own."""

from agents.providers.base import Reply, Request
from agents.roles.crew import Journal, Stalled


class Meter:
    """A journal that counts. A replayed call counts as well, since it was paid for once."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.keys: set[str] = set()
        self._rejected: list[str] = []
        # A request could not be sent, as with too long a persona. No prompt is to blame for that.
        self.stalled = False

    def reply(self, key: str, request: Request) -> Reply:
        self.keys.add(key)
        try:
            return self._journal.reply(key, request)
        except Stalled:
            self.stalled = True
            raise

    def reject(self, key: str, problem: str) -> None:
        self._rejected.append(key)
        self._journal.reject(key, problem)

    def ran_out(self, step: str, attempts: int) -> bool:
        """Whether a question of this step used up so many attempts."""
        last = f"/attempt-{attempts}"
        return any(key.startswith(f"{step}/") and key.endswith(last) for key in self._rejected)
