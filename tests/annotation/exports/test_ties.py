"""Simulated ties in every export, and what importing them gives back."""

import csv
import io
import json
import random
import zipfile

import pytest
from jsonschema import Draft202012Validator
from openpyxl import load_workbook

from annotation.exports.rows import judgment_rows
from annotation.imports.judgments import import_judgments
from annotation.reports.archive import write_archive
from annotation.studies.monitoring import progress_of
from tests.annotation.test_exports import report
from tests.cnstudy.lab import member
from tests.factories import command, make_study, make_topic, record_answers

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    topic = make_topic(claims=2, texts=5)
    for text in topic.claims.first().texts.all() | topic.claims.last().texts.all():
        text.condition = "odd" if int(text.key) % 2 else "even"
        text.save()
    design = {"annotator_count": 3, "pairs_per_claim": 8, "allocation": "overlap"}
    study = make_study(topic, ties=True, check_pairs=1, repeat_pairs=2, **design)
    rng = random.Random(0)
    for person in study.participants.all():
        record_answers(person, choose=lambda left, right: rng.choice(["A", "B", "tie"]))
    return study


def answers(rows):
    return {(row["left_chosen"], row["chosen"] in ("", None)) for row in rows}


def table(text):
    return list(csv.DictReader(text.splitlines()))


def test_a_tie_is_a_half_and_no_text_and_imports_to_the_same_statistics(study, tmp_path):
    files = {ending: tmp_path / f"judgments.{ending}" for ending in ("csv", "jsonl", "xlsx")}
    for ending, path in files.items():
        command("export_judgments", "trial", "--output", path)
        result = import_judgments(path.read_bytes(), path.name, ending)
        assert (result.warnings, result.study.ties) == ([], True)
        assert list(judgment_rows(result.study)) == list(judgment_rows(study))
    header, *cells = load_workbook(files["xlsx"]).active.values
    numbers = {(1, False), (0, False), (0.5, True)}
    assert answers(dict(zip(header, row, strict=True)) for row in cells) == numbers
    assert answers(map(json.loads, files["jsonl"].read_text().splitlines())) == numbers
    written = {("1", False), ("0", False), ("0.5", True)}
    assert answers(table(files["csv"].read_text("utf-8-sig"))) == written

    expected = report(study)
    assert expected["rankings"]
    assert expected["leaderboard"]
    assert report(result.study) == expected
    assert [row.ties for row in progress_of(result.study)] == [r.ties for r in progress_of(study)]


def test_the_codebook_and_the_archive_explain_ties(study):
    write_archive(study, stream := io.BytesIO())
    with zipfile.ZipFile(stream) as archive:
        read = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    assert ("0.5", True) in answers(table(read["judgments.csv"]))
    assert json.loads(read["design.json"])["ties"] is True
    for codebook in (read["codebook.csv"], command("export_codebook", "trial")):
        meanings = {row["column"]: row["meaning"] for row in table(codebook)}
        assert "0.5 for a tie" in meanings["left_chosen"]
        assert "tie_share" in meanings


def test_the_api_gives_a_half_beside_true_and_false_as_its_schema_says(study):
    client = member("rae", (study.topic, "viewer"))
    rows = client.get("/api/v1/judgments/").json()["results"]
    said = {(json.dumps(row["left_chosen"]), row["chosen"] == "") for row in rows}
    assert said == {("true", False), ("false", False), ("0.5", True)}
    schemas = client.get("/api/schema/?format=json").json()["components"]["schemas"]
    fields = schemas["Judgment"]["properties"]
    for name in ("left_chosen", "chosen"):
        assert all(Draft202012Validator(fields[name]).is_valid(row[name]) for row in rows)
    assert not Draft202012Validator(fields["left_chosen"]).is_valid(1)
