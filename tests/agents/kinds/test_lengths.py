"""Overlong drafts and small contexts, in whole runs and their reports."""

import pytest
from django.core.management import CommandError

from agents.material.posts.importing import import_posts
from agents.models import Persona, Run
from agents.providers.base import ProviderError
from annotation.judging.flow import withdraw
from tests.agents.kinds.claims.conftest import embedded  # noqa: F401
from tests.agents.kinds.refinement.test_rounds import (
    WORDS,
    again,
    everything_stored,
    judged,  # noqa: F401
)
from tests.agents.reading import read
from tests.agents.runs.driving import SMALL, refine, report, set_profile
from tests.agents.studying import csv_bytes, improved, start

LONG = " ".join(["Rambling"] * 300)


def rambling(model, role, key):
    """It writes too much until it is shown its draft."""
    usual = model.edit

    def edit(request, content):
        if request.role == role and f"<draft>{LONG}</draft>" not in request.user:
            return content | {key: LONG}
        return usual(request, content)

    model.edit = edit


@pytest.mark.usefixtures("lone_persona")
def test_a_vanilla_draft_is_shortened_in_characters(model):
    parent = improved(model, *SMALL)
    rambling(model, "vanilla_writer", "reply")
    run = start("simulate", "--from-run", parent.pk, "--texts-each", 1)
    last = run.calls.filter(role="vanilla_writer").latest("pk")
    assert "2699 characters, and the limit is 280" in last.user
    assert "196 characters" in last.user
    assert run.simulation_texts.get(generator=None).text in last.reply
    assert "over its length limit (1 in all)" in read(run).methods


@pytest.mark.usefixtures("embedded")
def test_a_drafted_claim_is_shortened(model):
    rambling(model, "claim_drafter", "claim")
    run = start("extract_claims", "--topic", "moon")
    assert run.calls.count() == 2 * run.calls.filter(problem="").count() > 0
    # It counts the posts that support the claim, so it is shown them again.
    assert all("Posts:" in request.user for request in model.requests)


def test_a_personas_summary_is_shortened(model, moon):
    rows = [(name, f"{name}{n} a{name}{n} b{name}{n}") for name in "xy" for n in range(16)]
    import_posts(csv_bytes(("author", "text"), *rows), "authors.csv", moon)
    rambling(model, "profiler", "summary")
    start("build_personas", "Real", "--topic", "moon")
    summaries = Persona.objects.filter(panel__name="Real").values_list("summary", flat=True)
    assert ["Rambling" in each for each in summaries] == [False, False]


def test_a_draft_that_quotes_an_annotator_is_never_sent_back(judged, model):  # noqa: F811
    first, people = judged
    usual = model.edit
    model.edit = lambda request, content: (
        {"guidance": f"{WORDS}. {LONG}"} if request.role == "manager" else usual(request, content)
    )
    again(first)
    assert not any("<draft>" in request.user for request in model.requests)
    withdraw(people[0])
    assert "uncle" not in everything_stored()


def test_the_report_says_what_was_left_out_though_the_context_is_lifted_midway(model):
    def wordy(request, content):
        if request.role == "manager" and not lifted:
            raise ProviderError("Down.")
        if request.role == "evaluator":
            points = [f"Point {request.seed} {n}{' and more' * 10}" for n in range(3)]
            return {kpi: own | {"good": points, "bad": points} for kpi, own in content.items()}
        return content

    model.edit, lifted = wordy, False
    set_profile(context_tokens=1500)
    with pytest.raises(CommandError, match="Down"):
        refine(*SMALL, "--iterations", 2, "--no-confirm")
    set_profile(context_tokens=None)
    lifted = True
    run = start("resume", Run.objects.get().pk, model=None)
    trimmed, whole = (each for each in model.requests if each.role == "mediator")
    missing = whole.user.count(". Point") - trimmed.user.count(". Point")
    feedback = run.generators.get().iterations.get(number=1).feedback
    for slug, sides in feedback.items():
        for side, picked in sides.items():
            listed = trimmed.user.partition(f'"{slug}", {side} points:')[2].partition("\n\n")[0]
            assert all(point in listed for point in picked)
    for said in (read(run).methods, " ".join(report(run)["warnings"])):
        assert "1 of the mediator's 2 calls left out some of the panel's points" in said
        assert f"({missing} on average)" in said
