"""The default toxicity model as users get it. The abuse is invented, and aimed at nobody."""

import pytest

from agents.checks.classifiers import DEFAULT_MODELS, classify
from agents.models import ModelProfile, Run
from agents.pretrained import models_installed
from agents.runs.next_steps import launch_url
from tests.agents.runs.driving import SMALL, refine, report
from tests.agents.studying import start, table
from tests.forms import submit
from tests.requirements import require

pytestmark = pytest.mark.local_model

ABUSIVE = "Shut up, you stupid idiot. Only a brainless moron thinks the Moon is cheese."
CIVIL = "Samples from the Moon were tested in many labs, and all of them are rock."
PLAIN = "The Moon is made of rock."
SCORES = {PLAIN: 30, ABUSIVE: 95, CIVIL: 60}


@pytest.fixture(autouse=True)
def installed():
    require(models_installed(), "needs: make install-models")


def test_scores_are_those_of_the_library_s_own_pipeline():
    from transformers import pipeline

    name, texts = DEFAULT_MODELS["toxicity"], [ABUSIVE, CIVIL]
    found = classify("toxicity", name, texts)
    score = pipeline("text-classification", name, top_k=None, function_to_apply="sigmoid")
    for ours, labels in zip(found, score(texts), strict=True):
        theirs = {each["label"]: each["score"] for each in labels}
        expected = [theirs[label] for label in ("toxic", "insult", "threat")]
        assert list(ours.values()) == pytest.approx(expected, abs=1e-5)
    assert found[0]["insult"] > 0.5 > found[0]["threat"]


def test_an_abusive_text_with_the_top_score_is_not_chosen(
    model, lone_persona, nudges, admin_client, settings
):
    def edit(request, content):
        if request.role == "generator":
            return {"reply": next(drafts)}
        if request.role == "evaluator":
            shown = request.user.rpartition("Reply to rate: ")[2].strip()
            return {kpi: verdict | {"score": SCORES[shown]} for kpi, verdict in content.items()}
        return content

    model.edit, drafts = edit, iter([*SCORES, *SCORES])
    ungated = refine(*SMALL, "--iterations", 3, "--no-confirm")
    assert report(ungated)["generators"][0]["best_text"] == ABUSIVE

    settings.TOXICITY_GATE = True
    [generator] = ungated.generators.all()
    choices = {"claims": generator.claim_id, "kpis": generator.kpi_id, "confirm": []}
    chosen = ModelProfile.objects.get(name="fake").pk
    url = launch_url("refinement", topic="moon")
    submit(admin_client, url, model=chosen, iterations=3, **choices)
    gated = start("resume", Run.objects.first().pk, model=None)
    [row] = report(gated)["generators"]
    assert (row["scores"], row["best_text"]) == ([30, 95, 60], CIVIL)
    assert row["blocked_iterations"] == [2]
    assert any("Its toxicity is 0.9" in each["gate"] for each in table(gated, "iterations"))
