"""Doing tasks in child processes, beside Celery's threads, which runs can fill for minutes."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import Pipe

from django.db import Error, connection
from django.db.models import Case, QuerySet, When

from annotation.models import Task
from annotation.outages.recovery import watch
from annotation.worker import tasks
from annotation.worker.lease import LeaseLost, unattended
from annotation.worker.sweep import stopping, surviving
from annotation.worker.tasks import TaskLease

# Gets about a tenth of a core that annotators want too.
LOW_PRIORITY = 10
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
WATCH_SECONDS = 0.5
# From being told to stop to being killed.
GRACE_SECONDS = 3
# Python gives back the memory of a long task only by ending.
LONG_SECONDS = 20
IDLE_SECONDS = 300

logger = logging.getLogger(__name__)


class Child:
    """The worker's end of `annotation.worker.child`."""

    def __init__(self, niceness: int) -> None:
        # Its own, since it may be killed with a spreadsheet of judgments half written there.
        self._temporary: dict[str, str] = {}
        # Most tasks need none, so a full disk must not stop them here.
        with suppress(OSError):
            self._temporary["TMPDIR"] = tempfile.mkdtemp(prefix="cnstudy-")
        self._pipe, theirs = Pipe()
        with theirs:
            # -P: a folder called `agents` or `analysis` where the user stands must not shadow ours.
            module = [sys.executable, "-P", "-m", "annotation.worker.child"]
            self.process = subprocess.Popen(
                [*module, str(theirs.fileno()), str(niceness)],
                env=os.environ | ONE_THREAD | self._temporary,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self.idle_since = time.monotonic()
        self._unanswered = 0

    def start(self, call: Callable[[], object]) -> None:
        self._pipe.send(call)
        self._unanswered += 1

    def run(self, call: Callable[[], object], must_stop: Callable[[], bool]) -> bool:
        """False if the process died, or took too long to stop."""
        deadline = None
        try:
            self.start(call)
            while self._unanswered:
                if self._pipe.poll(WATCH_SECONDS):
                    self._pipe.recv()
                    self._unanswered -= 1
                elif deadline is None and must_stop():
                    self._pipe.send(None)
                    deadline = time.monotonic() + GRACE_SECONDS
                elif deadline and time.monotonic() > deadline:
                    return False
        except (EOFError, ConnectionError):
            logger.warning("A task's process ended with status %s", self.process.wait())
            return False
        self.idle_since = time.monotonic()
        return True

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._pipe.close()
        for folder in self._temporary.values():
            shutil.rmtree(folder, ignore_errors=True)


@dataclass
class Pool:
    """Places for some kinds of task. The oldest goes first."""

    # By kind. A child imports each function by its name.
    work: Mapping[str, Callable[[TaskLease], object]]
    size: int = 1
    # Fewer than `size` keeps a place for the other kinds.
    most_of_a_kind: int = 1
    niceness: int = 0
    # Resting as long as it worked leaves the machine to the annotators.
    rests: bool = False
    # Where given, one child has always called it already, so that a task starts at once.
    warm_up: Callable[[], object] | None = None
    # Kinds that nobody waits for, and that lose nothing when they stop for another task.
    gives_way: tuple[str, ...] = ()
    _busy: int = field(default=0, init=False)
    _doing: list[str] = field(default_factory=list, init=False)
    _idle: list[Child] = field(default_factory=list, init=False)
    _guard: threading.Lock = field(default_factory=threading.Lock, init=False)

    def look_for_work(self) -> None:
        if not (self._may_start() and self.waiting().exists()):
            return
        with self._guard:
            if self._busy < self.size:
                self._busy += 1
                # A stopping worker waits for it to hand its task back.
                threading.Thread(target=self._keep_working, name="cnstudy-tasks").start()

    def waiting(self) -> QuerySet[Task]:
        kinds = [kind for kind in self.work if self._doing.count(kind) < self.most_of_a_kind]
        rows = unattended(Task.objects.filter(error="", kind__in=kinds))
        last = [Case(When(kind=kind, then=1), default=0) for kind in self.gives_way]
        return rows.order_by(*last, "pk")

    def tidy(self) -> None:
        """End the children that have long been idle, all but the warm one."""
        with self._guard:
            for child in self._idle[: -1 if self.warm_up else None]:
                if time.monotonic() - child.idle_since > IDLE_SECONDS:
                    self._idle.remove(child)
                    child.end()
            if self.warm_up and not (self._idle or self._busy or stopping.is_set()):
                self._idle.append(Child(self.niceness))
                self._idle[-1].start(self.warm_up)

    def end_idle_children(self) -> None:
        with self._guard:
            while self._idle:
                self._idle.pop().end()

    def _may_start(self) -> bool:
        return not stopping.is_set() and watch.is_settled()

    def _next(self) -> Task | None:
        with self._guard:
            if task := self.waiting().first() if self._may_start() else None:
                self._doing.append(task.kind)
            return task

    def _keep_working(self) -> None:
        try:
            with surviving():
                while task := self._next():
                    started = time.monotonic()
                    try:
                        if lease := tasks.claim_attempt(task.kind, task.subject):
                            self.look_for_work()
                            self._do(lease)
                    finally:
                        self._doing.remove(task.kind)
                    if self.rests:
                        stopping.wait(time.monotonic() - started)
        finally:
            with self._guard:
                self._busy -= 1
            connection.close()

    def _do(self, lease: TaskLease) -> None:
        call = partial(tasks.carry_out, lease, self.work[lease.task.kind])
        started, child, whole = time.monotonic(), self._child(), False
        try:
            # Here, where neither a low priority nor the task's own work can delay the heartbeat.
            with lease.kept_alive():
                whole = child.run(call, lambda: self._must_stop(lease))
        finally:
            if whole and time.monotonic() - started < LONG_SECONDS and not stopping.is_set():
                with self._guard:
                    self._idle.append(child)
            else:
                child.end()
        # A death counts as an attempt, unless we caused it.
        if stopping.is_set() or (not whole and self._must_stop(lease)):
            lease.release(attempts=0)
        elif not whole:
            lease.release()

    def _child(self) -> Child:
        with self._guard:
            while self._idle:
                if (child := self._idle.pop()).process.poll() is None:
                    return child
                child.end()
        return Child(self.niceness)

    def _must_stop(self, lease: TaskLease) -> bool:
        try:
            with suppress(Error):
                lease.check()
                if lease.task.kind in self.gives_way:
                    others = self.waiting().exclude(kind__in=self.gives_way)
                    return stopping.is_set() or others.exists()
        except LeaseLost:
            return True
        return stopping.is_set()
