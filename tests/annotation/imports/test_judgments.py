from datetime import UTC, datetime

import pytest
from django.db import connection

from annotation.errors import InputError
from annotation.exports.rows import judgment_rows
from annotation.imports.judgments import import_judgments
from annotation.imports.judgments.storing import StudyRows
from annotation.imports.texts import import_texts
from annotation.models import CounterNarrative, Judgment, Study, Topic
from tests.annotation.imports.database import snapshot
from tests.annotation.tables.files import csv_file
from tests.factories import make_topic

pytestmark = pytest.mark.django_db

ROW = {"annotator": "ann", "claim": "1", "left": "b", "right": "a", "kpi": "1", "left_chosen": "1"}
CHANGES = [{}, {"kpi": "Shareability", "left_chosen": "0"}, {"annotator": "bo", "right": "c"}]


def load(*changes, study="pilot", topic=None):
    """Import one row for each dict of changes to `ROW`."""
    rows = [ROW | change for change in changes]
    header = list(dict.fromkeys(name for row in rows for name in row))
    content = csv_file([header, *([row.get(name, "") for name in header] for row in rows)])
    return import_judgments(content, "judgments.csv", study, topic)


def stored():
    shown = ("participant__pseudonym", "left__key", "right__key")
    fields = [*(f"assignment__{name}" for name in shown), "kpi__slug", "chosen__key"]
    return list(Judgment.objects.order_by("pk").values_list(*fields))


def test_a_closed_study_keeps_the_sides_and_the_chosen_text():
    result = load(*CHANGES)
    assert stored() == [
        ("ann", "b", "a", "persuasiveness", "b"),
        ("ann", "b", "a", "shareability", "a"),
        ("bo", "b", "c", "persuasiveness", "b"),
    ]
    study = result.study
    assert (study.status, study.annotator_count, study.rehearsal) == ("closed", 2, False)
    assert (result.added, result.unchanged) == (3, 0)
    assert result.warnings == ["Pairs judged on only some of the 2 KPIs: 1 of 2."]
    assert set(CounterNarrative.objects.values_list("text", "status")) == {("", "pending")}


@pytest.mark.parametrize(
    ("column", "for_left", "for_right"),
    [
        ("left_chosen", "TRUE", "FALSE"),
        ("chosen", "2.0", "1"),
        ("choice", "Left", "right"),
        ("choice", "A", "b"),
    ],
)
def test_each_way_to_give_the_choice(column, for_left, for_right):
    header = ["annotator", "claim", "left", "right", "kpi", column]
    rows = [header, ["ann", 1, 2, 1, 1, for_left], ["ann", 1, 2, 1, 2, for_right]]
    import_judgments(csv_file(rows), "judgments.csv", "pilot")
    assert [row[-1] for row in stored()] == ["2", "1"]


def test_the_papers_columns_are_read_with_the_day_first():
    content = (
        b"response_id,submission_date,evaluator_id,baseclaim_id,left_narrative_id,"
        b"left_rhetorical_id,left_style_id,right_narrative_id,right_rhetorical_id,"
        b"right_style_id,kpi_id,left_chosen,response_time\n"
        b"1,01/10/2024 07:47,4,2,15,2,5,31,4,1,2,0,41\n"
    )
    assert import_judgments(content, "paper.csv", "pilot").warnings == []
    assert stored() == [("4", "15", "31", "emotional_engagement", "31")]
    judgment = Judgment.objects.get()
    assert judgment.seconds == 41
    assert judgment.submitted_at == datetime(2024, 10, 1, 7, 47, tzinfo=UTC)
    labels = CounterNarrative.objects.values_list("claim__key", "technique__key", "style__key")
    assert list(labels) == [("2", "2", "5"), ("2", "4", "1")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"annotator": ""}, "'annotator': the cell is empty"),
        ({"right": "b"}, "'right', value 'b': the same text is on both sides"),
        ({"right": "#N/A"}, "'right'.*a spreadsheet put this error"),
        ({"kpi": "4"}, "'kpi', value '4': there is no such KPI"),
        ({"kpi": "0"}, "'kpi', value '0': there is no such KPI"),
        ({"left_chosen": "2"}, "'left_chosen', value '2': use 1 or 0"),
        ({"left_chosen": "NA"}, "'left_chosen'.*no choice is given"),
        ({"chosen": "a"}, "'chosen'.*left_chosen says that 'b' was chosen"),
        ({"chosen": "z"}, "'chosen'.*not in the pair"),
        ({"choice": "a", "left_chosen": ""}, "'choice'.*one side and the text on the other"),
        ({"gold": "z"}, "'gold'.*not in the pair"),
        ({"gold": "b"}, "'gold'.*this pair's gold is 'a' in row 2"),
        ({"pair_type": "hard"}, "'pair_type'.*use one of ordinary"),
        ({"seconds": "-1"}, "'seconds'.*negative"),
        ({"submitted_at": "01/02/2024"}, "'submitted_at'.*could be 2 January 2024 or 1 February"),
        ({"left_style": "2"}, "'left_style'.*text 'b' already has the style '1' in row 2"),
        ({"annotator": "ann", "left": "a", "right": "b"}, "'annotator'.*already judged.*row 2"),
        ({"annotator": "ann", "kpi": "2", "excluded": "1"}, "'excluded'.*not excluded in row 2"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(change, message):
    with pytest.raises(InputError, match=f"^Row 3, column {message}"):
        load({"left_style": "1", "gold": "a"}, {"annotator": "bo", **change})
    assert not any(snapshot().values())


def test_a_file_with_no_answer_column_is_refused():
    with pytest.raises(InputError, match="no column 'left_chosen'"):
        import_judgments(b"annotator,claim,left,right,kpi\nann,1,a,b,1\n", "judgments.csv", "pilot")


@pytest.mark.parametrize(
    "changes",
    [
        CHANGES,
        [{"seconds": "1.5", "submitted_at": "2024-02-01 10:00", "left_text": "=1", "gold": "a"}],
        [{"kpi": "Q.1", "kpi_name": "Clarity"}, {"kpi": "2", "kpi_name": "Warmth"}],
        [{"rehearsal": "1"}],
    ],
)
def test_importing_twice_adds_nothing(changes):
    load(*changes)
    before = snapshot()
    again = load(*changes[::-1])
    assert (again.added, again.unchanged) == (0, len(changes))
    assert snapshot() == before


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ([{"left_chosen": "0"}, {"kpi": "2"}], "it lacks the judgment in row 2"),
        ([{}], "it has 2 judgments and the file has 1"),
        ([{"excluded": "1"}, {"kpi": "2", "excluded": "1"}], "'ann' is not excluded there"),
        ([{"left_style": "4"}, {"kpi": "2"}], "says more about its claims or texts"),
        ([{"rehearsal": "1"}, {"kpi": "2"}], "labelled as a rehearsal"),
    ],
)
def test_another_file_cannot_change_a_study(changes, difference):
    load({}, {"kpi": "2"})
    before = snapshot()
    with pytest.raises(InputError, match=f"already exists.*{difference}"):
        load(*changes)
    assert snapshot() == before


def test_a_study_that_was_not_imported_is_left_alone():
    Study.objects.create(slug="pilot", topic=Topic.objects.create(slug="myths"))
    with pytest.raises(InputError, match="was not imported"):
        load({})


def test_a_named_topic_lends_its_texts():
    import_texts(b"claim,id,text\nA b.,a,One\nA b.,b,Two\n", "texts.csv", "myths")
    result = load({}, {"right": "c"}, topic="myths")
    assert [judgment.chosen.text for judgment in Judgment.objects.all()] == ["Two", "Two"]
    assert result.warnings == ["Added to the topic's texts: 'c'."]


def test_a_topic_is_used_only_when_named():
    import_texts(b"claim,id,text\nA b.,a,One\n", "texts.csv", "pilot")
    assert load({}).study.topic.slug == "pilot-2"
    with pytest.raises(InputError, match="There is no topic 'absent'"):
        load({}, study="other", topic="absent")


def test_a_file_can_name_its_own_kpis():
    study = load({"kpi": "clarity", "kpi_name": "Clarity", "question": "Which is clearer?"}).study
    assert list(study.topic.kpis.values_list("slug", "name")) == [("clarity", "Clarity")]
    assert study.questions.get().wording == "Which is clearer?"


def test_a_text_id_is_local_to_its_claim():
    load({"left_text": "One"}, {"claim": "2", "left_text": "Two"})
    assert [row.chosen.text for row in Judgment.objects.order_by("pk")] == ["One", "Two"]


def test_two_encodings_of_a_name_are_one_annotator():
    result = load({"annotator": "Zo\u00eb"}, {"annotator": "Zoe\u0308", "kpi": "2"})
    assert result.study.annotator_count == 1


def test_doubtful_ids_are_kept_and_pointed_out():
    result = load({}, {"annotator": "Ann", "right": "NA"})
    assert result.study.annotator_count == 2
    assert result.warnings == [
        "In 'annotator', ids that look alike were kept apart: 'Ann', 'ann'.",
        "In 'left', 'right', 'NA' was read as an id, not as a missing value.",
    ]


def test_in_a_rehearsal_a_text_of_no_stated_origin_is_a_placeholder():
    result = load({"rehearsal": "1", "left_origin": "supplied"})
    assert result.study.rehearsal
    origins = dict(CounterNarrative.objects.values_list("key", "origin"))
    assert origins == {"b": "supplied", "a": "rehearsal"}


def test_a_kpi_name_that_belongs_to_another_kpi_is_refused():
    load({})
    with pytest.raises(InputError, match="name of shareability, but the row's kpi is persuas"):
        load({"kpi": "persuasiveness", "kpi_name": "Shareability"}, study="next", topic="pilot")


def test_a_topic_edited_while_the_file_was_read_is_read_against_again(db, monkeypatch):
    topic = make_topic(claims=1)

    def lay_out_during_an_edit(choices):
        topic.claims.get().texts.get_or_create(key="new", text="Added meanwhile.")
        return StudyRows(choices)

    monkeypatch.setattr("annotation.imports.judgments.importing.StudyRows", lay_out_during_an_edit)
    content = b"annotator,claim,left,right,kpi,left_chosen\na,1,new,1,1,1\n"
    study = import_judgments(content, "j.csv", "late", "moon").study
    assert [row["left_text"] for row in judgment_rows(study)] == ["Added meanwhile."]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="it is about PostgreSQL's planner")
def test_postgresql_learns_how_many_rows_came():
    load(*CHANGES)
    tables = [f"annotation_{name}" for name in ("assignment", "judgment", "participant")]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT reltuples FROM pg_class WHERE relname = ANY(%s) ORDER BY relname", [tables]
        )
        assert cursor.fetchall() == [(2,), (3,), (2,)]
