"""“Test on people” on a simulation: the arms hold what was simulated, with its own figures."""

import html
import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.models import Run
from annotation.errors import InputError
from annotation.models import CounterNarrative, EarlierResult, Study
from annotation.studies.life_cycle import delete_study, open_study
from tests.agents.kinds.simulation.test_gate import GATED, plant, rude_is_toxic  # noqa: F401
from tests.agents.kinds.simulation.test_simulation import KPIS, planted, simulate
from tests.agents.kinds.test_on_topic_texts import give, rater  # noqa: F401
from tests.agents.runs.driving import SMALL, refine, report
from tests.agents.studying import improved, start, table
from tests.buttons import main_buttons
from tests.factories import command
from tests.forms import fields_of, submit
from tests.proposals import arms, drafted, earlier


def refined_for(kpi):
    return f"refined for {kpi}".replace("_", " ")


def press(client, run):
    return client.post(reverse("admin:run_test_on_people", args=[run.pk]), follow=True)


def test_each_kpi_s_refined_texts_are_an_arm_and_people_see_them_only_once_approved(
    model, lone_persona, admin_client
):
    run = simulate(planted(model), "--texts-each", 1)
    page = reverse("admin:run", args=[run.pk])
    assert main_buttons(admin_client.get(page).text) == ["Test on people"]
    landed = press(admin_client, run)
    assert "drafted from this already" in press(admin_client, run).text
    study = Study.objects.get()
    assert landed.redirect_chain == [(reverse("admin:study", args=[study.pk]), 302)]
    assert main_buttons(admin_client.get(page).text) == ["Go to the experiment"]

    simulated = {"control": set()}
    for row in table(run, "texts"):
        arm = refined_for(row["kpi"]) if row["kpi"] else "vanilla"
        simulated.setdefault(arm, set()).add((row["claim"], row["text"]))
    assert arms(study) == simulated
    assert [scale.slug for scale in study.scales.all()] == ["belief", *KPIS]
    assert {key: value for key, (value, *_) in earlier(study).items()} == {
        **{("vanilla", kpi): -20 for kpi in KPIS},
        **{(refined_for(kpi), kpi): -50 for kpi in KPIS},
    }
    assert not EarlierResult.objects.filter(rehearsal=True)

    with pytest.raises(InputError, match="await review: 8"):
        open_study(study)
    review = reverse("admin:study_review", args=[study.pk])
    assert review in landed.text
    assert not re.search("pairs?\\b|refined for", admin_client.get(review).text.split("<main")[-1])
    submit(admin_client, review, approve_rest="")
    open_study(study)
    assert Study.objects.get().status == "open"


def test_it_shares_texts_and_their_review_with_the_comparison(model, lone_persona, admin_client):
    parent = improved(model, *GATED)
    plant(model, rude=("vanilla 2 1",))
    run = simulate(parent)
    command("build_comparison", "both", "--from-run", run.pk, "--annotators", 1)
    comparison = Study.objects.get()
    comparison.drafted_texts.filter(text="refined 1 2").update(status="rejected")
    study, notes = drafted("--from-run", run.pk)
    assert "Left out: 1 text" in notes
    held = {text for own in arms(study).values() for _, text in own}
    assert len(held) == 10
    assert not held & {"refined 1 2", "Rude vanilla 2 1"}
    # The comparison had no partner for it.
    assert [text.text for text in study.drafted_texts.all()] == ["refined 2 3"]
    assert not CounterNarrative.objects.shown_in(study).filter(checks=None)

    review = reverse("admin:study_review", args=[study.pk])
    assert admin_client.get(review).text.count('value="approved"') == 10
    checks = re.search(r'href="([^"]*)">Check the texts', admin_client.get(review).text)[1]
    asked = fields_of(admin_client.get(html.unescape(checks)).text)
    assert (asked["study"], asked["statuses"], "in_queue" in asked) == ([""], ["pending"], False)
    submit(admin_client, review, approve_rest="")
    open_study(study)
    assert not comparison.drafted_texts.filter(status="pending")
    with pytest.raises(InputError, match="would go with it"):
        delete_study(comparison)


def test_a_rehearsal_stays_labelled(moon, lone_persona):
    parent = refine(*SMALL, "--iterations", 1, model="dry")
    run = start("simulate", "--from-run", parent.pk, "--texts-each", 1, model="dry")
    study, _ = drafted("--from-run", run.pk)
    assert list(arms(study)) == ["control", "vanilla", "refined"]
    assert "(rehearsal)" in str(study)
    assert {text.origin for text in CounterNarrative.objects.shown_in(study)} == {"rehearsal"}
    assert [result.rehearsal for result in EarlierResult.objects.all()] == [True, True]


def against_control(run):
    return {
        (row["condition"], row["kpi"]): pytest.approx((row["difference"], row["low"], row["high"]))
        for row in report(run)["differences"]
        if row["baseline"] == "control"
    }


def test_by_condition_it_gives_the_report_s_figures_and_outlasts_its_run(moon, rater):  # noqa: F811
    give(moon, claims=3)
    run = start("simulate", "--topic", "moon", "--kpi", "shareability")
    study, notes = drafted("--from-run", run.pk)
    figures, held = against_control(run), arms(study)
    assert earlier(study) == figures
    assert "Left out" not in notes
    assert [scale.slug for scale in study.scales.all()] == ["belief", "shareability"]
    assert f"run {run.pk}: 3 personas" in EarlierResult.objects.first().source
    run.delete()
    moon.claims.update(correction="It is rock.")
    open_study(study)
    assert (earlier(study), arms(study)) == (figures, held)


def test_what_changed_since_is_left_out_of_the_arms_and_of_their_figures(moon, rater):  # noqa: F811
    give(moon, claims=5)
    options = "simulate", "--topic", "moon", "--kpi", "shareability"
    run = start(*options)
    texts = CounterNarrative.objects.filter(condition="Model A")
    texts.filter(claim__key="1").update(text="Other words.")
    texts.filter(claim__key="2").delete()
    study, notes = drafted("--from-run", run.pk)
    assert [claim.key for claim in study.claims.all()] == ["3", "4", "5"]
    assert "2 claims (1; 2)" in notes
    assert "Left out: 2 texts" in notes
    assert earlier(study) != against_control(run)
    assert earlier(study) == against_control(start(*options, "--claim=3", "--claim=4", "--claim=5"))


def test_it_needs_a_finished_simulation_and_the_right_to_add_studies(
    moon,
    rater,  # noqa: F811
    lone_persona,
    staff_with,
    admin_client,
):
    give(moon, claims=1)
    run = start("simulate", "--topic", "moon", "--kpi", "shareability")
    viewer = staff_with("view_run", "view_study")
    assert "Test on people" not in viewer.get(reverse("admin:run", args=[run.pk])).text
    assert press(viewer, run).status_code == press(staff_with("add_study"), run).status_code == 403
    Run.objects.update(status="paused")
    with pytest.raises(CommandError, match="is a simulation run that is paused"):
        drafted("--from-run", run.pk)
    Run.objects.update(status="done")
    moon.claims.update(text="The Moon is tofu.")
    assert "No text is left to show" in press(admin_client, run).text
    assert not Study.objects.exists()
