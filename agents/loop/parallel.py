"""Independent chains of calls, such as generators, kept going side by side within one step."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from agents.roles.crew import Stalled, worst

# Slots idle while a step winds down, but until it ends no other run can have its thread.
STEP_SECONDS = 120
# With more stalled chains than this the cause is general, and going on would waste calls.
TOLERATED_STALLS = 3

Chain = TypeVar("Chain")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Turn(Generic[Outcome]):
    # Runs in a thread of its own, so it must not touch the database.
    ask: Callable[[], Outcome]
    # True if the chain has another turn.
    save: Callable[[Outcome], bool]


def side_by_side(chains: Sequence[Chain], turn: Callable[[Chain], Turn[Any]], at_once: int) -> None:
    """Give the chains turns in rotation, until they end or the step's time is up.

    A chain that stalls is set aside, and raised once the others have nothing left to do.
    """
    # A lone chain has nothing to overlap with, so its step is a single turn.
    deadline = time.monotonic() + (STEP_SECONDS if len(chains) > 1 else 0)
    waiting = deque(chains)
    running: dict[Future[Any], tuple[Chain, Turn[Any]]] = {}
    errors: list[BaseException] = []
    saved_any = False

    def hopeless() -> bool:
        stalls = sum(isinstance(error, Stalled) for error in errors)
        return stalls < len(errors) or stalls > TOLERATED_STALLS

    def may_start() -> bool:
        return not hopeless() and (time.monotonic() < deadline or not saved_any)

    with ThreadPoolExecutor(at_once, "cnstudy-chain") as pool:
        while True:
            while waiting and len(running) < at_once and may_start():
                chain = waiting.popleft()
                next_turn = turn(chain)
                running[pool.submit(next_turn.ask)] = chain, next_turn
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                chain, ended = running.pop(future)
                if error := future.exception():
                    errors.append(error)
                    continue
                saved_any = True
                if ended.save(future.result()):
                    waiting.append(chain)
    if errors and (hopeless() or not waiting):
        raise worst(errors)
