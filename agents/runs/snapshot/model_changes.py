"""Bringing a run's copy of its models up to date, when it is resumed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Max
from django.utils import timezone

from agents.models import ModelProfile, RoleModel, Run
from agents.models.runs import model_name
from agents.providers.registry import destination, reply_settings
from agents.runs.jobs import JOBS
from agents.runs.snapshot.late_prices import price_earlier_calls
from agents.runs.snapshot.role_models import (
    MOVED_AFTER,
    RunModel,
    models_by_role,
    roles_of,
    rows_of,
    settings_in,
    simplest_choice,
    snapshot,
)
from annotation.errors import InputError

CONNECTION_SETTINGS = (
    "base_url",
    "key_env",
    "workspace",
    "max_tokens",
    "context_tokens",
    "timeout_seconds",
)
SNAPSHOT = ["profile", "model_settings", "prices"]


def take_up_repairs(run: Run) -> list[str]:
    """Take new connection settings and prices, but never a new model under saved replies."""
    started = run.calls.exists() or run.flights.filter(expires_at__gt=timezone.now()).exists()
    before, warnings = models_by_role(run), []
    for row in rows_of(run):
        if row.profile is None:
            continue
        stored, fresh = row.model_settings, snapshot(row.profile)
        current = fresh["model_settings"]
        if current["provider"] == stored["provider"] and not started:
            _store(row, fresh)
        elif model_name(current) == model_name(stored):
            repaired = stored | {name: current[name] for name in CONNECTION_SETTINGS}
            if destination(settings_in(row)) != destination(row.profile.keyless_settings()):
                repaired |= _moved(run)
            _store(row, fresh | {"model_settings": repaired})
            if not _uses(row, row.profile):
                warnings.append(
                    f"Run {run.pk} keeps the temperature and reasoning effort that it began with. "
                    f"To go on with the new ones, choose {row.profile.name} again under Change "
                    "model on the run's page, or resume with --model or --role-model."
                )
        else:
            warnings.append(
                f"The model {row.profile.name} has been changed. Run {run.pk} keeps "
                f"{model_name(stored)} and its earlier settings. To go on with the new one, use "
                "Change model on the run's page, or resume with --model or --role-model."
            )
    price_earlier_calls(run)
    if JOBS[run.kind].tests_its_model:
        _record_changes(run, before)
    return list(dict.fromkeys(warnings))


def change_models(
    run: Run, profile: ModelProfile | None, role_profiles: Mapping[str, ModelProfile]
) -> None:
    """Go on with other models. The run records each change, and its report warns of it."""
    before = models_by_role(run)
    _check(before, profile, role_profiles)
    profile, role_profiles = simplest_choice(roles_of(run), profile, role_profiles)
    if profile and not _uses(run, profile):
        _store(run, snapshot(profile))
    own = {row.role: row for row in run.role_models.all()}
    for role, chosen in role_profiles.items():
        if _uses(own.get(role, run), chosen):
            continue
        run.role_models.filter(role=role).delete()
        if not _uses(run, chosen):
            run.role_models.create(role=role, **snapshot(chosen))
    _record_changes(run, before)


def _record_changes(run: Run, before: dict[str, RunModel]) -> None:
    for role, model in models_by_role(run).items():
        old, new = _names(before[role], model)
        under_way = run.flights.filter(expires_at__gt=timezone.now()).exists()
        if old != new and ((calls := run.calls.filter(role=role).count()) or under_way):
            run.model_changes.append({"role": role, "from": old, "to": new, "after_calls": calls})
    run.save(update_fields=["model_changes"])


def _names(before: RunModel, after: RunModel) -> tuple[str, str]:
    """Equal unless replies may differ. Two hosts can serve one model id, at two prices."""
    old, new = (model_name(model.settings.stored()) for model in (before, after))
    if old == new and reply_settings(before.settings) != reply_settings(after.settings):
        new += f" as set up in {after.profile.name}"
    return old, new


def _check(
    models: dict[str, RunModel],
    profile: ModelProfile | None,
    role_profiles: Mapping[str, ModelProfile],
) -> None:
    if not models:
        raise InputError("This kind of run calls no model.")
    if unknown := [role for role in role_profiles if role not in models]:
        raise InputError(f"This run has no role {unknown[0]!r}. Choose from: {', '.join(models)}.")
    is_dry = any(model.settings.provider == "rehearsal" for model in models.values())
    if any(
        each.is_rehearsal != is_dry for each in filter(None, [profile, *role_profiles.values()])
    ):
        raise InputError(
            "A run cannot change between the rehearsal model and a real one. Clone it instead."
        )


def _uses(row: Run | RoleModel, profile: ModelProfile) -> bool:
    """Its address apart, which is a repair."""
    used = replace(settings_in(row), base_url=profile.base_url)
    same_model = reply_settings(used) == reply_settings(profile.keyless_settings())
    return same_model and row.profile_id == profile.pk


def _moved(run: Run) -> dict[str, int]:
    """The new address's prices are not those of the calls so far."""
    last = run.calls.filter(cost=None).aggregate(last=Max("pk"))["last"]
    return {MOVED_AFTER: last} if last else {}


def _store(row: Run | RoleModel, fields: dict[str, Any]) -> None:
    for name in SNAPSHOT:
        setattr(row, name, fields[name])
    row.save(update_fields=SNAPSHOT)
