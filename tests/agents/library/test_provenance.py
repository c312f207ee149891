from dataclasses import replace
from itertools import count

import pytest

from agents.models import Generation, PromptVersion
from annotation.models import CounterNarrative
from annotation.studies.review import Decision, decide
from cnstudy.models import User
from tests.agents.library.reading import columns, exported
from tests.agents.runs.driving import SMALL
from tests.agents.studying import improved, start
from tests.factories import command

pytestmark = pytest.mark.usefixtures("lone_persona")


def written_by(run):
    keys = set(run.generations.values_list("text__key", flat=True))
    return [row for row in exported() if row["id"] in keys]


def test_a_pilot_text_names_its_run_model_editor_and_approver(model):
    turns, complete = count(1), model.complete
    # The first reply is invalid, so its model wrote nothing that was kept.
    model.edit = lambda request, content: content if model.requests else "No JSON."
    model.complete = lambda request: replace(complete(request), model=f"fake-{next(turns)}")
    run = start("generate_pilot", "--topic", "moon", "--claim", 1)
    assert written_by(run) == []

    text = Generation.objects.get().text
    editor = User.objects.create(username="rita")
    decide(text.claim, [Decision(text, "approved", "It is rock, as samples show.")], editor.pk)
    names = "ai_generated", "run", "model", "prompt_version", "edited", "approver"
    assert columns(written_by(run), *names) == [("yes", str(run.pk), "fake-2", "", "1", "rita")]
    assert columns(exported()[:1], *names) == [("unknown", "", "", "", "", "")]


def test_a_placeholder_is_labelled_as_one(moon):
    run = start("generate_pilot", "--topic", "moon", "--claim", 1, model="dry")
    CounterNarrative.objects.update(status="approved")
    assert columns(written_by(run), "ai_generated", "rehearsal") == [("placeholder", "1")]


def test_refined_texts_name_their_prompt_but_never_quote_it(model, admin_client):
    parent = improved(model, *SMALL, iterations=3)
    options = "--from-run", parent.pk, "--annotators", 1, "--approve"
    fresh = start("build_validation", "fresh", *options)
    gaps = start("build_gap_validation", "gaps", *options, model=None)
    PromptVersion.objects.update(guidance="Mention the quetzal.")

    assert {row["prompt_version"] for row in written_by(fresh)} == {"1", "3"}
    for made_by, writer in ((fresh, fresh), (gaps, parent)):
        rows = written_by(made_by)
        assert set(columns(rows, "run", "model", "prompt_run", "generator", "edited")) == {
            (str(writer.pk), "fake-1", str(parent.pk), "1", "0")
        }
        assert all(row["text"].startswith(f"Version {row['prompt_version']}") for row in rows)
    page = admin_client.get("/admin/annotation/topic/library/").text
    assert "Prompt 3 of generator 1" in page
    assert "quetzal" not in page + command("export_library", "--topic", "moon")


def test_a_vanilla_text_names_its_model_and_no_prompt(model):
    run = start("simulate", "--from-run", improved(model, *SMALL).pk)
    command("build_comparison", "both", "--from-run", run.pk, "--annotators", 1, "--approve")
    assert set(columns(written_by(run), "condition", "run", "model", "prompt_version")) == {
        ("vanilla", str(run.pk), "fake-1", ""),
        ("refined", str(run.pk), "fake-1", "2"),
    }
