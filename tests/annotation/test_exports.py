"""Exports of studies with simulated judgments, and what importing them gives back."""

import random
from itertools import combinations

import pytest

from annotation.defaults import add_default_kpis
from annotation.exports import rows as exports
from annotation.imports.judgments import import_judgments
from annotation.imports.texts import import_texts
from annotation.judging.flow import questions_asked, record_choices, withdraw
from annotation.models import Assignment, CounterNarrative, Kpi, Pair, Study, Topic
from annotation.reports.study_report import report_json, study_report
from annotation.studies.life_cycle import open_study, save_design
from annotation.tables.writing import write_table
from tests.annotation.imports.database import snapshot

pytestmark = pytest.mark.django_db

WORDING = [
    "One, two; three",
    '"Quoted", she said',
    "Two\nlines",
    "Bats 🦇 see, 蝙蝠",
    "=1+1",
    "'=1+1",
    "NA",
    "007",
]


@pytest.fixture
def topic():
    topic = Topic.objects.create(slug="myths", name="Myths")
    add_default_kpis(topic)
    technique = topic.techniques.create(key="4", name="Analogy")
    style = topic.styles.create(key="dry", name="Dry language")
    for key, wording in [("1", "Bats are blind."), ("b", '- Bulls hate "red", always.')]:
        claim = topic.claims.create(key=key, text=wording)
        for number, text in enumerate(WORDING, 1):
            labels = {"technique": technique, "style": style, "condition": "refined"}
            claim.texts.create(
                key=f"{number:03}", text=text, status="approved", **(labels if number % 2 else {})
            )
    return topic


@pytest.fixture
def pilot(topic):
    study = Study(topic=topic, slug="pilot", name="Pilot", annotator_count=3, pairs_per_claim=8)
    save_design(study, list(topic.claims.all()), list(topic.kpis.all()))
    return simulate_judging(study)


@pytest.fixture
def validation(topic):
    """Every pair type, golds, a KPI of the topic's own and an excluded annotator."""
    Kpi.objects.create(topic=topic, slug="clarity", name="Clarity", question="Which is clearer?")
    kpis = list(topic.kpis.filter(slug__in=["shareability", "clarity"]))
    study = Study(
        topic=topic, slug="v", name="V", kind="validation", allocation="overlap", annotator_count=4
    )
    claim = topic.claims.first()
    save_design(study, [claim], kpis)
    for number, (first, second) in enumerate(combinations(claim.texts.all(), 2)):
        pair_type = Pair.Type.values[number % 6]
        study.pairs.create(
            claim=claim,
            first=first,
            second=second,
            pair_type=pair_type,
            kpi=kpis[number // 6 % 2] if pair_type in ("high", "low") else None,
            gold=second if pair_type in ("high", "low", "check") else None,
            note="a, b" if pair_type == "low" else "",
        )
    simulate_judging(study)
    study.participants.filter(pseudonym="2").update(excluded=True)
    return study


@pytest.fixture
def exported(tmp_path):
    def export(columns, rows, ending="csv"):
        path = tmp_path / f"export.{ending}"
        write_table(columns, rows, path)
        return path.read_bytes(), path.name

    return export


def simulate_judging(study):
    open_study(study)
    rng = random.Random(0)
    assignments = Assignment.objects.filter(participant__study=study).order_by("pk")
    for assignment in assignments.select_related("participant", "pair__claim", "left", "right"):
        questions = questions_asked(study, assignment.pair.kpi_id)
        sides = {asked.kpi_id: rng.choice("AB") for asked in questions}
        record_choices(assignment, sides, rng.randrange(1, 90_000) / 1000)
    return study


def report(study, sections=None):
    built = study_report(study, sections, consistency_permutations=20, concordance_permutations=20)
    return report_json(study, built) | {"study": None}


def labels(rows):
    return {row["rehearsal"] for row in rows}


@pytest.mark.parametrize(
    ("kind", "section"), [("pilot", "concordance"), ("validation", "validation")]
)
def test_an_imported_export_gives_the_same_rows_and_report(request, exported, kind, section):
    study = request.getfixturevalue(kind)
    rows = list(exports.judgment_rows(study))
    assert {row[side] for row in rows for side in ("left_text", "right_text")} == set(WORDING)
    ranked = report(study, ["rankings"])
    for ending in ("xlsx", "jsonl", "csv"):
        result = import_judgments(*exported(exports.JUDGMENT_COLUMNS, rows, ending), ending)
        assert result.warnings == [], ending
        assert list(exports.judgment_rows(result.study)) == rows, ending
        assert report(result.study, ["rankings"]) == ranked, ending
    # Every section is computed from those rows, so one format stands for all.
    expected = report(study)
    assert expected[section]
    assert expected["rankings"]
    assert report(result.study) == expected


def test_an_export_imports_into_its_own_topic_without_changing_it(validation, exported):
    file = exported(exports.JUDGMENT_COLUMNS, exports.judgment_rows(validation))
    texts = list(exports.text_rows(validation.topic))
    copy = import_judgments(*file, "copy", "myths").study
    assert list(exports.text_rows(validation.topic)) == texts
    assert report(copy) == report(validation)


def test_a_row_gives_the_sides_as_shown(topic):
    study = Study(topic=topic, slug="one", name="One", annotator_count=1, pairs_per_claim=8)
    save_design(study, [topic.claims.first()], list(topic.kpis.all()))
    open_study(study)
    shown = Assignment.objects.order_by("position").first()
    record_choices(shown, {topic.kpis.last().pk: "B"}, 2.5)
    [row] = exports.judgment_rows(study)
    assert list(row) == exports.JUDGMENT_COLUMNS
    assert (row["left"], row["left_text"]) == (shown.left.key, shown.left.text)
    assert (row["right"], row["chosen"]) == (shown.right.key, shown.right.key)
    assert (row["kpi"], row["left_chosen"], row["seconds"]) == ("shareability", 0, 2.5)
    queue = list(exports.assignment_rows(study))
    assert [(row["position"], row["done"]) for row in queue[:2]] == [(1, 1), (2, 0)]
    assert (queue[0]["left"], queue[0]["right"]) == (shown.left.key, shown.right.key)
    assert queue[0]["kpis"] == "persuasiveness emotional_engagement shareability"


def test_the_excluded_are_marked_and_the_withdrawn_are_gone(validation):
    withdraw(validation.participants.get(pseudonym="3"))
    rows = list(exports.judgment_rows(validation))
    assert {(row["annotator"], row["excluded"]) for row in rows} == {("1", 0), ("2", 1), ("4", 0)}
    assert {row["annotator"] for row in exports.assignment_rows(validation)} == {"1", "2", "4"}
    assert {row["pair_type"] for row in rows} == set(Pair.Type.values) - set(Pair.UNJUDGED)
    assert all(bool(row["gold"]) == (row["pair_type"] in ("high", "low", "check")) for row in rows)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_texts_come_back_unchanged(topic, exported, ending):
    CounterNarrative.objects.filter(key="001").update(status="pending", origin="generated")
    CounterNarrative.objects.filter(key="002").update(status="rejected")
    rows = list(exports.text_rows(topic))
    assert [row["text"] for row in rows] == WORDING * 2
    file = exported(exports.TEXT_COLUMNS, rows, ending)
    assert list(exports.text_rows(import_texts(*file, "copy").topic)) == rows
    before = snapshot()
    assert import_texts(*file, "myths").added == 0
    assert snapshot() == before


def test_rehearsal_texts_are_labelled_in_every_export_and_after_import(pilot, exported):
    assert labels(exports.judgment_rows(pilot)) == labels(exports.assignment_rows(pilot)) == {0}
    CounterNarrative.objects.filter(claim__key="b", key="005").update(origin="rehearsal")

    judgments = exported(exports.JUDGMENT_COLUMNS, exports.judgment_rows(pilot))
    texts = exported(exports.TEXT_COLUMNS, exports.text_rows(pilot.topic))
    copy = import_judgments(*judgments, "copy").study

    for study in (pilot, copy):
        assert labels(exports.judgment_rows(study)) == {1}
        assert labels(exports.assignment_rows(study)) == {1}
        assert report(study, ["rankings"])["rehearsal"]
    for topic in (pilot.topic, copy.topic, import_texts(*texts, "texts").topic):
        marked = [row for row in exports.text_rows(topic) if row["rehearsal"]]
        assert [(row["claim"], row["id"], row["origin"]) for row in marked] == [
            ("b", "005", "rehearsal")
        ]
    assert "rehearsal" in exports.ASSIGNMENT_COLUMNS
