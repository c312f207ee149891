"""What a report says of shortened drafts, and of prompts that were fitted to a context."""

from collections.abc import Iterator

from django.db.models import Count, Sum

from agents.models import Run
from agents.roles.lengths.drafts import FURTHER_ATTEMPTS, OVERLONG
from agents.roles.prompts import MEDIATOR
from agents.runs.inputs import Inputs
from agents.runs.snapshot.role_models import roles_of
from analysis.phrases import count


def length_methods(run: Run) -> Iterator[str]:
    overlong = run.calls.filter(problem__startswith=OVERLONG)
    if "shorten" in Inputs.of(run).templates and (drafts := overlong.count()):
        yield (
            f"A draft over its length limit ({drafts:,} in all) went back to the model to be "
            f"shortened, with up to {FURTHER_ATTEMPTS} further attempts. None was cut."
        )
    yield from omission_notes(run)


def omission_notes(run: Run) -> Iterator[str]:
    """From the calls as they were sent, since a context can change while a run is paused."""
    trimmed = run.calls.filter(omitted__gt=0).order_by().values("role")
    found = {row["role"]: row for row in trimmed.annotate(n=Count("pk"), pieces=Sum("omitted"))}
    for role in roles_of(run):
        if row := found.get(role.name):
            calls = count(run.calls.filter(role=role.name).count(), "call")
            points = f" ({row['pieces'] / row['n']:,.0f} on average)" * (role is MEDIATOR)
            yield (
                f"To fit the model's context, {row['n']:,} of the {role.label.lower()}'s {calls} "
                f"left out {role.spares}{points}."
            )
