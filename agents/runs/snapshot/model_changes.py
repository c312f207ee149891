"""Bringing a run's copy of its models up to date, when it is resumed."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.db.models import F
from django.utils import timezone

from agents.models import ModelProfile, RoleModel, Run
from agents.models.runs import model_name
from agents.providers.prices import MILLION
from agents.runs.jobs import JOBS
from agents.runs.snapshot.role_models import (
    RunModel,
    models_by_role,
    roles_of,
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
    rows: list[Run | RoleModel] = [run, *run.role_models.all()]
    for row in rows:
        if row.profile is None:
            continue
        stored, fresh = row.model_settings, snapshot(row.profile)
        current = fresh["model_settings"]
        if current["provider"] == stored["provider"] and not started:
            _store(row, fresh)
        elif model_name(current) == model_name(stored):
            repaired = stored | {name: current[name] for name in CONNECTION_SETTINGS}
            _store(row, fresh | {"model_settings": repaired})
        else:
            warnings.append(
                f"The model {row.profile.name} has been changed. Run {run.pk} keeps "
                f"{model_name(stored)} and its earlier settings. To go on with the new one, use "
                "Change model on the run's page, or resume with --model or --role-model."
            )
    _price_earlier_calls(run)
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
    setups = {(model.settings.base_url, model.settings.temperature) for model in (before, after)}
    if old == new and len(setups) > 1:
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
    same_model = model_name(row.model_settings) == model_name(profile.keyless_settings().stored())
    return same_model and row.profile_id == profile.pk


def _store(row: Run | RoleModel, fields: dict[str, Any]) -> None:
    for name in SNAPSHOT:
        setattr(row, name, fields[name])
    row.save(update_fields=SNAPSHOT)


def _price_earlier_calls(run: Run) -> None:
    """Those made before their model had prices. A cost that is known is never changed."""
    changed = {change["role"] for change in run.model_changes}
    for role, model in models_by_role(run).items():
        if model.prices is None or role in changed:
            continue
        calls = run.calls.filter(role=role, cost=None)
        if model.prices.output or model.prices.input:
            calls = calls.exclude(input_tokens=0, output_tokens=0)
        terms = (F(f"{name}_tokens") * float(price) for name, price in asdict(model.prices).items())
        calls.update(cost=sum(terms) / MILLION)
