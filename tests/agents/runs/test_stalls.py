"""What every kind shares once an item has stalled: the page, the commands, the API and reports."""

import html
import io
import re
import threading
import zipfile

import pytest
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse

from agents.models import Run, Stall
from agents.runs import control, stalls
from agents.runs.reports.downloads import run_download
from agents.tasks import advance_run
from annotation.errors import InputError
from tests.agents.reading import cautions, read, rows
from tests.agents.refusing import ONE_KPI, finish, paid_twice, refuse, stalled, stalled_refinement
from tests.agents.runs.driving import refine, report, second_model, set_profile
from tests.buttons import buttons, main_buttons
from tests.cnstudy.api.test_api import Api
from tests.cnstudy.lab import member
from tests.forms import submit

pytestmark = pytest.mark.usefixtures("lone_persona")

SHORT = (*ONE_KPI, "--no-confirm")
CLAIM = "Claim 1: “The Moon is cheese 1.”"


@pytest.fixture
def run(model):
    refuse(model, 1)
    return stalled_refinement(*SHORT)


def page_of(client, run):
    return client.get(reverse("admin:run", args=[run.pk])).text


def button(page, label):
    """The address and data that it posts."""
    form = re.search(rf'<form method="post" action="([^"]*)"((?!</form>).)*>{label}<', page, re.S)
    name = re.search(r'<button[^>]* name="(\w+)"', form[0])
    return html.unescape(form[1]), {name[1]: ""} if name else {}


def work_off(nudges):
    while nudges:
        advance_run(nudges.pop())


def refusals(run):
    return run.calls.exclude(problem="").count()


def test_the_page_names_the_claim_and_finishes_without_it(run, model, admin_client, nudges):
    page = page_of(admin_client, run)
    assert main_buttons(page) == ["Finish without these"]
    assert buttons(page)[1:3] == ["Try again (paid)", "Change model"]
    assert "The Moon is cheese 1.</bdi>" in page
    assert (
        "Persuasiveness, stopped in iteration 1</bdi>:</span> The generator wrote no usable text."
        in page
    )
    assert (
        f"Finish without {CLAIM} (Persuasiveness, stopped in iteration 1)? This cannot be undone."
        in page
    )

    calls = len(model.requests)
    admin_client.post(*button(page, "Finish without these"))
    work_off(nudges)
    found = report(run)
    assert (found["status"], found["progress"]) == ("done", {"done": 4, "total": 4})
    assert len(model.requests) == calls
    assert main_buttons(page_of(admin_client, run)) == ["Draft a validation study"]


def test_each_form_of_the_report_says_what_was_left_out_and_why(run):
    assert "Left out" not in cautions(run)
    [row] = report(finish(run))["stalls"]
    why = "The generator wrote no usable text. The last reply: It was not valid JSON."
    said = {"subject": CLAIM, "part": "Persuasiveness, stopped in iteration 1", "reason": why}
    assert row == {"id": run.stalls.get().pk, **said, "left_out": True}
    sentence = f"{CLAIM} (Persuasiveness, stopped in iteration 1). {why}"
    assert f"Left out of these results: {sentence}" in cautions(run)
    assert f"for lack of valid responses: {sentence}" in read(run).methods
    assert [list(each.values()) for each in rows(run, "What stalled")] == [
        [*said.values(), "Left out"]
    ]
    files = zipfile.ZipFile(io.BytesIO(run_download(run, "report.zip")))
    naming = {
        name.rpartition(".")[2] for name in files.namelist() if CLAIM.encode() in files.read(name)
    }
    assert {"html", "json", "csv"} <= naming


def test_a_cancelled_run_says_what_had_stalled(run):
    control.cancel(run)
    assert f"Left out of these results: {CLAIM}" in cautions(run)
    with pytest.raises(CommandError, match="cancelled, so it cannot be resumed"):
        finish(run)
    assert not run.stalls.get().left_out


def test_an_older_tab_leaves_out_nothing_that_it_did_not_show(model, admin_client, nudges):
    set_profile(concurrency=1)
    refuse(model, 1)
    with pytest.raises(CommandError, match="budget"):
        refine("--iterations", 1, "--budget-calls", 3)
    run = Run.objects.get()
    older = page_of(admin_client, run)
    stalled("resume", run.pk, "--no-budget")

    answer = admin_client.post(*button(older, "Finish without these"), follow=True)
    assert "has stalled since you last looked, so nothing was left out" in answer.text
    # Nor does its Resume become the button that pays again.
    admin_client.post(*button(older, "Resume"))
    work_off(nudges)
    assert [each.left_out for each in run.stalls.all()] == [False] * 3
    assert refusals(run) == 3 * 3


@pytest.mark.parametrize("cause", ["budget", "hand"])
def test_resuming_after_another_pause_does_not_pay_for_the_stalled(model, admin_client, cause):
    set_profile(concurrency=1)
    refuse(model, 1)
    with pytest.raises(CommandError, match="budget"):
        refine(*SHORT, "--budget-calls", 5)
    run = Run.objects.get()
    if cause == "hand":
        control.resume(run)
        live = admin_client.get(reverse("admin:run_progress", args=[run.pk])).text
        assert "The Moon is cheese 1." in live
        control.pause(run)
    page = page_of(admin_client, run)
    assert main_buttons(page) == ["Resume"]
    assert "cost nothing more" in page
    stalled("resume", run.pk, "--no-budget")
    assert (refusals(run), paid_twice(model)) == (3, [])


def test_only_trying_again_or_another_model_pays_again(run, model, admin_client, nudges):
    submit(admin_client, reverse("admin:run_budget", args=[run.pk]), budget_calls=500)
    work_off(nudges)
    assert refusals(run) == 3
    admin_client.post(*button(page_of(admin_client, run), r"Try again \(paid\)"))
    work_off(nudges)
    assert refusals(run) == 6
    stalled("resume", run.pk)
    assert refusals(run) == 9

    refuse(model)
    submit(admin_client, reverse("admin:run_models", args=[run.pk]), model=second_model().pk)
    work_off(nudges)
    found = report(run)
    assert (found["status"], found["stalls"], paid_twice(model)) == ("done", [], [])


def test_a_run_with_nothing_left_cannot_finish(model, admin_client):
    refuse(model, 1, 2)
    run = stalled_refinement(*SHORT)
    page = page_of(admin_client, run)
    assert buttons(page)[:2] == ["Change model", "Try again (paid)"]
    assert "Finish without these" not in page
    with pytest.raises(CommandError, match="would have no result"):
        finish(run)
    assert not stalls.left_out(run).exists()
    refuse(model, 1)
    assert report(finish(stalled("resume", run.pk)))["headline"]["generators"] == 1


@pytest.fixture
def eight_claims(moon, model, monkeypatch):
    """Taken one after another. One refusal is enough replies in a row, as with a large panel."""
    monkeypatch.setattr(stalls, "INVALID_IN_A_ROW", 3)
    monkeypatch.setattr("agents.kinds.refinement.steps._generators_at_once", lambda *_: 1)
    for key in "345678":
        moon.claims.create(key=key, text=f"The Moon is cheese {key}.")


def finished(run):
    return [int(row["claim"]) for row in report(run)["generators"] if row["stage"] == "done"]


def test_many_refused_claims_among_others_hold_up_none(eight_claims, model):
    refuse(model, 1, 2, 4, 5, 7)
    run = stalled_refinement(*SHORT)
    assert (finished(run), stalls.NOT_TRIED in run.message) == ([3, 6, 8], False)


@pytest.mark.parametrize("way", ["page", "command"])
def test_a_run_whose_refused_claims_come_first_can_go_on_and_decide_later(
    eight_claims, model, admin_client, nudges, way
):
    refuse(model, 1, 2, 3, 4)
    run = stalled_refinement(*SHORT)
    assert (finished(run), len(model.requests)) == ([], 4 * 3)
    if way == "page":
        page = page_of(admin_client, run)
        assert main_buttons(page) == ["Go on with the rest"]
        admin_client.post(*button(page, "Go on with the rest"))
        work_off(nudges)
    else:
        assert "--no-try-again" in run.message
        stalled("resume", run.pk, "--no-try-again")
    assert (finished(run), refusals(run)) == ([5, 6, 7, 8], 4 * 3)
    assert main_buttons(page_of(admin_client, run)) == ["Finish without these"]


def test_one_tab_tries_again_while_another_finishes_without(run, monkeypatch):
    """The first has the run's row, and is about to delete the stalls."""
    try_again, refused = stalls.try_again, []

    def finish_meanwhile():
        try:
            control.finish_without(Run.objects.get())
        except InputError as error:
            refused.append(str(error))
        finally:
            connection.close()

    other_tab = threading.Thread(target=finish_meanwhile)

    def slowly(run):
        monkeypatch.setattr(stalls, "try_again", try_again)
        other_tab.start()
        other_tab.join(0.3)
        try_again(run)

    monkeypatch.setattr(stalls, "try_again", slowly)
    control.resume(run)
    other_tab.join()
    assert (refused, run.stalls.count()) == ([f"Run {run.pk} has no stalled work to leave out."], 0)


def test_the_api_names_the_stalled_and_takes_either_decision(run, moon, nudges):
    api = Api(member("rae", (moon, "researcher", "can_spend")))
    [seen] = api("GET", f"runs/{run.pk}/")["stalls"]
    assert seen["subject"] == CLAIM
    api("POST", f"runs/{run.pk}/try-again/")
    work_off(nudges)
    path = f"runs/{run.pk}/finish-without/"
    assert "nothing was left out" in api("POST", path, {"up_to": seen["id"]}, 400)["detail"]
    assert api("POST", path)["stalls"][0]["left_out"]
    work_off(nudges)
    assert (api("GET", f"runs/{run.pk}/")["status"], refusals(run)) == ("done", 6)
    assert "no stalled work" in api("POST", path, status=400)["detail"]


def test_a_run_that_an_earlier_release_paused_for_a_stall_resumes(run, model):
    """It gave the fresh attempts as it paused, and kept no record of the item."""
    Run.objects.update(
        retry_rounds=dict.fromkeys(run.stalls.get().scopes, 1),
        message="The generator wrote no usable text. Resume to try again.",
    )
    run.stalls.all().delete()
    finish(stalled("resume", run.pk))
    assert (refusals(run), paid_twice(model)) == (6, [])


def test_thousands_of_stalls_make_a_short_page(run, admin_client):
    Stall.objects.bulk_create(
        Stall(run=run, item=f"x-{n}", subject=f"<b>Claim {n % 50}", part=f"p{n}", reason=f"r{n}")
        for n in range(2000)
    )
    page = page_of(admin_client, run)
    notice = re.search(r'id="stalled">.*?</div>', page, re.S)[0]
    assert (notice.count("<li>"), "And 41 more" in notice, "<b>" in notice) == (10, True, False)
    assert len(notice) < 5000
    assert len(re.search(r'data-confirm="(Finish[^"]*)"', page)[1]) < 400


def test_a_stall_that_made_no_call_is_not_said_to_cost(run, admin_client):
    run.stalls.update(scopes=[])
    page = page_of(admin_client, run)
    assert buttons(page)[:3] == ["Finish without these", "Try again", "More"]
    assert "pays for" not in page
    assert "for lack of valid responses" not in read(finish(run)).methods


def test_a_claim_without_spaces_is_quoted():
    assert stalls.claim_subject("7", "月" * 200) == f"Claim 7: “{'月' * 79}…”"
    assert stalls.claim_subject("7", "One\n two") == "Claim 7: “One two”"
