"""A hard limit on what a run may spend."""

import math
from dataclasses import dataclass

from agents.models import Run
from agents.runs.casting import parts_of
from annotation.errors import InputError

MOST_CALLS = 2**31 - 1


@dataclass(frozen=True)
class Budget:
    """For the whole run, from its start. None is no limit."""

    dollars: float | None = None
    calls: int | None = None


def check_budget(run: Run, budget: Budget) -> None:
    if budget.calls is not None and not 1 <= budget.calls <= MOST_CALLS:
        raise InputError(f"A budget in calls must be from 1 to {MOST_CALLS:,}.")
    if budget.dollars is None:
        return
    if not 0 < budget.dollars < math.inf:
        raise InputError("A budget in dollars must be a number above 0.")
    for part in parts_of(run).values():
        if part.prices is None:
            raise InputError(
                f"A budget in dollars cannot be kept, since the model {part.profile.name} has no "
                "prices. Enter them under Models, or set a budget in calls."
            )
