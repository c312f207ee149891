"""Every model call is a row, saved before it is parsed, so that none is paid for twice."""

import json
import threading
import time
from dataclasses import dataclass, replace
from typing import Any

from agents.models import Run
from agents.models.runs import TOKEN_COUNTS
from agents.providers.base import Provider, ProviderError, Reply, Request, TransientError
from agents.providers.http.faults import Filtered
from agents.providers.http.redaction import without_prompt
from agents.providers.registry import build_provider
from agents.providers.retry import MAX_RETRY_AFTER_SECONDS, complete_with_retries
from agents.runs.calls.clerk import Clerk, Interrupted
from agents.runs.calls.tickets import Boarding, Landing, Mishap, Rejection
from agents.runs.lease import Lease
from agents.runs.snapshot.role_models import RunModel, model_in, models_by_role
from agents.runs.workload import tokens_in
from annotation.tables.text import UNSTORABLE

__all__ = ["CallJournal", "Interrupted"]

# What a provider may add to a prompt: the chat's markup, and its own words on the JSON format.
ADDED_TOKENS = 1000
MOST_TOKENS = 2**31 - 1
# PostgreSQL limits the size of an entry in the ledger's index.
MODEL_LENGTH, PROBLEM_LENGTH = 150, 400


class CallJournal:
    """Safe to use from many threads. Close it once they have ended."""

    def __init__(self, run: Run, lease: Lease, stopping: threading.Event) -> None:
        self._models = models_by_role(run)
        self._own = model_in(run) if run.profile else None
        self._clerk = Clerk(lease, stopping)
        profiles = {model.profile for model in self._models.values()}
        self.concurrency = sum(profile.concurrency for profile in profiles) or 1
        limits = {role: model.settings.context_tokens for role, model in self._models.items()}
        self.context_tokens = {role: most for role, most in limits.items() if most}

    def reply(self, key: str, request: Request) -> Reply:
        model = self._models.get(request.role, self._own)
        if model is None:
            raise ValueError(f"The run has no model for the role {request.role}.")
        try:
            sender = _Sender(key, model, build_provider(model.settings), self._clerk)
            return complete_with_retries(sender, request, self._clerk.sleep)
        except Exception as error:
            # A bad key or spent credit would meet every other call too.
            self._clerk.halt(error)
            raise

    def reject(self, key: str, problem: str) -> None:
        ticket = Rejection(key, _storable(problem)[:PROBLEM_LENGTH])
        self._clerk.hand_in(ticket)
        ticket.result.result()

    def close(self) -> None:
        self._clerk.close()


@dataclass(frozen=True)
class _Sender:
    """One try at one call. Between tries it holds no slot."""

    key: str
    model: RunModel
    provider: Provider
    clerk: Clerk

    def complete(self, request: Request) -> Reply:
        prompt_tokens = tokens_in(request.system, request.user)
        batch = "".join(self.key.rpartition(f"/{request.role}/")[:2])
        boarding = Boarding(
            self.key, batch, self.model.profile.pk, self._reserve(request), prompt_tokens
        )
        self.clerk.hand_in(boarding)
        flight_id = boarding.result.result()
        if isinstance(flight_id, Reply):
            return flight_id
        started = time.monotonic()
        try:
            reply = self.provider.complete(request)
        except Filtered as error:
            # It names no model and no usage, so it is charged its reserve.
            reply = Reply(str(error), "refused", model="")
        except Exception as error:
            if isinstance(error, ProviderError):
                error.args = (without_prompt(str(error), request),)
            self._record_fault(flight_id, error)
            raise
        fields = self._fields(request, reply, boarding.reserve)
        landing = Landing(flight_id, self.key, fields | {"seconds": time.monotonic() - started})
        self.clerk.hand_in(landing)
        return landing.result.result()

    def _reserve(self, request: Request) -> float | None:
        """No token is shorter than a byte, and no reply longer than the profile allows."""
        if self.model.prices is None:
            return None
        prompt = (request.system + request.user + json.dumps(request.schema)).encode()
        return self.model.prices.at_worst(
            len(prompt) + ADDED_TOKENS, self.model.settings.max_tokens
        )

    def _record_fault(self, flight_id: int, error: Exception) -> None:
        hold = 0.0
        if not isinstance(error, TransientError):
            # Before its slot is free for the next request.
            self.clerk.halt(error)
        elif error.retry_after and error.retry_after <= MAX_RETRY_AFTER_SECONDS:
            hold = error.retry_after
        known = error if isinstance(error, ProviderError) else ProviderError(maybe_charged=True)
        mishap = Mishap(flight_id, self.model.profile.pk, known.fault, known.maybe_charged, hold)
        self.clerk.hand_in(mishap)
        mishap.result.result()

    def _fields(self, request: Request, reply: Reply, reserve: float | None) -> dict[str, Any]:
        counts: dict[str, Any] = {
            name: min(max(getattr(reply, name), 0), MOST_TOKENS) for name in TOKEN_COUNTS
        }
        # A server that reports no usage must not slip under a budget.
        cost = reserve
        if self.model.prices and any(counts.values()):
            cost = self.model.prices.of(replace(reply, **counts))
        return counts | {
            "role": request.role,
            "omitted": request.omitted,
            "system": _storable(request.system),
            "user": _storable(request.user),
            "reply": _storable(reply.text),
            "finish": reply.finish,
            "reported_model": _storable(reply.model)[:MODEL_LENGTH],
            "cost": cost,
        }


def _storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)
