"""Which model plays each role in a run."""

from dataclasses import dataclass

from agents.models import ModelProfile, RoleModel, Run
from agents.providers.base import ModelSettings
from agents.providers.prices import Prices
from agents.runs.jobs import JOBS


@dataclass(frozen=True)
class Part:
    """The settings and prices are the run's own copy. The profile gives the limits."""

    profile: ModelProfile
    settings: ModelSettings
    prices: Prices | None


def parts_of(run: Run) -> dict[str, Part]:
    """By role."""
    own = {row.role: row for row in run.role_models.select_related("profile")}
    return {role.name: part_in(own.get(role.name, run)) for role in JOBS[run.kind].roles}


def part_in(row: Run | RoleModel) -> Part:
    if row.profile is None:
        raise ValueError(f"{row} has no model.")
    prices = Prices(**row.prices) if row.prices else None
    return Part(row.profile, ModelSettings(**row.model_settings), prices)
