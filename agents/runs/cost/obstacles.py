"""What would stop a run at its first calls, said before it starts."""

from collections.abc import Iterator

from agents.models import Run
from agents.runs.cost.budget import reserve_for
from agents.runs.cost.estimate import Estimate, Line
from agents.runs.cost.money import dollars
from agents.runs.snapshot.role_models import RunModel, models_by_role
from agents.runs.workload import BYTES_PER_TOKEN


def obstacles(run: Run, found: Estimate) -> list[str]:
    """For each model, only the role with the longest call: what suits that suits the rest."""
    models = models_by_role(run)
    longest = {line.model: line for line in sorted(found.lines, key=lambda line: line.longest_call)}
    limits = (text for line in longest.values() for text in _past_limits(line, models[line.role]))
    return [*_below_a_reserve(run, found, models), *limits]


def _below_a_reserve(run: Run, found: Estimate, models: dict[str, RunModel]) -> Iterator[str]:
    reserves = (
        reserve_for(models[line.role], BYTES_PER_TOKEN * line.longest_prompt) or 0
        for line in found.lines
    )
    if run.budget_dollars is not None and run.budget_dollars < (most := max(reserves, default=0)):
        yield (
            f"The budget of {dollars(run.budget_dollars)} is too small for one call. A call is "
            f"sent only if the most that it could cost fits, which is up to {dollars(most)} here. "
            "Raise the budget, or lower the model's max tokens."
        )


def _past_limits(line: Line, model: RunModel) -> Iterator[str]:
    context, a_minute = model.settings.context_tokens, model.profile.tokens_per_minute
    role = line.role_name.lower()
    if context and line.longest_call > context:
        yield (
            f"The {role}'s prompt and reply may take about {line.longest_call:,} tokens, and "
            f"{line.model} has a context of {context:,}. Give the server a larger "
            "context and enter it under Models, or choose another model for that role."
        )
    if a_minute and line.longest_call > a_minute:
        yield (
            f"The {role}'s prompt and reply may take about {line.longest_call:,} tokens. That is "
            f"over the {a_minute:,} a minute that {line.model} allows, so the provider may refuse "
            "it. Get a higher limit, or choose another model for that role."
        )
