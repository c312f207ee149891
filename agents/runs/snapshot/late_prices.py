"""Pricing the calls that were made before their model had prices. A known cost never changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.db import transaction
from django.db.models import F, QuerySet

from agents.models import Call, ModelProfile, RoleModel, Run
from agents.providers.prices import MILLION
from agents.providers.registry import destination
from agents.runs.snapshot.role_models import MOVED_AFTER, models_by_role, rows_of, settings_in


def price_runs_of(profile: ModelProfile) -> None:
    """Whatever their status."""
    if profile.prices() is None:
        return
    own = Run.objects.filter(profile=profile, prices__isnull=True).values_list("pk", flat=True)
    roles = RoleModel.objects.filter(profile=profile, prices__isnull=True)
    for run_id in sorted({*own, *roles.values_list("run", flat=True)}):
        take_up_prices(run_id)


@contextmanager
def pricing_afterwards(run: Run) -> Iterator[None]:
    """Around work on a run, which goes on without prices that are entered meanwhile."""
    unpriced = any(row.profile_id and row.prices is None for row in rows_of(run))
    yield
    if unpriced:
        take_up_prices(run.pk)


@transaction.atomic
def take_up_prices(run_id: int) -> None:
    """From each profile that still names the run's model, at the run's address."""
    # Locked, or a change of model at this instant could get the old model's prices.
    runs = Run.objects.select_for_update(no_key=True).defer("inputs", "results")
    if (run := runs.filter(pk=run_id).first()) is None:
        return
    for row in rows_of(run):
        if row.prices is None and row.profile and (prices := row.profile.prices()):
            used, named = settings_in(row), row.profile.keyless_settings()
            if (destination(used), used.model_id) == (destination(named), named.model_id):
                row.prices = asdict(prices)
                row.save(update_fields=["prices"])
    price_earlier_calls(run)


def price_earlier_calls(run: Run) -> None:
    own = {row.role: row for row in run.role_models.all()}
    for role, model in models_by_role(run).items():
        if model.prices is None:
            continue
        calls = _unpriced_calls(run, role, own.get(role, run))
        if model.prices.output or model.prices.input:
            calls = calls.exclude(input_tokens=0, output_tokens=0)
        terms = (F(f"{name}_tokens") * float(price) for name, price in asdict(model.prices).items())
        calls.update(cost=sum(terms) / MILLION)


def _unpriced_calls(run: Run, role: str, row: Run | RoleModel) -> QuerySet[Call]:
    """Those that are sure to have gone to the role's present model, at its present address."""
    calls = run.calls.filter(role=role)
    changes = [change["after_calls"] for change in run.model_changes if change["role"] == role]
    if changes:
        # A call that was in flight at the change looks like a later one, unless it has a cost.
        earlier = list(calls.order_by("pk").values_list("cost", flat=True)[: changes[-1]])
        if None in earlier or len(earlier) == [0, *changes][-2]:
            return calls.none()
    return calls.filter(cost=None, pk__gt=row.model_settings.get(MOVED_AFTER, 0))
