"""A hard limit on what a run may spend."""

import math
from dataclasses import dataclass

from django.db.models import Count, Max, Sum
from django.utils import timezone

from agents.models import Call, Flight, Run
from agents.runs.cost.money import dollars
from agents.runs.snapshot.role_models import RunModel, models_by_role
from analysis.phrases import count
from annotation.errors import InputError
from annotation.limits import Limit

CALLS, DOLLARS = Limit(1, 2**31 - 1), Limit(0, 1_000_000_000, whole=False)
# What a provider may add to a prompt: the chat's markup, and its own words on the JSON format.
ADDED_TOKENS = 1000


@dataclass(frozen=True)
class Budget:
    """For the whole run, from its start. None is no limit."""

    dollars: float | None = None
    calls: int | None = None


class BudgetReached(InputError):
    """The next call does not fit, and no call in flight can make room for it."""


@dataclass
class Tally:
    calls: int = 0
    dollars: float = 0

    def plus(self, calls: int, cost: float | None) -> "Tally":
        return Tally(self.calls + calls, self.dollars + (cost or 0))


class Spending:
    """What counts against one run's budget. Read it under the lock on the run's row."""

    def __init__(self, run_id: int) -> None:
        self._run_id = run_id
        self._answered = Tally()
        self._last_call = 0
        # Never below the truth, as only the holder of the lease can add a request.
        self._at_most: Tally | None = None

    def refusal(self, budget: Budget, reserve: float | None) -> BudgetReached | None:
        """Counts exactly only when the quick bound says no."""
        if budget == Budget() or (self._at_most and not _refusal(budget, self._at_most, reserve)):
            return None
        self._at_most = self._committed()
        return _refusal(budget, self._at_most, reserve)

    def add(self, calls: int, cost: float | None) -> None:
        self._at_most = self._at_most and self._at_most.plus(calls, cost)

    def _committed(self) -> Tally:
        """Saved replies at their cost, and requests with none at the most that they can cost."""
        # Calls are saved under that lock, so their ids rise in the order of their commits.
        new = Call.objects.filter(run_id=self._run_id, pk__gt=self._last_call).aggregate(
            calls=Count("pk"), dollars=Sum("cost"), last=Max("pk")
        )
        self._answered = self._answered.plus(new["calls"], new["dollars"])
        self._last_call = new["last"] or self._last_call
        unanswered = Flight.objects.filter(run_id=self._run_id, maybe_charged=True).aggregate(
            calls=Count("pk"), dollars=Sum("reserved")
        )
        return self._answered.plus(unanswered["calls"], unanswered["dollars"])


def _refusal(budget: Budget, committed: Tally, reserve: float | None) -> BudgetReached | None:
    """Why one more call, which can cost up to `reserve`, does not fit."""
    if budget.calls is not None and committed.calls >= budget.calls:
        cause = f"The budget of {count(budget.calls, 'call')} is used up."
    elif budget.dollars is None:
        return None
    elif reserve is None:
        return BudgetReached("The budget is in dollars, but a model has no prices. Enter them.")
    elif committed.dollars + reserve > budget.dollars:
        cause = (
            f"The budget of {dollars(budget.dollars)} is reached: up to "
            f"{dollars(committed.dollars)} is spent, and the next call could cost "
            f"{dollars(reserve)}."
        )
    else:
        return None
    return BudgetReached(f"{cause} Raise the budget to go on.")


def reserve_for(model: RunModel, prompt_bytes: int) -> float | None:
    """No token is shorter than a byte, and no reply longer than the profile allows."""
    if model.prices is None:
        return None
    return model.prices.at_worst(prompt_bytes + ADDED_TOKENS, model.settings.max_tokens)


def set_budget(run: Run, budget: Budget) -> None:
    check_budget(run, budget)
    unpriced = run.flights.filter(reserved=None, expires_at__gt=timezone.now())
    if budget.dollars is not None and (unpriced.exists() or run.calls.filter(cost=None).exists()):
        raise InputError(
            "A budget in dollars cannot be kept, since the cost of some of this run's calls is "
            "unknown. If they are in flight, pause the run first. Or set a budget in calls."
        )
    run.budget_dollars, run.budget_calls = budget.dollars, budget.calls
    run.save(update_fields=["budget_dollars", "budget_calls"])


def check_budget(run: Run, budget: Budget) -> None:
    """DOLLARS is left to forms and commands, since a stored budget may be above it."""
    if budget.calls is not None:
        CALLS.require(budget.calls, "A budget in calls")
    if budget.dollars is None:
        return
    if not 0 < budget.dollars < math.inf:
        raise InputError("A budget in dollars must be a number above 0.")
    for model in models_by_role(run).values():
        if model.prices is None:
            raise InputError(
                f"A budget in dollars cannot be kept, since the model {model.profile.name} has no "
                "prices. Enter them under Models, or set a budget in calls."
            )
