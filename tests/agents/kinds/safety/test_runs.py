import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from agents.kinds.safety.corpora import read_corpus
from agents.models import Run
from agents.runs.next_steps import launch_url
from annotation.errors import InputError
from tests.agents.runs.driving import SMALL, report
from tests.agents.studying import csv_bytes, improved, start, table, with_faults
from tests.factories import command
from tests.forms import submit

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
