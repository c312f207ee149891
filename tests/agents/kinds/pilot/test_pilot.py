import csv
from collections import Counter

import pytest
from django.core.management import CommandError

from agents.kinds.pilot import steps
from agents.models import Run
from agents.providers.base import ProviderError
from annotation.models import CounterNarrative
from tests.agents.runs.driving import at_call, raising, report, set_profile
from tests.factories import command


@pytest.fixture
def grid(moon):
    """Two claims, two techniques and two styles."""
    moon.techniques.create(key="2", name="Question", definition="Ask.")
    moon.styles.create(key="2", name="Formal")
    return moon


def generate(*options, model="fake", topic="moon"):
    output = command("generate_pilot", "--topic", topic, "--model", model, "--foreground", *options)
    return Run.objects.get(pk=output.splitlines()[0])


def written():
    return CounterNarrative.objects.exclude(generation=None)


def test_the_papers_grid_is_390_texts_that_await_review(moon):
    command("load_topic", "war-narratives")
    set_profile("dry", concurrency=30)
    arguments = ["--topic", "war-narratives", "--model", "dry", "--estimate"]
    assert "Up to 390 calls" in command("generate_pilot", *arguments)
    result = report(generate(model="dry", topic="war-narratives"))
    assert (result["texts"]["written"], result["texts"]["pending"]) == (390, 390)
    assert len(set(written().values_list("claim", "technique", "style"))) == 390
    assert len(set(written().values_list("claim", "text"))) == 390
    assert set(written().values_list("origin", flat=True)) == {"rehearsal"}


def test_each_text_is_filed_under_what_its_prompt_asked_for(grid, model):
    def repeat_the_brief(request, content):
        return {"reply": " ".join(request.system.splitlines()[n] for n in (2, 4, 5))}

    model.edit = repeat_the_brief
    run = generate()
    for text in written():
        assert all(
            part in text.text for part in (text.claim.text, text.technique.name, text.style.name)
        )
    rows = list(csv.DictReader(command("run_report", run.pk, "--table", "texts").splitlines()))
    assert [row["id"] for row in rows] == ["7", "8", "9", "10"] * 2
    assert {(row["status"], row["edited"], row["rehearsal"]) for row in rows} == {
        ("pending", "0", "0")
    }


@pytest.mark.parametrize(
    ("first_try", "problem", "rejected"),
    [
        ("word " * 36, "It had 36 words, and the limit is 35.", 4),
        ("ANSWER 1-3!", "It repeated an earlier reply word for word.", 4),
        ("All four cells write this.", "It repeated an earlier reply word for word.", 3),
    ],
)
def test_a_long_or_repeated_text_is_asked_for_again(grid, model, first_try, problem, rejected):
    model.edit = lambda request, content: (
        content if problem in request.user else {"reply": first_try}
    )
    run = generate("--claim", 1)
    assert Counter(run.calls.values_list("problem", flat=True)) == {"": 4, problem: rejected}
    assert len(set(written().values_list("text", flat=True))) == 4
    assert len(model.requests) == 4 + rejected


def test_a_cell_that_fails_holds_up_no_other_and_is_retried(grid, model, monkeypatch):
    monkeypatch.setattr(steps, "BATCH", 3)
    model.edit = lambda request, content: (
        "no" if "Analogy" in request.system and "Playful" in request.system else content
    )
    with pytest.raises(CommandError, match="text-1/generator; text-5/generator"):
        generate()
    assert written().count() == 6
    model.edit = lambda request, content: content
    command("resume", Run.objects.get().pk, "--foreground")
    assert (written().count(), len(model.requests)) == (8, 8 + 2 * 3)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda topic: topic.claims.update(text="Another."), "change it back to: The Moon"),
        (lambda topic: topic.styles.filter(key="2").delete(), "Style 2 has been deleted"),
    ],
)
def test_no_text_is_filed_under_what_has_changed_since_the_launch(grid, model, spoil, cause):
    at_call(model, 1, raising(ProviderError("Stop.")))
    with pytest.raises(CommandError):
        generate()
    spoil(grid)
    with pytest.raises(CommandError, match=cause):
        command("resume", Run.objects.get().pk, "--foreground")
    assert not written().exists()
