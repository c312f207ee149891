"""A study whose run has stopped, and the checks that its review pages start."""

import html
import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.kinds.checks.inputs import TextChecksInputs
from agents.models import Run, Source
from agents.providers.base import ProviderError
from agents.runs import control
from annotation.models import CounterNarrative, Study
from tests.agents.admin.test_main_buttons import main_buttons
from tests.agents.runs.driving import at_call, raising, set_profile
from tests.agents.studying import improved, start
from tests.factories import command
from tests.forms import submit

pytestmark = pytest.mark.usefixtures("lone_persona")
VALIDATE = ("build_validation", "check", "--annotators", 2, "--texts-each", 2, "--from-run")


def stopped(model, calls, error=ProviderError("Stop.")):  # noqa: B008
    """A validation of two generators, of four texts each."""
    refinement = improved(model, "--kpi", "persuasiveness")
    set_profile(concurrency=1)
    at_call(model, calls, raising(error))
    with pytest.raises(CommandError):
        start(*VALIDATE, refinement.pk)
    return Run.objects.first()


def page_of(client, run):
    return client.get(reverse("admin:study", args=[run.study_id])).text


def link(page, label):
    return html.unescape(re.search(rf'href="([^"]+)"[^>]*>{label}<', page)[1])


@pytest.mark.parametrize(
    ("status", "said", "way_on"),
    [
        ("paused", "is paused. Stop.", "Go to the run"),
        ("failed", "has failed. An unexpected", "Go to the run"),
        ("cancelled", "It left no pair", "Start again, as a new study"),
    ],
)
def test_no_page_says_that_a_model_is_writing(admin_client, model, moon, status, said, way_on):
    run = stopped(model, 1, RuntimeError() if status == "failed" else ProviderError("Stop."))
    if status == "cancelled":
        control.cancel(run)
    page = page_of(admin_client, run)
    assert (said in page, main_buttons(page)) == (True, [way_on])
    assert admin_client.get(link(page, way_on)).status_code == 200
    addresses = [reverse(f"admin:{name}") for name in ("index", "annotation_study_changelist")]
    addresses += [reverse("admin:topic_pipeline", args=[moon.pk])]
    addresses += [reverse("admin:study_copy", args=[run.study_id])]
    for each in (page, *(admin_client.get(url, follow=True).text for url in addresses)):
        assert not re.search("A model is writing|being written", each)
        assert "texts unfinished" in each.lower()


@pytest.mark.parametrize("by_a_release", [False, True])
def test_a_cancelled_validation_opens_with_the_pairs_that_it_has(admin_client, model, by_a_release):
    run = stopped(model, 5)
    if by_a_release:
        Run.objects.filter(pk=run.pk).update(status="cancelled", message="")
        assert main_buttons(page_of(admin_client, run)) == ["Keep what was written"]
        for _ in range(2):
            admin_client.post(reverse("admin:study_keep_written", args=[run.study_id]))
    else:
        control.cancel(run)
    page = page_of(admin_client, run)
    assert ("was cancelled, so" in page, main_buttons(page)) == (True, ["Review texts"])
    submit(admin_client, reverse("admin:study_review", args=[run.study_id]), approve_rest="")
    command("open_study", "check")
    study = Study.objects.get()
    assert (study.status, study.drafted_texts.count(), study.pairs.count()) == ("open", 5, 4)
    assert len(model.requests) == 5


def test_check_the_texts_checks_those_of_its_own_queue(admin_client, model, moon, nudges):
    study = start(*VALIDATE, improved(model, "--kpi", "persuasiveness").pk).study
    for claim in moon.claims.all():
        Source.objects.create(claim=claim, title="Log", passage="The Moon is rock.")
    CounterNarrative.objects.filter(drafted_for=None, key="1").update(status="pending")
    pending = CounterNarrative.objects.filter(status="pending")
    queues = {
        f"{reverse('admin:review_queue')}?topic=moon": pending.filter(drafted_for=None),
        reverse("admin:study_review", args=[study.pk]): pending.filter(drafted_for=study),
    }
    for queue, texts in queues.items():
        form = link(admin_client.get(queue).text, "Check the texts")
        submit(admin_client, form, model=study.runs.get().profile_id)
        checked = TextChecksInputs.of(Run.objects.first()).texts
        assert {text.pk for text in checked} == {text.pk for text in texts} != set()
    everything = command("check_texts", "--topic", "moon", "--model", "fake")
    assert len(TextChecksInputs.of(Run.objects.get(pk=everything)).texts) == 2 + 8
