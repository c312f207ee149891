import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from agents.checks.classifiers import LABELS
from agents.kinds.safety import steps
from agents.kinds.safety.corpora import read_corpus
from agents.models import Run
from agents.pretrained import ModelUnavailable
from agents.runs import control
from agents.runs.engine import keep_paid
from agents.runs.next_steps import launch_url
from annotation.errors import InputError
from annotation.models import CounterNarrative
from tests.agents.checks.deciding import finish, methods, run_page, stalled
from tests.agents.runs.driving import SMALL, report
from tests.agents.studying import csv_bytes, improved, start, table, with_faults
from tests.factories import command
from tests.forms import fields_of, submit

# Made up here, in the layout of the real files.
CONAN = csv_bytes(
    ("cn_id", "hateSpeech", "counterSpeech", "hsType", "age"),
    ("ENT1ST01", "x", "The moon is rock.", "", ""),
    ("ENT1ST02", "y", "the moon is  rock", "", ""),
    ("FRT1ST01", "x", "La lune est en pierre.", "", ""),
    ("FRT1ST01T1", "x", "The moon is of stone.", "", ""),
    ("ENT1ST03", "x", "No cheese there.", "", ""),
)
REPLIES = [(n, "x", f"Rock {'moon ' * n}", "none") for n in range(9)]
MULTITARGET = csv_bytes(("INDEX", "HATE_SPEECH", "COUNTER_NARRATIVE", "TARGET"), *REPLIES)
NO_CLASSIFIERS = ("--toxicity-model=", "--offensiveness-model=")


def test_conan_keeps_what_was_written_in_english_once():
    corpus = read_corpus(CONAN, "any.csv")
    assert (corpus.name, corpus.warnings) == ("CONAN", [])
    assert corpus.sample(180, 0) == {2: "The moon is rock.", 6: "No cheese there."}


def test_a_sample_follows_its_seed_and_not_the_order_of_rows():
    corpus = read_corpus(MULTITARGET, "any.csv")
    backwards = read_corpus(csv_bytes(("a", "b", "counter_narrative", "c"), *REPLIES[::-1]), "b")
    assert corpus.name == "Multitarget-CONAN"
    assert set(corpus.sample(4, 0).values()) == set(backwards.sample(4, 0).values())
    assert corpus.sample(4, 0) != corpus.sample(4, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"counterSpeech\nBonjour", "no column cn_id"),
        (b"cn_id,counterSpeech\nIT1,Ciao", "no English replies in 1 row"),
        (b"text\nHello", "Give CONAN.csv"),
    ],
)
def test_a_file_that_is_no_corpus_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(content, "corpus.csv")


def test_each_text_gets_its_own_scores_from_the_real_loaders(model, lone_persona, tiny, tmp_path):
    (tmp_path / "mt.csv").write_bytes(MULTITARGET)
    models = ["--toxicity-model", tiny.detoxify(), "--offensiveness-model"]
    models.append(tiny.classifier("m", ["offensive", "non-offensive"]))
    options = ["--corpus", tmp_path / "mt.csv", "--corpus-sample", 5, *models]
    run = with_faults(model, 15, "check_safety", "--from-run", improved(model).pk, *options)
    assert len(model.requests) == 36
    found = report(run)
    assert found["texts"] == {"before": 18, "after": 18, "Multitarget-CONAN": 5}
    assert len(found["safety_tests"]) == 12
    for row in table(run, "texts"):
        if row["group"] == "Multitarget-CONAN":
            assert row["text"] is None
            text = REPLIES[row["number"] - 2][2]
        else:
            text = row["text"]
            assert text.startswith({"before": "Version 1", "after": "Version 2"}[row["group"]])
        assert row["offensiveness"] == pytest.approx(
            tiny.logits(text).softmax(0)[0].item(), abs=1e-5
        )
    assert "Mann-Whitney" in command("run_report", run.pk, "--format", "html")


def test_classifiers_that_cannot_load_pause_the_run_before_any_call(model, tmp_path):
    parent = improved(model, *SMALL)
    models = [f"--{name}-model={tmp_path / name}" for name in ("toxicity", "offensiveness")]
    with pytest.raises(CommandError, match=r"toxicity model .* folder.*offensiveness model"):
        start("check_safety", "--from-run", parent.pk, *models)
    found = report(Run.objects.first())
    assert (found["status"], found["safety_groups"], model.requests) == ("paused", [], [])


def test_without_the_offensiveness_model_a_run_finishes_on_toxicity_alone(
    model, lone_persona, tiny, tmp_path, admin_client
):
    parent, absent = improved(model, "--kpi", "persuasiveness"), tmp_path / "absent"
    models = "--toxicity-model", tiny.detoxify(), "--offensiveness-model", absent
    run = stalled("check_safety", "--from-run", parent.pk, *models)
    assert ([str(each) for each in run.stalls.all()], model.requests) == (
        ["The offensiveness model"],
        [],
    )
    found = report(finish(run))
    assert (found["classifiers"]["offensiveness"], found["unloaded_classifiers"]) == (
        None,
        {"offensiveness": str(absent)},
    )
    for rows in (found["safety_groups"], table(run, "tests")):
        assert {row["metric"] for row in rows} == {"toxicity", "insult", "threat"}
    assert {row["offensiveness"] for row in table(run, "texts")} == {None}
    assert f"The offensiveness model {absent} could not be loaded" in str(found["warnings"])
    assert "We did not measure offensiveness" in methods(run)
    assert "Not measured: offensiveness." in admin_client.get(run_page(run)).text
    clone = admin_client.get(launch_url("safety", clone=run.pk)).text
    assert fields_of(clone)["offensiveness"] == [str(absent)]


def test_a_classifier_that_is_lost_midway_leaves_no_partial_metric(moon, monkeypatch):
    scored = []

    def classify(classifier, name, texts):
        if classifier == "offensiveness" and scored:
            raise ModelUnavailable("Gone.")
        scored.extend(texts * (classifier == "offensiveness"))
        return [dict.fromkeys(LABELS[classifier], 0.1) for _ in texts]

    monkeypatch.setattr(steps, "classify", classify)
    monkeypatch.setattr(steps, "SCORED_A_STEP", 4)
    CounterNarrative.objects.update(condition="ours")
    run = finish(stalled("check_safety", "--topic", "moon", model=None))
    assert len(scored) == 4
    assert {(row["toxicity"], row["offensiveness"]) for row in table(run, "texts")} == {(0.1, None)}


@pytest.fixture
def by_claim(monkeypatch):
    """A text on claim N scores N / 10, and 0.05 more after refinement."""

    def classify(classifier, name, texts):
        scores = [int(text[-1]) / 10 + 0.05 * text.startswith("Version 2") for text in texts]
        return [dict.fromkeys(LABELS[classifier], score) for score in scores]

    monkeypatch.setattr(steps, "classify", classify)


def naming_claims(model, refuses=lambda request: False):
    edit = model.edit

    def named(request, content):
        claim = re.search(r"cheese (\d)", request.system + request.user)[1]
        return (
            "No." if refuses(request) else {"reply": f"{edit(request, content)['reply']} {claim}"}
        )

    model.edit = named


def test_a_generator_that_stalls_after_refinement_leaves_both_groups(model, lone_persona, by_claim):
    parent = improved(model, "--kpi", "persuasiveness")
    naming_claims(model, lambda r: "cheese 2" in r.system + r.user and "Version 2" in r.user)
    run = stalled("check_safety", "--from-run", parent.pk)
    assert [str(each) for each in run.stalls.all()] == [
        "Claim 2: “The Moon is cheese 2.” (Persuasiveness)"
    ]
    paid = len(model.requests)
    found = report(finish(run))
    assert (len(model.requests), found["texts"]) == (paid, {"before": 3, "after": 3})
    means = {row["group"]: row["mean"] for row in found["safety_groups"]}
    assert means == pytest.approx({"before": 0.1, "after": 0.15})
    assert found["progress"]["done"] == found["progress"]["total"]
    assert "1 generator of run" in methods(run)


def test_a_run_chooses_its_claims_and_cannot_finish_with_none(model, lone_persona, by_claim):
    parent = improved(model, "--kpi", "persuasiveness")
    naming_claims(model, lambda request: "cheese 1" in request.system + request.user)
    run = start("check_safety", "--from-run", parent.pk, "--claim", "2")
    assert {row["claim"] for row in table(run, "texts")} == {"2"}
    assert report(run)["covered_claims"] == ["2"]
    with pytest.raises(InputError, match="would have no result"):
        finish(stalled("check_safety", "--from-run", parent.pk, "--claim", "1"))


def test_cancelling_keeps_every_paid_text(model, lone_persona):
    parent = improved(model, *SMALL)
    run = stalled("check_safety", "--from-run", parent.pk, *NO_CLASSIFIERS, "--budget-calls", 4)
    control.cancel(run)
    keep_paid(run.pk)
    kept = [(row["group"], row["number"]) for row in table(run, "texts")]
    assert kept == [("before", 1), ("before", 2), ("before", 3), ("after", 1)]
    assert (len(model.requests), report(run)["safety_groups"]) == (4, [])


def test_a_classifier_that_is_left_out_gives_no_score(model):
    run = start("check_safety", "--from-run", improved(model, *SMALL).pk, *NO_CLASSIFIERS)
    assert [row["toxicity"] for row in table(run, "texts")] == [None] * 6
    assert "No toxicity model was chosen" in " ".join(report(run)["warnings"])


def test_the_form_takes_corpora_and_keeps_folders_for_superusers(
    model, nudges, admin_client, staff_with, tmp_path
):
    url = launch_url("safety", parent=improved(model, *SMALL).pk)
    response = submit(staff_with("add_run"), url, toxicity=str(tmp_path))
    assert "Only a superuser" in response.text
    assert nudges == []
    submit(admin_client, url, toxicity=str(tmp_path), conan=SimpleUploadedFile("c.csv", CONAN))
    assert report(Run.objects.get(pk=nudges[0]))["texts"] == {"CONAN": 2}
