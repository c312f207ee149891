"""Independent chains of calls, such as generators, kept going side by side within one step."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from agents.roles.crew import Stalled

# Slots idle while a step winds down, but until it ends no other run can have its thread.
STEP_SECONDS = 120

Chain = TypeVar("Chain")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Turn(Generic[Outcome]):
    # Runs in a thread of its own, so it must not touch the database.
    ask: Callable[[], Outcome]
    # True if the chain has another turn.
    save: Callable[[Outcome], bool]
    # Ends the chain. If it raises, no chain gets another turn.
    set_aside: Callable[[Stalled], None]


def side_by_side(chains: Sequence[Chain], turn: Callable[[Chain], Turn[Any]], at_once: int) -> None:
    """Give the chains turns in rotation, until they end or the step's time is up.

    A chain that stalls holds up no other. After a failure, the turns under way are still saved.
    """
    # A lone chain has nothing to overlap with, so its step is a single turn.
    deadline = time.monotonic() + (STEP_SECONDS if len(chains) > 1 else 0)
    waiting = deque(chains)
    running: dict[Future[Any], tuple[Chain, Turn[Any]]] = {}
    errors: list[Exception] = []
    ended_any = False

    def may_start() -> bool:
        return not errors and (time.monotonic() < deadline or not ended_any)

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
                ended_any = True
                try:
                    if _settle(ended, future):
                        waiting.append(chain)
                except Exception as error:
                    errors.append(error)
    if errors:
        raise errors[0]


def _settle(turn: Turn[Outcome], future: Future[Outcome]) -> bool:
    try:
        outcome = future.result()
    except Stalled as stall:
        turn.set_aside(stall)
        return False
    return turn.save(outcome)
