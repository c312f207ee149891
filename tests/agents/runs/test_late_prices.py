"""Prices that are entered after the calls were made, and settings that change under a run."""

import pytest
from django.core.management import CommandError
from django.db import connection

from agents.models import ModelProfile, Run
from agents.providers.base import ProviderError
from agents.runs import control
from agents.runs.snapshot.role_models import model_in
from tests.agents.runs.driving import (
    SHORT,
    at_call,
    raising,
    refine,
    report,
    second_model,
    set_profile,
)
from tests.factories import command

# The fake model's every call, at the prices below.
CALL = (10 * 3 + 2 * 7) / 1e6
PRICES = {"input_price": 3, "output_price": 7}
ELSEWHERE = {"base_url": "http://127.0.0.1/elsewhere"}


def save_profile(name="fake", **fields):
    profile = ModelProfile.objects.get(name=name)
    vars(profile).update(fields)
    profile.save()


def costs(**filters):
    return list(
        Run.objects.get().calls.filter(**filters).order_by("pk").values_list("cost", flat=True)
    )


def stopped_after_a_call(model):
    at_call(model, 1, raising(ProviderError("Stop.")))
    with pytest.raises(CommandError):
        refine(*SHORT)
    return Run.objects.get()


def test_a_finished_run_gets_the_first_prices_and_no_later_ones(model):
    run = refine(*SHORT)
    assert report(run)["usage"]["cost"] is None
    save_profile(**PRICES)
    save_profile(input_price=50)
    assert report(run)["usage"]["cost"] == pytest.approx(12 * CALL)


@pytest.mark.parametrize("other", [ELSEWHERE, {"model_id": "fake-2"}, {"provider": "openai"}])
def test_prices_for_another_model_or_address_reach_no_call(model, other):
    refine(*SHORT)
    save_profile(**PRICES, **other)
    assert set(costs()) == {None}


def test_each_role_gets_its_own_models_prices(model):
    second_model()
    refine(*SHORT, "--role-model", "evaluator=other")
    save_profile("other", **PRICES)
    assert costs(role="evaluator") == pytest.approx([CALL] * 6)
    assert set(costs(role="generator")) == {None}
    save_profile(input_price=0, output_price=0)
    assert report(Run.objects.get())["usage"]["cost"] == pytest.approx(6 * CALL)


def test_prices_entered_midway_reach_the_step_that_was_under_way(model):
    at_call(model, 1, lambda: (save_profile(**PRICES), connection.close()))
    assert report(refine(*SHORT))["usage"]["cost"] == pytest.approx(12 * CALL)


@pytest.mark.parametrize(("first_price", "expected"), [(0, [0, CALL]), (None, [None, None])])
def test_a_changed_model_prices_only_calls_that_are_surely_its_own(model, first_price, expected):
    second_model()
    set_profile(input_price=first_price, output_price=first_price)
    command("resume", stopped_after_a_call(model).pk, "--model", "other", "--foreground")
    save_profile("other", **PRICES)
    assert costs(role="generator") == pytest.approx(expected)


def test_a_new_address_prices_no_call_to_the_old_one(model):
    run = stopped_after_a_call(model)
    earlier = len(costs())
    save_profile(**ELSEWHERE)
    command("resume", run.pk, "--foreground")
    save_profile(**PRICES)
    assert costs() == pytest.approx([None] * earlier + [CALL] * (12 - earlier))


def test_an_earlier_versions_run_takes_up_a_context_as_a_repair(model):
    run = stopped_after_a_call(model)
    for newer in ("reasoning_effort", "workspace", "context_tokens"):
        del run.model_settings[newer]
    run.save()
    set_profile(context_tokens=8000, workspace="wrkspc_01")
    assert control.resume(run) == []
    settings = model_in(run).settings
    assert (settings.context_tokens, settings.workspace) == (8000, "wrkspc_01")
    assert run.model_changes == []


def test_another_reasoning_effort_is_a_change_of_model(model):
    run = stopped_after_a_call(model)
    set_profile(reasoning_effort="low")
    [warning] = control.resume(run)
    assert ("choose fake again" in warning, model_in(run).settings.reasoning_effort) == (True, "")
    assert control.resume(run, profile=ModelProfile.objects.get(name="fake")) == []
    assert model_in(run).settings.reasoning_effort == "low"
    assert "generator" in [change["role"] for change in run.model_changes]
