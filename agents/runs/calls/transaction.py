"""One transaction of a run's clerk: save what has come back, then let waiting requests go."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any, cast

from django.db.models import QuerySet
from django.utils import timezone

from agents.models import Call, Flight, RoleModel, Run
from agents.models.runs import TOKEN_COUNTS
from agents.providers.base import Finish, Reply
from agents.runs.calls import clerk_sql
from agents.runs.calls.limits import IDLE_SECONDS, POLL_SECONDS, Limiter
from agents.runs.calls.tickets import (
    Amendment,
    Boarding,
    Landing,
    Mishap,
    Record,
    Rejection,
    Ticket,
)
from agents.runs.cost.budget import Spending
from agents.runs.jobs import JOBS
from agents.runs.lease import Lease, LeaseLost

# A flight that is not renewed for this long has lost its worker.
FLIGHT_SECONDS = 10
REPEATED = "repeated"


class ClerkTransaction:
    """Nothing in it may be acted on before the commit. It locks the run, and then profiles."""

    def __init__(self, lease: Lease, spending: Spending) -> None:
        self._run_id, self._spending = lease.run_id, spending
        kind, token, self._budget = clerk_sql.lock_run(lease.run_id)
        self._job = JOBS[kind]
        self.results: dict[Ticket, Any] = {}
        # Why no request may go any more.
        self.halt: Exception | None = None if token == lease.token else LeaseLost()
        # When the requests that are left waiting should be looked at again.
        self.next_in = IDLE_SECONDS

    def renew(self, flight_ids: Collection[int]) -> None:
        expiry = timezone.now() + timedelta(seconds=FLIGHT_SECONDS)
        self._flights.filter(pk__in=flight_ids).update(expires_at=expiry)

    def record(self, records: Sequence[Record]) -> None:
        """Even without the lease, since a reply is paid for."""
        self._land([each for each in records if isinstance(each, Landing)])
        for each in records:
            if isinstance(each, Mishap):
                self._end(each.flight_id, fault=each.fault, maybe_charged=each.maybe_charged)
                self.results[each] = None
            elif isinstance(each, Rejection):
                call = Call.objects.filter(run_id=self._run_id, key=each.key, problem="")
                call.update(problem=each.problem)
                self._job.after_rejecting(self._run_id, each.key)
                self.results[each] = None
            elif isinstance(each, Amendment):
                self._amend(each)
                self.results[each] = None

    def replay(self, waiting: Sequence[Boarding]) -> list[Boarding]:
        """Answer those that have a saved reply. Returns those that need a request."""
        unchecked = {ticket.key for ticket in waiting if not ticket.is_new}
        saved, awaited = {}, set()
        if unchecked:
            saved = clerk_sql.saved_replies(self._run_id, unchecked)
            # After a quick pause and resume, the last holder is still waiting for these.
            awaited = clerk_sql.keys_in_flight(self._run_id, unchecked, timezone.now())
        for ticket in waiting:
            if ticket.key in saved:
                self.results[ticket] = saved[ticket.key]
            elif ticket.key in awaited:
                self.next_in = POLL_SECONDS
            else:
                ticket.is_new = True
        return [ticket for ticket in waiting if ticket.is_new and ticket not in self.results]

    def limiters(self, profile_ids: Collection[int]) -> dict[int, Limiter]:
        profiles = clerk_sql.lock_profiles(profile_ids)
        now = timezone.now()
        return {profile.pk: Limiter(profile, self._run_id, now) for profile in profiles}

    def admit(self, waiting: Sequence[Boarding], limiters: dict[int, Limiter]) -> None:
        """As far as each profile's limits and the budget allow.

        The batch nearest to its end goes first. In order of arrival, all generators would reach
        their single calls together, and leave most slots idle.
        """
        left = Counter(ticket.batch for ticket in waiting)
        closed: set[int] = set()
        for ticket in sorted(waiting, key=lambda ticket: left[ticket.batch]):
            if ticket.profile_id in closed:
                continue
            limiter = limiters[ticket.profile_id]
            if not limiter.is_open():
                closed.add(ticket.profile_id)
                self.next_in = min(self.next_in, limiter.queue_up())
            elif reason := self._spending.refusal(self._budget, ticket.reserve):
                # A call in flight may cost less than was reserved for it.
                if not self._flights.filter(expires_at__gt=timezone.now()).exists():
                    self.halt = reason
                return
            else:
                limiter.let_through(ticket.prompt_tokens)
                self._take_off(ticket)

    def _take_off(self, ticket: Boarding) -> None:
        now = timezone.now()
        self._spending.add(1, ticket.reserve)
        self.results[ticket] = Flight.objects.create(
            run_id=self._run_id,
            profile_id=ticket.profile_id,
            key=ticket.key,
            reserved=ticket.reserve,
            started_at=now,
            expires_at=now + timedelta(seconds=FLIGHT_SECONDS),
        ).pk

    def _land(self, landings: list[Landing]) -> None:
        """The lock on the run keeps any other process from saving the same keys meanwhile."""
        if not landings:
            return
        saved = clerk_sql.saved_replies(self._run_id, {each.key for each in landings})
        rows = [Call(run_id=self._run_id, key=each.key, **each.fields) for each in landings]
        self._job.before_saving(self._run_id, rows)
        calls, landed = [], []
        for each, row in zip(landings, rows, strict=True):
            if each.key in saved:
                # Its worker was given up for dead. The ledger still shows what it cost.
                self._end(each.flight_id, fault=REPEATED, reserved=each.fields["cost"])
            else:
                calls.append(row)
                landed.append(each.flight_id)
                saved[each.key] = _reply(row)
            self.results[each] = saved[each.key]
            # On top of its reserve, in case the server reports more than should be possible.
            self._spending.add(0, each.fields["cost"])
        Call.objects.bulk_create(calls)
        clerk_sql.delete_flights(self._run_id, landed)

    def _amend(self, ticket: Amendment) -> None:
        own = RoleModel.objects.filter(run_id=self._run_id, role=ticket.role)
        rows = own if own.exists() else Run.objects.filter(pk=self._run_id)
        # Unless the run has changed to another model since the request went out.
        rows = rows.filter(profile=ticket.profile_id, model_settings__model_id=ticket.model_id)
        for stored in rows.values_list("model_settings", flat=True):
            names = ticket.rejected.union(stored.get("rejected", "").split())
            rows.update(model_settings=stored | {"rejected": " ".join(sorted(names))})

    @property
    def _flights(self) -> QuerySet[Flight]:
        return Flight.objects.filter(run_id=self._run_id)

    def _end(self, flight_id: int, **changes: Any) -> None:
        self._flights.filter(pk=flight_id).update(expires_at=None, **changes)


def _reply(call: Call) -> Reply:
    counts = {name: getattr(call, name) for name in TOKEN_COUNTS}
    finish = cast(Finish, call.finish)
    return Reply(call.reply, finish, call.reported_model, problem=call.problem, **counts)
