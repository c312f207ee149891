"""The one thread through which a run's calls reach the database.

Hundreds of threads may wait on models. They share its connection, and its commits.
"""

import logging
import queue
import threading
import time
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from agents.runs.calls.tickets import Boarding, Landing, Mishap, Record, Ticket
from agents.runs.calls.transaction import ClerkTransaction
from agents.runs.cost.budget import Spending
from agents.runs.lease import Lease
from annotation.outages.causes import in_one_line, outage_of

RENEW_SECONDS = 2
# How often it looks whether the process is stopping.
WATCH_SECONDS = 0.25
# Replies that are paid for wait in memory until an outage is over, or this long after a stop.
PATIENCE_SECONDS = 600
# Short, so that they are saved before any worker takes the run over and asks again.
LONGEST_PAUSE = 1

logger = logging.getLogger(__name__)


class Interrupted(Exception):
    """This process is stopping. The run can go on elsewhere, or later."""


class Clerk:
    def __init__(self, lease: Lease, stopping: threading.Event) -> None:
        self._lease, self._stopping = lease, stopping
        self._inbox: queue.SimpleQueue[Ticket | None] = queue.SimpleQueue()
        self._waiting: list[Boarding] = []
        self._in_flight: set[int] = set()
        self._spending = Spending(lease.run_id)
        self._renew_at = self._next_commit = time.monotonic() + RENEW_SECONDS
        self._halted = threading.Event()
        self._cause: BaseException | None = None
        self._thread = threading.Thread(target=self._serve, name="cnstudy-clerk", daemon=True)
        self._starting = threading.Lock()

    def hand_in(self, ticket: Ticket) -> None:
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()
        self._inbox.put(ticket)

    def halt(self, cause: BaseException) -> None:
        """No further request goes out. Those in flight still end, and are saved."""
        self._cause = self._cause or cause
        self._halted.set()

    def sleep(self, seconds: float) -> None:
        """Raises the cause of a halt as soon as there is one."""
        if self._halted.wait(seconds) and self._cause:
            raise self._cause

    def close(self) -> None:
        if self._thread.is_alive():
            self._inbox.put(None)
            self._thread.join()

    def _serve(self) -> None:
        try:
            while (tickets := self._collect()) is not None:
                if self._stopping.is_set():
                    self.halt(Interrupted())
                records = [each for each in tickets if not isinstance(each, Boarding)]
                arrivals = [each for each in tickets if isinstance(each, Boarding)]
                # Joining the end of a queue changes nothing, so it needs no transaction.
                queues = {each.profile_id for each in self._waiting if each.is_new}
                news = records or any(each.profile_id not in queues for each in arrivals)
                self._waiting += arrivals
                if news or time.monotonic() >= self._next_commit:
                    self._work(records)
                if self._cause:
                    for ticket in self._waiting:
                        ticket.result.set_exception(self._cause)
                    self._waiting = []
        finally:
            connection.close()

    def _collect(self) -> list[Ticket] | None:
        """All that has been handed in, after waiting a while for the first. None once closed."""
        seconds = min(WATCH_SECONDS, max(0, self._next_commit - time.monotonic()))
        tickets = []
        try:
            ticket = self._inbox.get(timeout=seconds)
            while ticket is not None:
                tickets.append(ticket)
                ticket = self._inbox.get_nowait()
        except queue.Empty:
            return tickets
        return None

    def _work(self, records: list[Record], last_try: bool = False) -> None:
        try:
            commit = self._commit_patiently(records)
        except Exception as error:
            self.halt(error)
            for record in records:
                if last_try or outage_of(error):
                    record.result.set_exception(error)
                else:
                    # One bad row must not take the paid replies beside it down too.
                    self._work([record], last_try=True)
            self._next_commit = time.monotonic() + RENEW_SECONDS
        else:
            if commit.halt:
                self.halt(commit.halt)
            self._waiting = [each for each in self._waiting if each not in commit.results]
            for ticket, result in commit.results.items():
                if isinstance(result, int):
                    self._in_flight.add(result)
                ticket.result.set_result(result)
            wanted = time.monotonic() + commit.next_in if self._waiting else self._renew_at
            self._next_commit = min(wanted, self._renew_at)
        ended = (each for each in records if isinstance(each, Landing | Mishap))
        self._in_flight -= {each.flight_id for each in ended}

    def _commit_patiently(self, records: list[Record]) -> ClerkTransaction:
        deadline, pause, told = time.monotonic() + PATIENCE_SECONDS, 0.1, None
        while True:
            try:
                with transaction.atomic():
                    return self._transact(records)
            except Exception as error:
                if not (outage := outage_of(error)):
                    raise
                if not self._stopping.is_set():
                    deadline = time.monotonic() + PATIENCE_SECONDS
                elif not records:
                    raise
                elif time.monotonic() > deadline:
                    logger.error("Run %s stops with replies unsaved.", self._lease.run_id)
                    raise
                if outage is not told:
                    logger.warning("Run %s waits. %s", self._lease.run_id, in_one_line(error))
                    told = outage
                connection.close()
                # It may have counted calls that were then rolled back.
                self._spending, self._renew_at = Spending(self._lease.run_id), 0
                time.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)

    def _transact(self, records: list[Record]) -> ClerkTransaction:
        commit = ClerkTransaction(self._lease, self._spending)
        if time.monotonic() >= self._renew_at:
            commit.renew(self._in_flight)
            self._renew_at = time.monotonic() + RENEW_SECONDS
        commit.record(records)
        halted = self._cause or commit.halt or self._stopping.is_set()
        requests = [] if halted else commit.replay(self._waiting)
        holds = [each for each in records if isinstance(each, Mishap) and each.hold_seconds]
        profile_ids = {each.profile_id for each in holds} | {each.profile_id for each in requests}
        if profile_ids:
            limiters = commit.limiters(profile_ids)
            for hold in holds:
                moment = timezone.now() + timedelta(seconds=hold.hold_seconds)
                limiters[hold.profile_id].hold_until(moment)
            commit.admit(requests, limiters)
            for limiter in limiters.values():
                limiter.save()
        return commit
