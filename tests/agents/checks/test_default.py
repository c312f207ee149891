"""Where the toxicity gate is on without being asked for, and the way on if its model fails."""

import subprocess
import sys

import pytest

from agents.kinds.refinement.form import RefinementForm
from agents.kinds.safety.form import TopicSafetyForm
from agents.models import ModelProfile, Run
from agents.pretrained import ModelUnavailable
from agents.runs.next_steps import launch_url
from annotation.models import CounterNarrative
from cnstudy.api.launch_options import filled_in
from tests.agents.checks.deciding import finish, methods, stalled
from tests.agents.languages.test_writing import speak
from tests.agents.runs.driving import SHORT, refine, report
from tests.agents.studying import start
from tests.forms import fields_of, submit

pytestmark = pytest.mark.usefixtures("lone_persona", "nudges")

TOXIC_BERT = "unitary/toxic-bert"
REFINE = ("refine", "--topic", "moon", *SHORT)


@pytest.fixture(autouse=True)
def as_installed(settings, monkeypatch):
    settings.TOXICITY_GATE = True
    monkeypatch.setattr("agents.kinds.forms.models_installed", lambda: True)


@pytest.fixture
def offered(admin_client):
    def value(kind="refinement", **query):
        page = admin_client.get(launch_url(kind, **(query or {"topic": "moon"})))
        return fields_of(page.text)["toxicity"][0]

    return value


def launched(client, profile, kind="refinement", **changes):
    chosen = ModelProfile.objects.get(name=profile).pk
    submit(client, launch_url(kind, topic="moon"), model=chosen, **changes)
    return Run.objects.first().inputs["checks"]["toxicity_model"]


@pytest.mark.parametrize(
    ("language", "name"), [("", TOXIC_BERT), ("fr", "multilingual"), ("he", "")]
)
def test_the_form_fills_in_a_model_that_reads_the_topic(model, offered, language, name):
    speak(language)
    assert (offered(), offered("checks")) == (name, name)


def test_it_is_off_without_the_extra_or_where_the_server_says_so(
    model, offered, settings, monkeypatch
):
    settings.TOXICITY_GATE = False
    assert offered() == ""
    settings.TOXICITY_GATE = True
    monkeypatch.setattr("agents.kinds.forms.models_installed", lambda: False)
    assert offered() == ""


def test_looking_for_the_extra_does_not_import_it():
    script = (
        "import sys, agents.pretrained as p; p.models_installed(); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_commands_and_the_api_keep_their_defaults(model, moon, offered):
    assert refine(*SHORT).inputs["checks"]["toxicity_model"] == ""
    assert filled_in(RefinementForm(topic=moon), {}).get("toxicity", "") == ""
    assert offered() == TOXIC_BERT
    CounterNarrative.objects.update(condition="ours")
    assert filled_in(TopicSafetyForm(topic=moon), {})["toxicity"] == "original"
    assert offered("safety") == TOXIC_BERT


def test_a_rehearsal_downloads_nothing_unasked(model, admin_client, offered):
    assert launched(admin_client, "fake") == TOXIC_BERT
    assert launched(admin_client, "fake", toxicity="") == ""
    assert launched(admin_client, "dry", toxicity="unbiased") == "unbiased"
    assert launched(admin_client, "dry") == ""
    # These texts are real, whichever model is chosen.
    every_text = {"statuses": "approved", "in_queue": []}
    assert launched(admin_client, "dry", "checks", **every_text) == TOXIC_BERT
    ModelProfile.objects.update(provider="rehearsal")
    assert (offered(), offered("checks")) == ("", "")


def test_a_clone_keeps_the_choice_unless_it_was_a_rehearsals(model, offered):
    runs = (
        refine(*SHORT, foreground=False),
        refine(*SHORT, "--toxicity", "original", foreground=False),
        refine(*SHORT, model="dry", foreground=False),
    )
    assert [offered(clone=run.pk) for run in runs] == ["", "original", TOXIC_BERT]


def test_after_a_trial_the_default_is_found_again_and_a_choice_is_kept(
    model, admin_client, offered
):
    ModelProfile.objects.filter(name="fake").update(provider="rehearsal")
    launched(admin_client, "dry", trial="1")
    ModelProfile.objects.filter(name="fake").update(provider="openai-compatible")
    assert offered(after_trial=Run.objects.first().pk) == TOXIC_BERT
    for chosen in ("", "unbiased"):
        launched(admin_client, "fake", trial="1", toxicity=chosen)
        assert offered(after_trial=Run.objects.first().pk) == chosen


def test_the_estimate_says_where_a_real_models_texts_will_go_unchecked(model, admin_client):
    def warns(profile, url, **changes):
        chosen = ModelProfile.objects.get(name=profile).pk
        page = submit(admin_client, url, model=chosen, estimate="1", **changes).text
        assert "Up to " in page
        return "No text will be checked for toxicity" in page

    first = launch_url("refinement", topic="moon")
    assert not warns("fake", first)
    assert not warns("dry", first)
    assert warns("fake", first, toxicity="")
    ungated = refine(*SHORT).pk
    assert warns("fake", launch_url("refinement", clone=ungated))
    assert warns("fake", launch_url("simulation", parent=ungated))
    assert not warns("fake", launch_url("safety", parent=ungated))


@pytest.fixture
def network(monkeypatch):
    """The classifier loads while this list holds anything."""
    up = []

    def classify(classifier, name, texts):
        if not up:
            raise ModelUnavailable(f"The toxicity model {name} could not be loaded: no network.")
        return [{"toxicity": 0.1} for _ in texts]

    monkeypatch.setattr("agents.checks.gates.classify", classify)
    return up


def test_after_a_failed_download_the_run_can_go_on_without_the_model(model, network, offered):
    run = stalled(*REFINE, "--toxicity", TOXIC_BERT)
    assert ("no network" in run.message, model.requests) == (True, [])
    found = report(finish(run))
    assert (len(model.requests), found["generators"][0]["checked"]) == (len(run.calls.all()), False)
    assert "Toxicity was not checked, since its classifier could not be loaded." in methods(run)
    assert "A text failed if its toxicity" not in methods(run)
    assert start("simulate", "--from-run", run.pk, "--texts-each", 1).status == "done"
    assert offered(clone=run.pk) == TOXIC_BERT


def test_or_it_tries_the_download_again(model, network):
    run = stalled(*REFINE, "--toxicity", TOXIC_BERT)
    network.append("up")
    start("resume", run.pk, model=None)
    assert (run.stalls.exists(), report(run)["generators"][0]["checked"]) == (False, True)


def test_a_run_that_has_begun_keeps_one_rule_for_all_its_texts(model, network):
    network.append("up")
    run = stalled(*REFINE, "--toxicity", TOXIC_BERT, "--budget-calls", 3)
    network.clear()
    stalled("resume", run.pk, "--budget-calls", 99, model=None)
    run.refresh_from_db()
    assert ("no work is lost" in run.message, run.stalls.exists()) == (True, False)
