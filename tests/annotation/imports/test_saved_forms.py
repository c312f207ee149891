"""One set of judgments, saved in each of the ways that people save files, gives one report."""

import csv
import io
import json
import random
import zipfile
from datetime import datetime, timedelta

import pytest

from annotation.errors import InputError
from annotation.exports.rows import judgment_rows
from annotation.imports.judgments import import_judgments
from annotation.reports.study_report import study_report
from tests.annotation.tables.files import csv_file, json_lines_file, xlsx_file

pytestmark = pytest.mark.django_db

SECTIONS = ["consistency", "concordance", "rankings"]
# Reports are compared with each other, and equal seeds give equal shuffles.
FEW_SHUFFLES = {"consistency_permutations": 20, "concordance_permutations": 20}
START = datetime(2024, 9, 1, 7, 47)  # noqa: DTZ001


def changed(rows, change, *columns):
    places = [rows[0].index(column) for column in columns]
    body = (
        [change(cell) if n in places else cell for n, cell in enumerate(row)] for row in rows[1:]
    )
    return [rows[0], *body]


def forms(rows):
    ids = [name for name in rows[0] if name.endswith("_id")]
    header, *body = rows
    day_first = changed(
        rows, lambda at: f"{datetime.fromisoformat(at):%d/%m/%Y %H:%M}", "submitted_at"
    )
    commas = changed(rows, lambda seconds: seconds.replace(".", ","), "seconds")
    typed = changed(changed(rows, int, *ids), lambda flag: flag == "1", "left_chosen")
    return {
        "byte-order mark": csv_file(rows, "utf-8-sig"),
        "UTF-16 with tabs": csv_file(rows, "utf-16", delimiter="\t"),
        "Windows-1252, semicolons and decimal commas": csv_file(commas, "cp1252", delimiter=";"),
        "CR line ends": csv_file(rows, lineterminator="\r"),
        "spaced header": csv_file(
            [[f" {name.replace('_', ' ').title()}" for name in header], *body]
        ),
        "title and empty rows": csv_file(
            [["Pilot"], [], header, *body[:9], [], *body[9:], [""] * 3]
        ),
        "ids as 12.0": csv_file(changed(rows, "{}.0".format, *ids)),
        "TRUE and FALSE": csv_file(changed(rows, {"1": "TRUE", "0": "FALSE"}.get, "left_chosen")),
        "day first": csv_file(day_first),
        "xlsx": xlsx_file(typed),
        "JSON": json.dumps([dict(zip(header, row, strict=True)) for row in typed[1:]]).encode(),
        "JSON Lines": json_lines_file(rows),
    }


def report_of(study):
    report = study_report(study, SECTIONS, **FEW_SHUFFLES).to_dict()
    assert report["consistency"]
    return report


def assert_one_result(rows, result):
    """The files gain times and a note, which the encodings and number formats then bear on."""
    rows = [[*rows[0], "seconds", "submitted_at", "note"]] + [
        [
            *row,
            f"{n % 40}.5",
            f"{START + timedelta(days=n % 28)}",
            "Déjà vu : la réponse était très claire.",
        ]
        for n, row in enumerate(rows[1:])
    ]
    results = {}
    for number, (form, content) in enumerate({"clean": csv_file(rows), **forms(rows)}.items()):
        study = import_judgments(content, "file", f"s{number}").study
        results[form] = result(study)
    assert results["clean"]
    assert [form for form, found in results.items() if found != results["clean"]] == []


def test_simulated_judgments():
    rng = random.Random(0)
    header = "evaluator_id baseclaim_id left_narrative_id right_narrative_id kpi_id left_chosen"
    pairs = [(left, right) for left in range(1, 7) for right in range(left + 1, 7)]
    rows = [[who, 1, *pair, 1, rng.randrange(2)] for who in (1, 2) for pair in pairs]
    rows = [header.split(), *([*map(str, row)] for row in rows)]
    assert_one_result(rows, lambda study: (list(judgment_rows(study)), report_of(study)))


def test_a_sample_of_the_papers_pilot(pilot_file):
    """A report is computed from the exported rows, so equal rows give equal reports."""
    header, *rows = csv.reader(pilot_file.read_text().splitlines())
    assert_one_result([header, *rows[::11]], lambda study: list(judgment_rows(study)))


def test_a_small_workbook_that_claims_gigabytes_is_refused_unread():
    file = io.BytesIO(xlsx_file([["annotator"]]))
    with zipfile.ZipFile(file, "a") as book:
        book.writestr("xl/padding.xml", " ")
        book.getinfo("xl/padding.xml").file_size = 3 * 10**9
    with pytest.raises(InputError, match="unpacks to over 1,000 MB"):
        import_judgments(file.getvalue(), "small.xlsx", "s")
