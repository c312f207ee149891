"""The launch form that every kind shares, and where a refinement starts."""

import pytest
from django.core.management import CommandError
from django.urls import reverse
from django.utils.http import urlencode

from agents import kinds
from agents.models import ModelProfile, Run
from agents.runs.forms import LaunchForm
from agents.runs.jobs import Export, Job
from agents.runs.launch import launch
from agents.runs.next_steps import NextStep, launch_url
from agents.tasks import advance_run
from tests.agents.runs.driving import SMALL, refine, report, second_model, set_profile
from tests.forms import submit

pytestmark = pytest.mark.usefixtures("undrawn")

NEW = reverse("admin:run_new")


def test_the_estimate_is_shown_and_starts_nothing(admin_client, model, nudges):
    set_profile(input_price=1, output_price=5)
    chosen = {"model": ModelProfile.objects.get(name="fake").pk, "iterations": 5, "confirm": ""}
    page = submit(admin_client, NEW, **chosen, budget_calls=10, estimate="1").text
    assert "Up to 198 calls, about $0." in page
    assert "The budget is below this" in page
    set_profile(input_price=None, output_price=None)
    assert "has no prices" in submit(admin_client, NEW, **chosen, budget_dollars=5).text
    assert (Run.objects.count(), nudges) == (0, [])


def test_the_address_fills_in_where_each_kpi_starts(admin_client, moon, model, nudges):
    technique = moon.techniques.create(key="t9", name="Question")
    query = {
        "topic": "moon",
        "technique_shareability": "t9",
        "examples_shareability": ["One\ntext.", "Two & more."],
        "example_ids_persuasiveness": [moon.claims.first().texts.last().pk, "x", 10**30],
    }
    chosen = {"model": ModelProfile.objects.get(name="fake").pk, "iterations": 1}
    submit(
        admin_client,
        f"{NEW}?{urlencode(query, doseq=True)}",
        **chosen,
        claims=moon.claims.first().pk,
    )
    advance_run(nudges.pop())
    run = Run.objects.get()
    assert [each.technique == technique for each in run.generators.all()] == [False, False, True]
    prompts = [call.system for call in run.calls.filter(role="generator").order_by("key")]
    assert "\n- Answer 1-6.\n" in prompts[0]
    assert "\n(none)\n" in prompts[1]
    assert "\n- One text.\n- Two & more.\n" in prompts[2]


def test_an_example_is_not_to_be_copied_and_there_are_at_most_three(model):
    replies = iter([{"reply": "it is ROCK"}])
    model.edit = lambda request, content: next(replies, content)
    example = ["--example", "persuasiveness=It is rock."]
    run = refine(*SMALL, "--iterations", 1, *example)
    assert report(run)["usage"]["invalid"] == 1
    with pytest.raises(CommandError, match="has 4 examples"):
        refine(*SMALL, *example * 4)
    with pytest.raises(CommandError, match="no KPI 'charm'"):
        refine(*SMALL, "--style", "charm=1")


def test_a_clone_repeats_all_but_what_was_changed(admin_client, moon, model, nudges):
    second_model()
    moon.styles.create(key="s2", name="Formal")
    options = ["--role-model", "manager=other", "--budget-calls", 99, "--seed", 4, "--no-confirm"]
    starts = ["--style", "persuasiveness=s2", "--example", "persuasiveness=It is rock."]
    original = refine(*SMALL, "--patience", 3, *options, *starts, foreground=False)
    address = launch_url("refinement", clone=original.pk)
    assert address in admin_client.get(reverse("admin:run", args=[original.pk])).text
    submit(admin_client, address, iterations=7)
    clone = Run.objects.first()

    def facts(run):
        inputs = run.inputs | {"rules": None, "asks_first": None}
        own = [run.profile, run.seed, run.budget_calls, inputs]
        return [*own, *run.role_models.values("role", "profile"), *run.generators.values("brief")]

    assert facts(clone) == facts(original)
    assert clone.inputs["rules"] == original.inputs["rules"] | {"iterations": 7}
    assert (original.inputs["asks_first"], clone.inputs["asks_first"]) == (False, True)


class CountForm(LaunchForm):
    kind = "count"

    def create(self, setup):
        return launch(self.kind, self.topic, setup, {})


def count_claims(run, crew, lease):
    with lease.fenced():
        Run.objects.filter(pk=run.pk).update(results={"claims": run.topic.claims.count()})
    return False


COUNT = Job(
    count_claims,
    lambda run: (len(run.results), 1),
    label="Counting",
    report=lambda run: run.results | {"warnings": ["Counted."]},
    exports={"secret": Export("Secret", ["n"], lambda run: [{"n": 2}], sensitive=True)},
    offers=lambda run: [NextStep("Count after it", launch_url("count", parent=run.pk))],
    form=CountForm,
)


def test_a_new_kind_needs_only_its_job_and_can_do_without_a_model(
    admin_client, staff_with, moon, nudges, monkeypatch
):
    monkeypatch.setitem(kinds.KINDS, "count", f"{__name__}.COUNT")
    assert "New counting" in admin_client.get(reverse("admin:agents_run_changelist")).text
    assert "costs nothing" in submit(admin_client, launch_url("count"), estimate="1").text
    assert "Count after it" in submit(admin_client, launch_url("count")).text
    advance_run(nudges.pop())
    run = Run.objects.get()
    expected = {"status": "done", "model": None, "claims": 2, "warnings": ["Counted."]}
    assert expected.items() <= report(run).items()
    table = reverse("admin:run_table", args=[run.pk, "secret"])
    assert admin_client.get(table).getvalue().decode("utf-8-sig") == "n,rehearsal\r\n2,0\r\n"
    assert staff_with("view_run").get(table).status_code == 403
