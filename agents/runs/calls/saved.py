"""A run's journal as it stands, for work that may make no new call."""

from typing import cast

from agents.models import Run
from agents.providers.base import Finish, Reply, Request
from agents.roles.crew import Stalled


class Unpaid(Stalled):
    """No reply was saved for a call. Like any stall, it leaves its item without a result."""


class SavedReplies:
    """All are read at once, so that the threads which ask for them need no database."""

    def __init__(self, run: Run) -> None:
        rows = run.calls.values_list("key", "reply", "finish", "reported_model", "problem")
        self._replies = {
            key: Reply(text, cast(Finish, finish), model, problem=problem, replayed=True)
            for key, text, finish, model, problem in rows.iterator()
        }

    def reply(self, key: str, request: Request) -> Reply:
        if key not in self._replies:
            raise Unpaid(key, "The run was cancelled before this call.")
        return self._replies[key]

    def reject(self, key: str, problem: str) -> None:
        """The worker that paid for the reply has recorded that."""


def valid_calls(run: Run, role: str) -> int:
    """For a progress bar that moves with each reply, where results are saved in batches."""
    return run.calls.filter(role=role, problem="").count()
