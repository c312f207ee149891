"""One process that `serve` keeps running, and how long it waits to start it again."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 1, 30
# After running this long, a process that stops is no longer taken to be in a loop of crashes.
STEADY_SECONDS = 600
# An error this soon after its first start means that it cannot start at all.
STARTING_SECONDS = 30


class Child:
    def __init__(self, name: str, *module: str, pass_fds: tuple[int, ...] = ()) -> None:
        self.name = name
        self._module = module
        self._pass_fds = pass_fds
        # None while it waits to be started.
        self.process: subprocess.Popen[bytes] | None = None
        self._start_at = self._started_at = time.monotonic()
        self._wait = 0.0

    @property
    def due(self) -> bool:
        return self.process is None and time.monotonic() >= self._start_at

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    @property
    def starting_for_the_first_time(self) -> bool:
        return not self._wait and time.monotonic() - self._started_at < STARTING_SECONDS

    def start(self) -> None:
        self._started_at = time.monotonic()
        self.process = subprocess.Popen(
            # -P: a folder called `agents` or `analysis` where the user stands must not shadow ours.
            [sys.executable, "-P", "-m", *self._module],
            env=os.environ | {"CNSTUDY_SUPERVISOR": str(os.getpid())},
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            bufsize=0,
            pass_fds=self._pass_fds,
            # Ctrl-C reaches only the supervisor, which asks each child once to finish its work.
            # Not a session of its own, since Linux weighs `nice` only within a session.
            process_group=0,
        )
        assert self.process.stdin
        os.set_blocking(self.process.stdin.fileno(), False)

    def tell(self, line: bytes) -> None:
        """A process that is dead or stuck misses it."""
        if self.process and self.process.stdin:
            with suppress(BrokenPipeError):
                self.process.stdin.write(line)

    def back_off(self) -> float:
        """Put off its next start, and say by how many seconds."""
        steady = time.monotonic() - self._started_at >= STEADY_SECONDS
        doubled = 0 if steady else min(2 * self._wait, LONGEST_WAIT_SECONDS)
        self._wait = max(doubled, FIRST_WAIT_SECONDS)
        self._start_at = time.monotonic() + self._wait
        return self._wait

    def kill(self) -> None:
        """With whatever it has started, which may have outlived it."""
        if self.process:
            # macOS answers PermissionError for a group of which only the dead are left.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            # Leaving the block closes its pipe and waits for it.
            with self.process:
                self.process = None
