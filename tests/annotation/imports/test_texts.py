import pytest

from annotation.errors import InputError
from annotation.imports.judgments import import_judgments
from annotation.imports.texts import import_texts
from annotation.models import CounterNarrative, Technique
from annotation.studies.life_cycle import is_rehearsal
from tests.annotation.imports.database import snapshot

pytestmark = pytest.mark.django_db

TEXTS = """claim,text,technique,style,condition
Bats are blind.,They see well.,Analogy,1,control
Bats are blind.,NA,analogy,2.0,
Bulls hate red.,They charge at movement.,,,refined
"""
JUDGED_BY_ID = b"annotator,claim,left,right,kpi,left_chosen\nann,1,a,b,1,1\n"


def load(text, **options):
    return import_texts(text.encode(), "texts.csv", "myths", **options)


def stored(*fields):
    return list(CounterNarrative.objects.values_list(*fields))


def test_a_new_topic_gets_claims_approved_texts_and_the_default_kpis(admin_user):
    result = load(TEXTS, user=admin_user)
    assert (result.added, result.unchanged, result.claims_added, result.warnings) == (3, 0, 2, [])
    assert stored("claim__key", "key", "text", "technique__key", "style__key", "condition") == [
        ("1", "1", "They see well.", "Analogy", "1", "control"),
        ("1", "2", "NA", "Analogy", "2", ""),
        ("2", "3", "They charge at movement.", None, None, "refined"),
    ]
    assert set(stored("status", "origin", "reviewed_by")) == {
        ("approved", "supplied", admin_user.pk)
    }
    slugs = [kpi.slug for kpi in result.topic.kpis.all()]
    assert slugs == ["persuasiveness", "emotional_engagement", "shareability"]


@pytest.mark.parametrize("text", [TEXTS, "claim,id,text\nA b.,x,One\nA b.,y,One\nA b.,,Two\n"])
def test_importing_twice_adds_nothing(text):
    load(text)
    before = snapshot()
    again = load(text)
    assert (again.added, again.unchanged, again.claims_added) == (0, 3, 0)
    assert snapshot() == before


def test_a_claim_is_found_by_id_or_wording():
    load(TEXTS)
    result = load("claim,text\n2.0,By id.\nBats  are blind.,By wording.\n")
    assert result.claims_added == 0
    assert stored("claim__key", "text")[3:] == [("2", "By id."), ("1", "By wording.")]


def test_drawn_ids_avoid_those_of_later_rows():
    load("claim,claim_text,id,text\nA b.,,,One\n1,C d.,1,Two\n")
    assert stored("claim__key", "key") == [("2", "2"), ("1", "1")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,9,,,,,", "'text': the cell is empty"),
        (",9,Text,,,,", "'claim': the cell is empty"),
        ("7,9,Text,,,,", "'claim', value '7': the topic has no claim with this id"),
        ("1,1,Changed,,,,", "'text'.*already has the wording 'They see well.' in the topic"),
        ("1,8,Changed,,,,", "'text'.*already has the wording 'Fine' in row 2"),
        ("1,1,They see well.,2,,,", "'style'.*already has the style '1'"),
        ("1,9,Text,5,Wry,,", "'style_name'.*style '5' already has the name 'Dry'"),
        ("1,9,Text,,,done,", "'status'.*use one of pending, approved, rejected"),
        ("1,1,They see well.,,,,1", "'origin'.*already has the origin 'supplied'"),
        ("1,#N/A,Text,,,,", "'id'.*a spreadsheet put this error"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(row, message):
    load(TEXTS)
    before = snapshot()
    with pytest.raises(InputError, match=f"^Row 3, column {message}"):
        load(f"claim,id,text,style,style_name,status,rehearsal\n1,8,Fine,5,Dry,,\n{row}\n")
    assert snapshot() == before


def test_a_refused_file_leaves_no_new_topic():
    with pytest.raises(InputError, match="Row 5"):
        load(TEXTS + "Bats are blind.,,,,\n")
    assert not any(snapshot().values())


def test_a_bad_topic_name_is_refused():
    with pytest.raises(InputError, match="cannot be a topic's short name"):
        import_texts(TEXTS.encode(), "texts.csv", "my topic")


def test_a_file_does_not_overturn_a_review():
    load(TEXTS)
    CounterNarrative.objects.filter(key="1").update(status="rejected")
    assert load(TEXTS).warnings == ["These texts keep the status that they have in the topic: '1'."]
    assert stored("status")[0] == ("rejected",)


def test_likely_slips_are_pointed_out():
    load(TEXTS)
    result = load(
        "claim,text,technique,condition\nBats are blnid.,One,Analgy,control\n1,Two,,Control\n"
    )
    assert result.warnings == [
        "In 'condition', ids that look alike were kept apart: 'Control', 'control'.",
        "Added to the topic's techniques: 'Analgy'.",
        "These claims are nearly the same, and both are kept: "
        "'Bats are blnid.' and 'Bats are blind.'.",
        "Added to the topic's claims: 'Bats are blnid.'.",
    ]


def test_a_technique_known_only_by_id_takes_a_name():
    load("claim,text,technique\nA b.,One,4\n")
    load("claim,text,technique,technique_name\n1,Two,4,Analogy\n1,Three,analogy,\n")
    assert list(Technique.objects.values_list("key", "name")) == [("4", "Analogy")]


def test_wording_can_follow_judgments_and_brings_its_rehearsal_label():
    study = import_judgments(JUDGED_BY_ID, "judgments.csv", "myths").study
    assert not is_rehearsal(study)
    result = load("claim,claim_text,id,text,rehearsal\n1,A b.,a,One,1\n1,A b.,b,Two,0\n")
    assert result.added == 2
    assert stored("claim__text", "key", "text", "status", "origin") == [
        ("A b.", "a", "One", "approved", "rehearsal"),
        ("A b.", "b", "Two", "approved", "supplied"),
    ]
    study.refresh_from_db()
    assert study.rehearsal


def test_claims_that_differ_only_in_punctuation_get_a_warning():
    result = load(TEXTS + "bats are blind,They have eyes.,,,\n")
    assert result.claims_added == 3
    assert result.warnings == [
        "These claims are nearly the same, and both are kept: "
        "'bats are blind' and 'Bats are blind.'."
    ]
