import pytest
from django.urls import reverse

from annotation.imports.judgments import import_judgments
from tests.agents.library.reading import columns, exported, imported
from tests.agents.studying import csv_bytes
from tests.factories import command, make_topic

HEADER = ["annotator", "claim", "kpi", "left", "right", "left_chosen", "submitted_at"]


@pytest.fixture
def topic(db):
    return make_topic(claims=1)


def with_ties(slug, *answers, name="ann"):
    rows = [
        [name, 1, "persuasiveness", *answer, f"2026-01-01T10:00:{second + 1:02}Z"]
        for second, answer in enumerate(answers)
    ]
    return import_judgments(csv_bytes(HEADER, *rows), "j.csv", slug, "moon").study


def test_a_tie_is_half_a_win_and_is_counted_apart(topic, admin_client):
    topic.claims.get().texts.filter(key="1").update(condition="Model <A>")
    with_ties("first", (1, 2, 1), (1, 3, 0.5), (4, 5, 0.5))
    rows = {row["id"]: row for row in exported()}
    assert columns(map(rows.get, "12346"), "wins", "ties", "judgments") == [
        ("1", "1", "2"),
        ("0", "0", "1"),
        ("0", "1", "1"),
        ("0", "1", "1"),
        ("0", "0", "0"),
    ]
    # The model allows for a slight habit of choosing left.
    assert float(rows["4"]["strength"]) == pytest.approx(float(rows["5"]["strength"]), abs=0.1)
    assert float(rows["2"]["strength"]) < float(rows["3"]["strength"])
    page = admin_client.get(reverse("admin:library")).text
    assert "Won 1 and tied 1 of 2" in page
    assert "Model &lt;A&gt;" in page


def test_without_ties_the_file_has_no_column_for_them(topic):
    imported("first", [("ann", 1, 2)])
    assert "ties" not in command("export_library", "--topic", "moon").splitlines()[0]


def test_a_renamed_copy_with_ties_counts_once(topic):
    answers = (1, 2, 0.5), (1, 3, 0.5), (2, 3, 1), (3, 4, 0.5)
    with_ties("first", *answers)
    with_ties("copy", *answers, name="bob")
    assert sum(int(row["judgments"]) for row in exported()) == 2 * len(answers)
