"""A small trial before a run, and its real cost scaled up to the whole."""

from typing import Any

from django.db.models import Count, Q, Sum
from pydantic import BaseModel

from agents.models import Run
from agents.models.runs import TOKEN_COUNTS
from agents.permissions import ADD_RUN
from agents.providers.prices import MILLION
from agents.runs.cost.estimate import Estimate
from agents.runs.cost.money import dollars
from agents.runs.next_steps import NextStep, launch_url
from agents.runs.snapshot.role_models import models_by_role
from analysis.phrases import count


class Planned(BaseModel):
    """What the estimate expected of one role."""

    calls: int
    input_tokens: int
    output_tokens: int


class FullRun(BaseModel):
    """What `Run.trial_of` keeps."""

    # The launch form as it was filled in.
    values: dict[str, Any]
    # By role, for the full run and for its trial.
    planned: dict[str, Planned]
    tried: dict[str, Planned]


def full_run(values: dict[str, Any], whole: Estimate, small: Estimate) -> dict[str, Any]:
    planned, tried = (
        {line.role: Planned.model_validate(line, from_attributes=True) for line in found.lines}
        for found in (whole, small)
    )
    return FullRun(values=values, planned=planned, tried=tried).model_dump(mode="json")


def steps_after(trial: Run) -> list[NextStep]:
    """Its results are too thin to build on, so it leads only to the full run."""
    if trial.status in Run.ACTIVE:
        return []
    url = launch_url(trial.kind, after_trial=trial.pk)
    return [NextStep("Set up the full run", url, note=in_words(trial), permissions=[ADD_RUN])]


def in_words(trial: Run) -> str:
    if reason := _why_not_scaled(trial):
        return f"The trial's cost cannot be scaled up, since {reason}"
    spent = trial.calls.aggregate(cost=Sum("cost"), calls=Count("pk"))
    calls = sum(role.calls for role in FullRun.model_validate(trial.trial_of).planned.values())
    return (
        f"The trial's {count(spent['calls'], 'call')} cost {dollars(spent['cost'])}. Scaled up to "
        f"the full run's {count(calls, 'call')}, that is about {dollars(scaled_cost(trial))}, or "
        "less where generators stop early."
    )


def scaled_cost(trial: Run) -> float:
    """Prompts grow as the estimate says. A reply, with its thinking, costs the same for each call.

    A role that the trial did not reach is taken to be as far from its estimate as the others were.
    """
    full, models = FullRun.model_validate(trial.trial_of), models_by_role(trial)
    prices = {role: model.prices for role, model in models.items() if model.prices}
    used = trial.calls.values_list("role").annotate(Sum("cost"), Sum("output_tokens"))
    real = {role: (cost, written) for role, cost, written in used if role in full.tried}

    def estimated(role: str, plan: Planned) -> float:
        return prices[role].uncached(plan.input_tokens, plan.output_tokens)

    expected = sum(estimated(role, full.tried[role]) for role in real)
    usual_ratio = sum(cost for cost, _ in real.values()) / expected if expected else 1
    total = 0.0
    for role, whole in full.planned.items():
        if role not in real:
            total += usual_ratio * estimated(role, whole)
            continue
        (cost, written), part = real[role], full.tried[role]
        replies = written * prices[role].output / MILLION
        total += replies * whole.calls / part.calls
        total += (cost - replies) * whole.input_tokens / part.input_tokens
    return total


def _why_not_scaled(trial: Run) -> str:
    if trial.is_rehearsal:
        return "the rehearsal model costs nothing."
    if trial.status != Run.Status.DONE or trial.stalls.exists():
        return "some of its work was not done."
    if trial.model_changes:
        return "its model was changed midway."
    models = models_by_role(trial).values()
    if any(model.prices is None for model in models) or trial.calls.filter(cost=None).exists():
        return "a model has no prices. Enter them under Models, and come back here."
    unmetered = Q(cost__gt=0, finish="complete", **dict.fromkeys(TOKEN_COUNTS, 0))
    return "the server did not report its tokens." if trial.calls.filter(unmetered).exists() else ""
