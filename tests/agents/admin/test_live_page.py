import csv
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from agents import workers
from agents.models import Run, Worker
from agents.providers.base import ProviderError
from agents.runs import lease
from agents.tasks import advance_run
from tests.agents.admin.test_pages import drain, url
from tests.agents.runs.driving import (
    SHORT,
    at_call,
    raising,
    refine,
    report,
    scored_by,
    set_profile,
)
from tests.factories import command
from tests.forms import submit


def test_the_page_says_whether_a_worker_is_missing_or_busy(admin_client, model, nudges):
    run = refine(*SHORT, foreground=False)

    def notices():
        page = admin_client.get(url("run_progress", run.pk)).text
        return "No worker is running" in page, "busy with other runs" in page

    long_ago = timezone.now() - timedelta(minutes=1)
    assert notices() == (True, False)
    workers.report_in()
    assert notices() == (False, False)
    Run.objects.update(waiting_since=long_ago)
    assert notices() == (False, True)
    Worker.objects.update(seen_at=long_ago)
    assert notices() == (True, False)
    # As by a command with --foreground.
    lease.claim(run.pk)
    assert notices() == (False, False)


def test_results_are_sent_again_only_when_there_is_news(admin_client, model, nudges):
    model.edit = scored_by(lambda version: 20 * version)
    set_profile(input_price=10_000, output_price=0)
    run = refine(*SHORT, foreground=False)
    results, news = (
        url("run_results", run.pk) + "?seen=queued-0",
        url("run_generator_news", run.pk, 1, 0),
    )
    assert [admin_client.get(page).status_code for page in (results, news)] == [204, 204]
    advance_run(nudges.pop())
    assert all(
        part in admin_client.get(results).text for part in ("<svg", "?seen=running-1", "Version 1")
    )
    assert "$0.60" in admin_client.get(url("run_progress", run.pk)).text
    drain(nudges)
    latest = admin_client.get(url("run_generator_news", run.pk, 1, 1)).text
    assert ("<h3>Iteration 1" in latest, "<h3>Iteration 2" in latest, "hx-get" in latest) == (
        False,
        True,
        False,
    )
    page = admin_client.get(url("run_generator", run.pk, 1) + "?old=2&new=3").text
    assert 'dir="auto">Version <del>2</del><ins>3</ins>' in page

    address = f"?run__id__exact={run.pk}&key__startswith=generator-1/iteration-2/"
    assert address.replace("&", "&amp;") in page
    assert admin_client.get(url("agents_call_changelist") + address).context["cl"].result_count == 6
    rows = csv.DictReader(command("run_report", run.pk, "--table", "iterations").splitlines())
    means = [float(row["mean"]) for row in rows if row["kpi"] == row["target_kpi"]]
    assert means == report(run)["generators"][0]["scores"]


def test_raising_the_budget_on_the_page_resumes_the_run(admin_client, model, nudges):
    run = refine(*SHORT, "--budget-calls", 3, foreground=False)
    drain(nudges)
    assert "Raise the budget" in admin_client.get(url("run", run.pk)).text
    assert "has no prices" in submit(admin_client, url("run_budget", run.pk), budget_dollars=1).text
    submit(admin_client, url("run_budget", run.pk), budget_calls=12)
    drain(nudges)
    assert Run.objects.get().status == "done"
    assert "cannot be resumed" in submit(admin_client, url("run_budget", run.pk)).text


def test_a_failed_run_is_retried(admin_client, model, nudges):
    at_call(model, 4, raising(KeyError()))
    run = refine(*SHORT, foreground=False)
    drain(nudges)
    assert ">Retry</button>" in admin_client.get(url("run", run.pk)).text
    admin_client.post(url("run_resume", run.pk))
    drain(nudges)
    assert (Run.objects.get().status, len(model.requests)) == ("done", 12)


def test_commands_pause_and_cancel(model, nudges):
    run = refine(*SHORT, foreground=False)
    assert "is paused" in command("pause", run.pk)
    assert "is cancelled" in command("cancel", run.pk)
    with pytest.raises(CommandError, match="cannot be paused"):
        command("pause", run.pk)


def test_a_paused_run_leads_to_its_model(admin_client, model):
    at_call(model, 0, raising(ProviderError("The key was refused.", fault="key")))
    with pytest.raises(CommandError, match="The key was refused"):
        refine(*SHORT)
    run = Run.objects.get()
    page = admin_client.get(url("run", run.pk)).text
    assert url("agents_modelprofile_change", run.profile_id) in page
