import csv
import json
from collections import Counter

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.urls import reverse

from agents.models import Generation, Run
from annotation.errors import InputError
from annotation.models import Assignment, Pair, Study
from annotation.studies.life_cycle import delete_study, open_study
from annotation.studies.review import review_texts
from tests.agents.runs.driving import SMALL, refine, scored_by
from tests.factories import Annotator, command, make_study, record_answers
from tests.forms import submit

pytestmark = pytest.mark.usefixtures("lone_persona")


def build(run, *options, model="fake"):
    arguments = ["check", "--from-run", run.pk, "--model", model, "--annotators", 2]
    command("build_validation", *arguments, "--foreground", *options)
    return Study.objects.get(slug="check")


def improved(model, *options):
    model.edit = scored_by(lambda version: 20 * version)
    return refine(*(options or SMALL), "--iterations", 2, "--no-confirm")


def study_report():
    return json.loads(command("report", "check", "--sections", "validation"))


@pytest.mark.parametrize("kind", ["validation", "gap-validation"])
def test_the_admin_gives_each_study_a_new_seed_and_commands_keep_theirs(model, admin_client, kind):
    run = improved(model)
    address = f"{reverse('admin:run_launch', args=[kind])}?parent={run.pk}"
    submit(admin_client, address)
    first = Study.objects.get()
    submit(admin_client, address.replace(f"parent={run.pk}", f"clone={first.runs.get().pk}"))
    assert len({0, *Study.objects.values_list("seed", flat=True)}) == 3
    assert build(run).seed == 0


def test_a_copy_of_a_validation_shares_its_reviewed_texts(model):
    study = build(improved(model))
    with pytest.raises(CommandError, match="Review them first"):
        command("copy_study", "check", "again")
    review_texts(study.drafted_texts.all(), "approved", None)
    command("copy_study", "check", "again")
    command("open_study", "again")
    record_answers(Study.objects.get(slug="again").participants.first())
    rows = json.loads(command("report", "again", "--sections", "validation"))["validation"]
    assert {row["pair_type"] for row in rows} == {"high", "low"}


def test_each_generator_gives_four_mixed_pairs_and_four_alike(model):
    study = build(improved(model, "--claim", "1"))
    assert study.status == "draft"
    assert set(study.drafted_texts.values_list("status", "origin")) == {("pending", "generated")}
    for kpi in study.topic.kpis.all():
        pairs = study.pairs.filter(kpi=kpi)
        kinds = Counter((p.pair_type, p.first.text[:9], p.second.text[:9]) for p in pairs)
        assert kinds == {
            ("high", "Version 1", "Version 2"): 4,
            ("low", "Version 1", "Version 1"): 2,
            ("low", "Version 2", "Version 2"): 2,
        }
        assert set(Counter(t for p in pairs for t in (p.first_id, p.second_id)).values()) == {2}
    golds = Pair.objects.exclude(gold=None)
    assert Counter(golds.values_list("gold__condition", "gold__generation__prompt__guidance")) == {
        ("refined", "Version 2"): 12
    }


def test_no_text_reaches_an_annotator_before_approval(moon, model):
    study = build(improved(model))
    with pytest.raises(InputError, match="await review: 8"):
        open_study(study)
    assert not Assignment.objects.exists()

    rejected = study.drafted_texts.first()
    review_texts(study.drafted_texts.filter(pk=rejected.pk), "rejected", None)
    review_texts(study.drafted_texts.exclude(pk=rejected.pk), "approved", None)
    open_study(study)
    assert Assignment.objects.count() == 12
    assert rejected.pk not in {
        pk for row in Assignment.objects.values_list("left", "right") for pk in row
    }
    assert "2 of 8 pairs were never shown" in " ".join(study_report()["warnings"])
    assert not make_study(moon).pairs.filter(first__drafted_for=study).exists()


@pytest.mark.parametrize(
    ("choose", "accuracy"),
    [
        (lambda left, right: "A" if left > right else "B", 1),
        (lambda left, right: "A" if left < right else "B", 0),
        (lambda left, right: "A", 0.5),
    ],
    ids=["prefers refined", "prefers initial", "always left"],
)
def test_judged_pairs_give_the_planted_accuracy(client, model, choose, accuracy):
    study = build(improved(model), "--approve")
    for participant in study.participants.all():
        annotator = Annotator(client, participant).consent()
        assert [name for name in annotator.answers() if "choice" in name] == [
            "choice_persuasiveness"
        ]
        record_answers(participant, choose=choose)
    [high] = [row for row in study_report()["validation"] if row["pair_type"] == "high"]
    assert (high["n"], high["accuracy"]) == (8, accuracy)


def test_an_unchanged_prompt_makes_pairs_but_no_accuracy(model):
    study = build(refine(*SMALL, "--iterations", 1), "--approve")
    assert list(study.pairs.values_list("note", "gold")) == [("unchanged prompt", None)] * 8
    record_answers(study.participants.first())
    assert all(row["accuracy"] is None for row in study_report()["validation"])


def test_disjoint_allocation_shares_out_the_pairs(model):
    build(improved(model), "--approve", "--allocation", "disjoint")
    assert Assignment.objects.values("pair").distinct().count() == Assignment.objects.count() == 8
    shares = Counter(Assignment.objects.values_list("participant", "pair__pair_type"))
    assert set(shares.values()) == {2}


def test_many_disjoint_annotators_each_get_both_kinds_of_pair(model):
    build(improved(model, "--claim", "1"), "--approve", "--allocation=disjoint", "--annotators=8")
    kinds = set(Assignment.objects.values_list("participant", "pair__pair_type"))
    assert len(kinds) == 8 * 2


@pytest.mark.parametrize(("refiner", "writer"), [("dry", "fake"), ("fake", "dry")])
def test_a_rehearsal_at_either_stage_labels_everything(client, model, refiner, writer):
    study = build(refine(*SMALL, "--iterations", 1, model=refiner), "--approve", model=writer)
    participant = study.participants.first()
    assert "Rehearsal: this is a dry run" in Annotator(client, participant).consent().page()
    record_answers(participant)
    assert study_report()["rehearsal"] is True
    for export in ("export_judgments", "export_assignments"):
        rows = csv.DictReader(command(export, "check").splitlines())
        assert {row["rehearsal"] for row in rows} == {"1"}


def test_a_model_that_repeats_itself_pauses_with_no_half_made_pairs(model):
    run = improved(model)
    model.edit = lambda request, content: {"reply": "The same again."}
    with pytest.raises(CommandError, match="repeated an earlier reply"):
        build(run)
    study = Study.objects.get()
    assert (study.status, study.pairs.count(), Generation.objects.count()) == ("building", 0, 0)

    model.edit = lambda request, content: content
    command("resume", Run.objects.first().pk, "--foreground")
    assert study.pairs.count() == 8


def test_deleting_the_draft_takes_its_texts_and_keeps_the_calls(moon, model):
    delete_study(build(improved(model)))
    assert moon.claims.first().texts.count() == 6
    assert Run.objects.first().calls.count() == 8


def test_an_unfinished_run_or_a_reworded_claim_is_refused(moon, model, nudges):
    with pytest.raises(CommandError, match="needs a refinement that is done"):
        build(refine(*SMALL, foreground=False))
    run = improved(model)
    moon.claims.update(text="The Moon is made of chalk.")
    with pytest.raises(CommandError, match="reworded since run"):
        build(run)
    assert not Study.objects.exists()


def test_a_claim_is_frozen_once_texts_answer_it(model):
    claim = build(improved(model)).claims.get()
    claim.text = "The Moon is made of chalk."
    with pytest.raises(ValidationError, match="replies that a model wrote"):
        claim.save()


def test_too_many_disjoint_annotators_are_refused_before_any_call(model):
    run = improved(model)
    model.requests.clear()
    with pytest.raises(CommandError, match="8 pairs, too few to share among 9"):
        build(run, "--approve", "--allocation=disjoint", "--annotators=9")
    assert (model.requests, Study.objects.count()) == ([], 0)


def test_a_study_that_cannot_open_is_left_as_a_draft(model, monkeypatch):
    def refuse(study, allocate):
        raise InputError("Too few pairs.")

    monkeypatch.setattr("agents.kinds.refinement.follow_up.drafts.open_study", refuse)
    with pytest.raises(CommandError, match="Too few pairs"):
        build(improved(model), "--approve")
    assert Study.objects.get().status == "draft"
    monkeypatch.setattr("agents.kinds.refinement.follow_up.drafts.open_study", open_study)
    command("resume", Run.objects.first().pk, "--foreground")
    assert Study.objects.get().status == "open"


def test_texts_by_another_model_are_reported(model):
    study = build(improved(model), model="dry")
    warnings = json.loads(command("run_report", study.runs.get().pk))["warnings"]
    assert "refined with fake-1 (openai-compatible), but" in " ".join(warnings)
