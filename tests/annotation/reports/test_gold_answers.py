"""From a researcher's own file with gold answers to the report."""

import json

import pytest

from annotation.imports.judgments import import_judgments
from annotation.imports.pairs import import_pairs
from annotation.studies.life_cycle import open_study
from tests.agents.studying import csv_bytes
from tests.factories import attentively, command, make_topic, record_answers


@pytest.mark.parametrize("pair_type", ["", "high"])
def test_ready_made_pairs_and_their_imported_judgments_get_accuracy_and_agreement(db, pair_type):
    make_topic(claims=1)
    header = ["claim", "kpi", "left_text", "right_text", "gold", "pair_type"]
    rows = [
        [1, "persuasiveness", f"Apt {n}", f"Weak {n}", "left" if n else "right", pair_type]
        for n in range(10)
    ]
    study = import_pairs(csv_bytes(header, *rows), "p.csv", "mine", "moon", 2).study
    open_study(study)
    for participant in study.participants.all():
        record_answers(participant, choose=attentively)
    import_judgments(command("export_judgments", "mine").encode(), "j.csv", "again", "moon")

    for slug in ("mine", "again"):
        report = json.loads(command("report", slug, "--format", "json"))
        [row] = report["validation"]
        assert (row["n"], row["accuracy"], row["verdict"]) == (20, 0.9, "above")
        assert row["pair_low"] < 0.9 < row["pair_high"]
        assert row["kappa"] is not None
        assert (report["agreement"][0]["n_pairs"], report["agreement"][0]["value"]) == (10, 1)
    page = command("report", "mine", "--format", "html")
    assert "gold answer" in page
    assert "refine" not in page.lower()
