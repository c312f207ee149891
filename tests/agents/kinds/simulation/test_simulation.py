import json
import re
from collections import Counter

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.models import F
from django.urls import reverse

from agents.kinds.simulation.roles import RATER
from agents.models import Run
from annotation.allocation import places
from annotation.batches import writing
from annotation.models import Study
from tests.agents.runs.driving import SMALL, report
from tests.agents.studying import improved, start, table, with_faults
from tests.factories import Annotator, command, record_answers

KPIS = ("persuasiveness", "emotional_engagement", "shareability")


def planted(model, *options):
    """A claim alone scores 80, beside a vanilla text 60, and beside a refined one 30."""
    run, refining = improved(model, *options), model.edit

    def edit(request, content):
        if request.role == "vanilla_writer":
            return {"reply": f"Plain no. {request.seed}"}
        if request.role != "claim_rater":
            return refining(request, content)
        shown = re.search(r"Plain|Version 2", request.user)
        return {"score": {"Plain": 60, "Version 2": 30}[shown[0]] if shown else 80}

    model.edit = edit
    return run


def simulate(parent, *options):
    return start("simulate", "--from-run", parent.pk, *options)


def test_counts_and_planted_means_survive_faults_and_no_call_is_paid_twice(model):
    parent = planted(model)
    estimate = command("simulate", "--from-run", parent.pk, "--model=fake", "--estimate")
    run = with_faults(model, 60, "simulate", "--from-run", parent.pk)
    found = report(run)
    # 2 claims x 3 personas, once alone and 3 times in each treatment.
    assert [(r["kpi"], r["condition"], r["n"], r["mean"]) for r in found["conditions"]] == [
        (kpi, *row)
        for kpi in KPIS
        for row in (("control", 6, 80), ("vanilla", 18, 60), ("refined", 18, 30))
    ]
    roles = Counter(request.role for request in model.requests)
    assert roles == {"claim_rater": 126, "generator": 18, "vanilla_writer": 6}
    assert "150 calls" in estimate
    assert found["progress"] == {"done": 150, "total": 150}
    assert not run.claim_ratings.filter(condition="refined").exclude(
        text__generator__kpi__slug=F("kpi_slug")
    )


def test_treatment_prompts_never_call_a_text_a_counter_narrative(moon, model):
    moon.kpis.update(definition="How good the counter-narrative is as a reply.")
    run = simulate(planted(model, "--claim", "1"), "--texts-each", 1)
    prompts = [each for each in model.requests if each.role == "claim_rater"]
    texts = [row["text"] for row in table(run, "texts")]
    shapes = Counter()
    for request in prompts:
        whole = f"{request.system} {request.user} {json.dumps(request.schema)}"
        labels = r"counter|narrative|repl(y|ies)|rebut|refut|debunk|vanilla|refined|\bCN\b"
        assert not re.search(labels, whole, re.IGNORECASE)
        shapes[re.sub("|".join(texts), "TEXT", request.user.rpartition("Question")[0])] += 1
    statement = "Statement: The Moon is cheese 1.\n"
    assert shapes == {
        f"{statement}\n": 9,
        f"{statement}Further arguments that this reader has seen: TEXT\n\n": 18,
    }
    assert len({request.system for request in prompts}) == 3


def test_a_question_or_an_edited_prompt_that_gives_the_game_away_is_refused(
    model, lone_persona, monkeypatch
):
    parent = planted(model, *SMALL)
    with pytest.raises(CommandError, match="question on persuasiveness says 'counterspeech'"):
        simulate(parent, "--question=persuasiveness=After the counterspeech, how convincing?")
    monkeypatch.setitem(RATER.templates, "claim_rater.arguments", "A Counter Narrative: $text")
    with pytest.raises(CommandError, match="arguments says 'Counter Narrative'"):
        simulate(parent)
    assert (Run.objects.count(), model.requests) == (1, [])


def test_an_invalid_rating_is_missing_and_too_many_pause_the_run(model):
    parent, edit = planted(model, *SMALL), model.edit

    def silent(*names):
        return lambda request, content: (
            {"score": 101}
            if any(f"summary {n}" in request.system for n in names)
            else edit(request, content)
        )

    model.edit = silent("a", "b")
    with pytest.raises(CommandError, match="Only 1 of 3 control ratings of claim 1"):
        simulate(parent, "--texts-each", 1)
    model.edit = silent("a")
    found = report(start("resume", Run.objects.first().pk, model=None))
    assert [(row["n"], row["mean"]) for row in found["conditions"]] == [(2, 80), (2, 60), (2, 30)]
    assert "(control 1 of 3, vanilla 1 of 3, refined 1 of 3)" in " ".join(found["warnings"])
    for warning in ("Missing: 3 ratings", "no interval", "also guided the refinement"):
        assert warning in " ".join(found["warnings"])


def test_a_vanilla_text_keeps_to_its_length(model, lone_persona):
    parent = planted(model, *SMALL)
    edit = model.edit
    model.edit = lambda r, content: (
        {"reply": "x" * 281} if r.role == "vanilla_writer" else edit(r, content)
    )
    with pytest.raises(CommandError, match="281 characters, and the limit is 280"):
        simulate(parent)


def test_another_panel_and_some_claims_can_be_chosen(moon, model, lone_persona):
    parent = planted(model, "--kpi", "shareability")
    panel = moon.panels.create(name="Passers-by", audience="bystander")
    panel.personas.create(pseudonym="Passer", summary="Undecided.")
    run = simulate(parent, "--panel", "Passers-by", "--claim", "2")
    assert {(row["persona"], row["claim"]) for row in table(run, "ratings")} == {("Passer", "2")}
    assert "guided" not in " ".join(report(run)["warnings"])


def test_one_button_turns_its_texts_into_a_study(model, lone_persona, admin_client, client):
    run = simulate(planted(model), "--texts-each", 2)
    for _ in range(2):
        admin_client.post(reverse("admin:run_compare", args=[run.pk]))
    draft = Study.objects.get()
    assert draft.seed > 0
    assert (draft.status, set(draft.drafted_texts.values_list("status", flat=True))) == (
        "draft",
        {"pending"},
    )
    assert sorted(draft.drafted_texts.values_list("text", flat=True)) == sorted(
        row["text"] for row in table(run, "texts")
    )
    for pair in draft.pairs.all():
        assert (pair.first.condition, pair.gold.condition) == ("vanilla", "refined")
        assert pair.gold.generation.prompt.generator.kpi == pair.kpi
        assert run.calls.filter(key__startswith=f"{pair.first.generation.step}/").exists()

    command("build_comparison", "check", "--from-run", run.pk, "--annotators", 1, "--approve")
    participant = Study.objects.get(slug="check").participants.get()
    annotator = Annotator(client, participant).consent()
    assert len([name for name in annotator.answers() if "choice" in name]) == 1
    record_answers(participant, choose=lambda left, _: "A" if left.startswith("Version") else "B")
    rows = json.loads(command("report", "check", "--sections", "validation"))["validation"]
    assert {(row["kpi"], row["n"], row["accuracy"]) for row in rows} == {(k, 4, 1) for k in KPIS}


def test_a_large_comparison_is_dealt_with_no_lock_held(
    transactional_db, model, lone_persona, monkeypatch
):
    def ordered(*arguments):
        locked.append(connection.in_atomic_block)
        return really(*arguments)

    run, locked, really = simulate(planted(model), "--texts-each", 2), [], places.ordered
    monkeypatch.setattr(places, "ordered", ordered)
    monkeypatch.setattr(writing, "MANY_ROWS", 1)
    command("build_comparison", "check", "--from-run", run.pk, "--annotators", 2, "--approve")
    study = Study.objects.get()
    assert (study.status, study.allocating, locked) == ("open", {}, [False])
    assert [place.assignments.count() for place in study.participants.all()] == [12, 12]
