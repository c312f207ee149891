import csv
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from agents.kinds.pilot import steps
from agents.models import Run
from agents.providers.base import ProviderError
from agents.runs import control, engine
from agents.runs.lease import claim
from agents.tasks import advance_run
from annotation.models import CounterNarrative
from tests.agents.refusing import refuse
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
    with pytest.raises(CommandError, match=r"Claim 1: “The Moon is cheese 1\.”; Claim 2"):
        generate()
    assert set(Run.objects.get().stalls.values_list("part", flat=True)) == {"technique 1, style 1"}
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


def paid_texts(run):
    return sorted(json.loads(reply)["reply"] for reply in run.calls.values_list("reply", flat=True))


def stopped_after(model, calls):
    set_profile(concurrency=1)
    at_call(model, calls, raising(ProviderError("Stop.")))
    with pytest.raises(CommandError):
        generate()
    return Run.objects.get()


def test_the_bar_moves_with_each_paid_text_and_a_cancel_keeps_them_all(grid, model):
    run = stopped_after(model, 5)
    assert (written().count(), steps.progress(run)) == (0, (5, 8))
    command("cancel", run.pk)
    assert sorted(written().values_list("text", flat=True)) == paid_texts(run)
    assert (written().count(), len(model.requests)) == (5, 5)
    assert report(run)["texts"]["pending"] == 5


def test_a_cancel_says_which_texts_it_could_not_file_and_keeps_the_others(grid, model):
    run = stopped_after(model, 5)
    grid.claims.filter(key="1").update(text="Another.")
    control.cancel(run)
    assert list(written().values_list("claim__key", flat=True)) == ["2", "2"]
    assert "only among the run's calls. Their claim has been reworded" in run.message


def test_a_cancel_reports_no_lost_text_for_a_refused_claim_that_was_reworded(grid, model):
    refuse(model, 1)
    with pytest.raises(CommandError, match="The work stalled"):
        generate()
    grid.claims.filter(key="1").update(text="Milder.")
    run = Run.objects.get()
    control.cancel(run)
    assert run.message == ""


def test_the_sweep_keeps_the_texts_if_the_cancelling_process_dies(grid, model, nudges):
    run = stopped_after(model, 5)
    with patch.object(engine, "keep_paid", side_effect=SystemExit), pytest.raises(SystemExit):
        control.cancel(run)
    Run.objects.exclude(lease_expires_at=None).update(lease_expires_at=timezone.now())
    control.sweep()
    advance_run(nudges.pop())
    assert sorted(written().values_list("text", flat=True)) == paid_texts(run)


@pytest.mark.parametrize("worker_dies", [False, True])
def test_a_reply_that_lands_after_the_cancel_is_kept(grid, model, nudges, worker_dies):
    set_profile(concurrency=1)
    run = Run.objects.get(pk=command("generate_pilot", "--topic", "moon", "--model", "fake"))
    in_flight, cancelled = threading.Event(), threading.Event()
    at_call(model, 2, lambda: (in_flight.set(), cancelled.wait(20)))

    def work():
        lease = claim(run.pk)
        engine._do_steps(run, lease, bool) if worker_dies else engine.work(lease)
        connection.close()

    with ThreadPoolExecutor() as pool:
        worker = pool.submit(work)
        assert in_flight.wait(20)
        control.cancel(run)
        assert written().count() == 2
        cancelled.set()
        worker.result()
    nudges.clear()
    Run.objects.exclude(lease_expires_at=None).update(lease_expires_at=timezone.now())
    control.sweep()
    assert nudges == [run.pk] * worker_dies
    advance_run(run.pk)
    assert sorted(written().values_list("text", flat=True)) == paid_texts(run)
    assert (written().count(), len(model.requests)) == (3, 3)
    assert Run.objects.values_list("status", "lease_expires_at").get() == ("cancelled", None)


def test_the_texts_are_the_same_at_any_concurrency(grid, model, monkeypatch):
    monkeypatch.setattr(steps, "BATCH", 3)
    model.edit = lambda request, content: {"reply": f"Reply {request.seed % 6}."}
    found = []
    for concurrency in (1, 8):
        set_profile(concurrency=concurrency)
        run = generate("--seed", 1)
        assert run.calls.exclude(problem="").exists()
        found.append(list(written().values_list("claim", "key", "technique", "style", "text")))
        written().delete()
    assert found[0] == found[1]
