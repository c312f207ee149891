"""Every model call is a row, saved before it is parsed, so that none is paid for twice."""

import json
import threading
import time
from dataclasses import dataclass, replace
from typing import Any

from agents.models import Run
from agents.models.runs import TOKEN_COUNTS
from agents.providers.base import Provider, ProviderError, Reply, Request, TooLong, TransientError
from agents.providers.http.adapting import SETTINGS
from agents.providers.http.faults import Filtered, PromptCut
from agents.providers.http.redaction import without_prompt
from agents.providers.registry import build_provider
from agents.providers.retry import MAX_RETRY_AFTER_SECONDS, complete_with_retries
from agents.roles.crew import Stalled, scope_of
from agents.runs.calls.clerk import Clerk, Interrupted
from agents.runs.calls.tickets import Amendment, Boarding, Landing, Mishap, Rejection
from agents.runs.cost.budget import reserve_for
from agents.runs.lease import Lease
from agents.runs.snapshot.role_models import RunModel, model_in, models_by_role
from agents.runs.workload import tokens_in
from annotation.tables.text import UNSTORABLE

__all__ = ["CallJournal", "Interrupted"]

MOST_TOKENS = 2**31 - 1
# PostgreSQL limits the size of an entry in the ledger's index.
MODEL_LENGTH, PROBLEM_LENGTH = 150, 400
FILTERED = "The model refused (the provider's content filter)."
CUT = "The server cut the prompt."
IF_CUT_AGAIN = "If this one is cut again, its item is set aside."


class CallJournal:
    """Safe to use from many threads. Close it once they have ended."""

    def __init__(self, run: Run, lease: Lease, stopping: threading.Event) -> None:
        self._models = models_by_role(run)
        self._own = model_in(run) if run.profile else None
        self._clerk = Clerk(lease, stopping)
        cut = run.calls.filter(problem=CUT).values_list("key", "role")
        self._cut_before = {_scope(key, role) for key, role in cut}
        profiles = {model.profile for model in self._models.values()}
        self.concurrency = sum(profile.concurrency for profile in profiles) or 1

    def reply(self, key: str, request: Request) -> Reply:
        model = self._models.get(request.role, self._own)
        if model is None:
            raise ValueError(f"The run has no model for the role {request.role}.")
        scope = _scope(key, request.role)
        try:
            provider = build_provider(model.settings)
            sender = _Sender(key, model, provider, self._clerk, scope in self._cut_before)
            return complete_with_retries(sender, request, self._clerk.sleep)
        except TooLong as error:
            # Not an invalid reply, or a panel would go on without its longest persona.
            raise Stalled(scope, str(error)) from None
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
    # The run has paused for a cut prompt of this scope already.
    cut_before: bool

    def complete(self, request: Request) -> Reply:
        prompt_tokens = tokens_in(request.system, request.user)
        batch = _scope(self.key, request.role)
        reserve = _reserve(self.model, request)
        boarding = Boarding(self.key, batch, self.model.profile.pk, reserve, prompt_tokens)
        self.clerk.hand_in(boarding)
        flight_id = boarding.result.result()
        if isinstance(flight_id, Reply):
            return flight_id
        started = time.monotonic()
        try:
            reply = self.provider.complete(request)
        except Filtered as error:
            refusal = Reply(str(error), "refused", model="", problem=FILTERED)
            fields = self._fields(request, refusal, self._most_billed(request, error))
            return self._land(flight_id, self.key, fields, started)
        except PromptCut as error:
            if self.cut_before:
                fault: ProviderError = TooLong(str(error))
            else:
                # The context is smaller than was thought, and slighter cuts would go unnoticed.
                fault = ProviderError(f"{error} {IF_CUT_AGAIN}", fault="size")
                self.clerk.halt(fault)
            # Under a key that no step asks for, so that it counts but is never replayed.
            unusable = replace(error.reply, finish="truncated", problem=CUT)
            fields = self._fields(request, unusable, reserve)
            self._land(flight_id, f"{self.key}/cut-{flight_id}", fields, started)
            raise fault from None
        except Exception as error:
            if isinstance(error, ProviderError):
                error.args = (without_prompt(str(error), request),)
            self._record_fault(flight_id, error)
            raise
        self._note_rejected_settings(request, reply)
        return self._land(flight_id, self.key, self._fields(request, reply, reserve), started)

    def _land(self, flight_id: int, key: str, fields: dict[str, Any], started: float) -> Reply:
        landing = Landing(flight_id, key, fields | {"seconds": time.monotonic() - started})
        self.clerk.hand_in(landing)
        return landing.result.result()

    def _most_billed(self, request: Request, error: Filtered) -> float | None:
        """A filter's answer gives no usage."""
        if error.billed == "nothing":
            return 0.0
        if error.billed == "everything":
            return _reserve(self.model, request)
        unwritten = replace(self.model.settings, max_tokens=0)
        return _reserve(replace(self.model, settings=unwritten), request)

    def _note_rejected_settings(self, request: Request, reply: Reply) -> None:
        """So that the run's methods claim no temperature that its replies did not have."""
        settings = self.model.settings
        if new := set(SETTINGS).intersection(reply.adapted) - set(settings.rejected.split()):
            profile_id = self.model.profile.pk
            self.clerk.hand_in(Amendment(request.role, profile_id, settings.model_id, new))

    def _record_fault(self, flight_id: int, error: Exception) -> None:
        hold = 0.0
        if not isinstance(error, TransientError | TooLong):
            # Before its slot is free for the next request.
            self.clerk.halt(error)
        elif isinstance(error, TransientError) and error.retry_after:
            hold = error.retry_after if error.retry_after <= MAX_RETRY_AFTER_SECONDS else 0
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
            "problem": _storable(reply.problem)[:PROBLEM_LENGTH],
            "reported_model": _storable(reply.model)[:MODEL_LENGTH],
            "cost": cost,
        }


def _scope(key: str, role: str) -> str:
    return scope_of(key.rpartition(f"/{role}/")[0], role)


def _reserve(model: RunModel, request: Request) -> float | None:
    prompt = request.system + request.user + json.dumps(request.schema)
    return reserve_for(model, len(prompt.encode()))


def _storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)
