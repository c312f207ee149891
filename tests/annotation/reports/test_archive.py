import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.urls import reverse

from annotation.exports import rows as exports
from annotation.exports.rows import assignment_rows
from annotation.imports.judgments import import_judgments
from annotation.imports.texts import import_texts
from annotation.reports.study_report import study_report
from annotation.studies.participants import exclude
from tests.factories import Annotator, attentively, command, make_study, record_answers


@pytest.fixture
def study(client, topic):
    study = make_study(topic, seed=7, pairs_per_claim=5, check_pairs=1, background_questions="Town")
    for person in study.participants.all():
        annotator = Annotator(client, person).consent()
        annotator.post({"briefed": "yes"})
        annotator.post(annotator.answers() | {"comment": "I am Wilhelmina"})
        record_answers(person, choose=attentively)
    study.participants.update(prolific_id="5f3a9c", background={"Town": "Ystad"})
    return study


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_archive_repeats_the_study_and_names_nobody(admin_client, study):
    response = admin_client.get(reverse("admin:study_archive", args=[study.pk]))
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    private = ["Wilhelmina", "Ystad", "5f3a9c", *study.participants.values_list("token", flat=True)]
    assert not [word for word in private if word.encode() in b"".join(files.values())]
    described = {(row["file"], row["column"]) for row in table(files["codebook.csv"])}
    tables = [name[:-4] for name in files if name.endswith(".csv") and name != "codebook.csv"]
    assert described == {
        (name, column) for name in tables for column in table(files[f"{name}.csv"])[0]
    }

    copy = import_judgments(files["judgments.csv"], "j.csv", "copy").study
    report = study_report(copy, ["rankings"]).to_dict()
    assert report["rankings"] == json.loads(files["report.json"])["rankings"]

    design = json.loads(files["design.json"])
    topic = import_texts(files["texts.csv"], "t.csv", "again").topic
    settings = ("seed", "annotator_count", "pairs_per_claim", "allocation", "check_pairs")
    again = make_study(topic, "again", **{name: design[name] for name in settings})
    shown = ("annotator", "claim", "left", "right", "pair_type")
    redrawn, original = assignment_rows(again), table(files["assignments.csv"])
    assert [[r[c] for c in shown] for r in redrawn] == [[r[c] for c in shown] for r in original]


@pytest.mark.postgresql
def test_an_archive_s_report_and_rows_agree_whatever_changes_meanwhile(
    transactional_db, study, tmp_path, monkeypatch, undrawn
):
    rows = exports.assignment_rows

    def exclude_one():
        exclude(study.participants.first(), "Meanwhile")
        connection.close()

    def rows_during_an_exclusion(study):
        with ThreadPoolExecutor(1) as other:
            other.submit(exclude_one).result()
        return rows(study)

    before = study_report(study, ["rankings"]).to_dict()["rankings"]
    monkeypatch.setattr("annotation.reports.archive.assignment_rows", rows_during_an_exclusion)
    command("export_study", "trial", "--output", tmp_path / "study.zip")
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        assert {row["excluded"] for row in table(archive.read("judgments.csv"))} == {"0"}
        assert json.loads(archive.read("report.json"))["rankings"] == before
    assert study_report(study, ["rankings"]).to_dict()["rankings"] != before


def test_the_codebook_explains_every_column_of_every_export(study):
    rows = list(csv.DictReader(command("export_codebook", "trial").splitlines()))
    for name in ("judgments", "assignments", "annotators", "feedback", "revisions"):
        header = next(csv.reader(command(f"export_{name}", "trial").splitlines()))
        assert [row["column"] for row in rows if row["file"] == name and row["meaning"]] == header
