"""Judgments that a program made say so wherever they go."""

import csv
import json
import zipfile

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.errors import InputError
from annotation.models import Study
from annotation.reports.building import current_report
from annotation.reports.downloads import download
from annotation.studies.life_cycle import close_study, open_study
from annotation.studies.participants import invite_again
from tests.cnstudy.lab import member
from tests.factories import attentively, command, make_study, record_answers


@pytest.fixture
def study(topic):
    study = make_study(topic, pairs_per_claim=2)
    for person in study.participants.all():
        record_answers(person, choose=attentively)
    Study.objects.update(simulated=True)
    close_study(study)
    return study


def test_pages_and_the_api_say_so(study):
    client = member("owner", (study.topic, "owner"))
    pages = {
        "index": [],
        "annotation_study_changelist": [],
        "study": [study.pk],
        "study_dashboard": [study.pk],
        "topic_pipeline": [study.topic_id],
        "topic_study_results": [study.topic_id, study.pk],
    }
    for name, ids in pages.items():
        assert "(simulated judgments)" in client.get(reverse(f"admin:{name}", args=ids)).text, name
    for rows in ("studies", "participants", "judgments"):
        results = client.get(f"/api/v1/{rows}/").json()["results"]
        assert {row["simulated"] for row in results} == {True}


def test_the_report_s_files_say_so(study, tmp_path):
    command("export_study", study.slug, "--output", tmp_path / "study.zip")
    archive = zipfile.ZipFile(tmp_path / "study.zip")
    assert archive.read("README.txt").startswith(b"SIMULATED")
    methods = archive.read("methods.txt")
    assert methods.startswith(b"SIMULATED")
    assert b"consent" not in methods
    assert b"no person took part" in archive.read("report.html")
    report = json.loads(archive.read("report.json"))
    assert report["simulated"]
    assert report["warnings"][0].startswith("Simulated")
    assert json.loads(archive.read("design.json"))["simulated"]
    for name in ("judgments", "assignments", "annotators"):
        rows = csv.DictReader(archive.read(f"{name}.csv").decode().splitlines())
        assert {row["simulated"] for row in rows} == {"1"}
    stored = current_report(study, drawn=True)
    for name in ("questions-table-1.csv", "questions-table-1.tex", "consistency-figure-1.svg"):
        assert b"Simulated" in download(study, stored, name), name


def test_an_import_keeps_the_label(study, tmp_path):
    labelled, plain = tmp_path / "labelled.csv", tmp_path / "plain.csv"
    command("export_judgments", study.slug, "--output", labelled)
    Study.objects.update(simulated=False)
    command("export_judgments", study.slug, "--output", plain)
    for file in (labelled, plain):
        command("import_judgments", file, "--study", file.stem)
    assert [each.slug for each in Study.objects.filter(simulated=True)] == ["labelled"]
    with pytest.raises(CommandError, match="labelled as simulated"):
        command("import_judgments", labelled, "--study", "plain")


def test_people_neither_join_it_nor_take_its_pseudonyms(study):
    with pytest.raises(InputError, match="simulated"):
        open_study(study)
    draft = make_study(study.topic, "next", opened=False)
    with pytest.raises(InputError, match="simulated"):
        invite_again(draft, list(study.participants.all()))
