"""Which model plays each role in a run."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from agents.models import ModelProfile, RoleModel, Run
from agents.providers.base import ModelSettings
from agents.providers.prices import Prices
from agents.roles.role import Role
from agents.runs.jobs import JOBS

# Beside the settings of a model whose address was changed midway: its last call with no cost.
MOVED_AFTER = "moved_after_call"


@dataclass(frozen=True)
class RunModel:
    """The settings and prices are the run's own copy. The profile gives the limits and key."""

    profile: ModelProfile
    settings: ModelSettings
    prices: Prices | None


def snapshot(profile: ModelProfile | None) -> dict[str, Any]:
    """The fields in which a run keeps its copy of a profile."""
    prices = profile.prices() if profile else None
    return {
        "profile": profile,
        "model_settings": profile.keyless_settings().stored() if profile else {},
        "prices": asdict(prices) if prices else None,
    }


def roles_of(run: Run) -> Sequence[Role]:
    return JOBS[run.kind].roles_after(run.parent_id)


def rows_of(run: Run) -> list[Run | RoleModel]:
    """Those that keep a copy of a profile."""
    return [run, *run.role_models.all()]


def models_by_role(run: Run) -> dict[str, RunModel]:
    """By role."""
    own = {row.role: row for row in run.rows(RoleModel)}
    return {role.name: model_in(own.get(role.name, run)) for role in roles_of(run)}


def simplest_choice(
    roles: Sequence[Role], profile: ModelProfile | None, role_profiles: Mapping[str, ModelProfile]
) -> tuple[ModelProfile | None, Mapping[str, ModelProfile]]:
    """The model of a run's only role is the run's model, and gets the credit for its results."""
    if len(roles) == 1 and role_profiles:
        return role_profiles[roles[0].name], {}
    return profile, role_profiles


def model_in(row: Run | RoleModel) -> RunModel:
    if row.profile is None:
        raise ValueError(f"{row} has no model.")
    prices = Prices(**row.prices) if row.prices else None
    return RunModel(row.profile, row.profile.with_key(settings_in(row)), prices)


def settings_in(row: Run | RoleModel) -> ModelSettings:
    """With no key. A setting that is newer than the run has its default."""
    return ModelSettings(**{k: v for k, v in row.model_settings.items() if k != MOVED_AFTER})
