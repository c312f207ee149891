"""The launch form's warnings, and the small trial that it offers."""

import json
import re
from dataclasses import replace

import pytest
from django.db.models import Sum
from django.urls import reverse

from agents.models import ModelProfile, Run
from agents.runs.cost.trial import in_words, scaled_cost
from agents.runs.stages import latest_done
from agents.tasks import advance_run
from tests.agents.runs.driving import set_profile
from tests.factories import command
from tests.forms import fields_of, submit

pytestmark = pytest.mark.usefixtures("undrawn")

NEW = reverse("admin:run_new")


@pytest.fixture
def launch(admin_client, model, nudges):
    """Submits the form, does any run that it starts, and gives the page that it led to."""

    def launch(url=NEW, **changes):
        chosen = {"model": ModelProfile.objects.get(name="fake").pk}
        page = submit(admin_client, url, **chosen | changes)
        while nudges:
            advance_run(nudges.pop())
        return page.text

    set_profile(input_price=1, output_price=5)
    return launch


def metered(model, monkeypatch, thinking):
    """A server whose tokenizer is wasteful, and whose model thinks before each reply."""
    unmetered = model.complete

    def complete(request):
        reply = unmetered(request)
        prompt = len(request.system + request.user + json.dumps(request.schema)) // 3
        return replace(reply, input_tokens=prompt, output_tokens=len(reply.text) // 3 + thinking)

    monkeypatch.setattr(model, "complete", complete)


def test_a_budget_that_is_warned_of_is_one_that_stops_the_first_call(launch, model):
    small = {"iterations": 1, "confirm": ""}
    assert "too small for one call" in launch(budget_dollars=0.02, estimate="1", **small)
    launch(budget_dollars=0.02, **small)
    assert (Run.objects.get().status, model.requests) == ("paused", [])

    assert "too small for one call" not in launch(budget_dollars=0.04, estimate="1", **small)
    launch(budget_dollars=0.04, **small)
    assert Run.objects.first().status == "done"


@pytest.mark.parametrize(
    ("limits", "warning"),
    [
        ({"context_tokens": 1024}, "has a context of 1,024"),
        ({"tokens_per_minute": 500}, "over the 500 a minute"),
    ],
)
def test_a_prompt_that_cannot_fit_is_warned_of(launch, limits, warning):
    set_profile(context_tokens=32_000, tokens_per_minute=5000)
    assert "another model for that role" not in launch(estimate="1")
    set_profile(**limits)
    page = launch(estimate="1")
    assert warning in page
    assert page.count("another model for that role") == 1


def test_a_large_panel_is_no_obstacle_to_a_mediator_that_is_fitted_to_its_context(launch, moon):
    for number in range(15):
        moon.panels.get().personas.create(pseudonym=f"Reader {number}", summary="Doubts it.")
    set_profile(tokens_per_minute=4096)
    assert "The mediator&#x27;s prompt and reply may take" in launch(estimate="1")
    set_profile(context_tokens=4096)
    assert "another model for that role" not in launch(estimate="1")


def test_sources_are_an_obstacle_only_where_they_cannot_be_left_out(launch, moon):
    for number in range(12):
        moon.claims.first().sources.create(title=f"Log {number}", passage="It is rock. " * 160)
    set_profile(context_tokens=4096)
    assert "another model for that role" not in launch(estimate="1")
    # The writer of that one claim is always given two of them.
    set_profile(context_tokens=1800)
    assert "The manager&#x27;s prompt and reply may take" in launch(estimate="1")


def test_a_trial_is_small_and_leads_to_the_run_as_it_was_typed(launch, admin_client, moon):
    claims = [str(pk) for pk in moon.claims.values_list("pk", flat=True)]
    typed = {"iterations": "7", "claims": claims, "examples_shareability": "One.\nTwo."}
    offer = launch(estimate="1", confirm="", **typed)
    assert "A trial of one claim and two iterations takes 36 calls and about $0." in offer

    launch(trial="1", confirm="", **typed)
    trial = Run.objects.get()
    assert (trial.status, trial.calls.count(), str(trial)) == (
        "done",
        36,
        f"Run {trial.pk} (trial)",
    )
    assert latest_done([trial]) is None
    page = admin_client.get(reverse("admin:run", args=[trial.pk])).text
    assert "Scaled up to the full run&#x27;s 270 calls" in page
    assert "Draft a validation study" not in page
    assert "a small trial" in command("run_report", trial.pk, "--format", "methods")

    form = admin_client.get(re.search(r'href="([^"]*after_trial=\d+)"', page)[1]).text
    shown = fields_of(form)
    assert (shown["iterations"], shown["claims"]) == (["7"], claims)
    assert shown["examples_shareability"] == ["One.\nTwo."]
    assert "confirm" not in shown


@pytest.mark.parametrize("thinking", [0, 3000])
def test_the_scaled_cost_is_near_what_the_full_run_then_costs(
    launch, model, monkeypatch, moon, thinking
):
    metered(model, monkeypatch, thinking)
    chosen = {"iterations": 6, "kpis": moon.kpis.first().pk, "confirm": ""}
    launch(trial="1", **chosen)
    launch(**chosen)
    full, trial = Run.objects.all()
    assert scaled_cost(trial) == pytest.approx(full.calls.aggregate(c=Sum("cost"))["c"], rel=0.2)


def test_a_trial_that_was_not_whole_or_not_priced_gives_no_figure(launch, model, admin_client):
    set_profile(input_price=None, output_price=None)
    launch(trial="1")
    assert "a model has no prices" in in_words(Run.objects.first())
    model.edit = lambda request, content: "No."
    launch(trial="1")
    # Its one claim may be the one that the model refuses.
    assert (
        "after_trial=" in admin_client.get(reverse("admin:run", args=[Run.objects.first().pk])).text
    )
    assert "some of its work was not done" in in_words(Run.objects.first())
