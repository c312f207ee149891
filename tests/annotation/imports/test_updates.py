"""A corrected copy of a file leaves one version of each claim, text and pair."""

import pytest

from annotation.errors import InputError
from annotation.imports.claims import import_claims
from annotation.imports.pairs import import_pairs
from annotation.imports.texts import import_texts
from annotation.models import Claim, CounterNarrative, Pair, Study
from annotation.studies.life_cycle import open_study
from annotation.tables.columns.layout import ReadOptions
from tests.annotation.imports.database import snapshot

pytestmark = pytest.mark.django_db

TEXTS = """claim,text,technique,condition,theme
Bats are blind.,Every bat has working eyes.,Fact,human,Animals
Bats are blind.,Fruit bats find food by sight.,Example,human,Animals
Bats are blind.,Sonar is an extra sense.,Fact,model,
Bulls hate red.,They charge at movement.,Fact,human,Animals
Bulls hate red.,Cattle can hardly tell red apart.,Fact,model,Animals
"""
PAIRS = """claim,left_text,right_text,pair_type,gold
Bats are blind.,Every bat has working eyes.,Sonar is an extra sense.,high,A
Bats are blind.,Every bat has working eyes.,Fruit bats find food by sight.,,
"""


def texts(text, update=False, **options):
    return import_texts(text.encode(), "t.csv", "myths", None, ReadOptions(**options), update)


def pairs(text, update=False):
    return import_pairs(text.encode(), "p.csv", "ready", "myths", update=update)


def stored():
    fields = "claim__text", "text", "technique__name", "condition", "claim__theme__name"
    return sorted(CounterNarrative.objects.values_list(*fields))


def as_rows(text):
    rows = [line.split(",") for line in text.splitlines()[1:]]
    return sorted((*row[:4], rows[0][4]) for row in rows)


@pytest.mark.parametrize(
    ("right", "wrong", "times", "field"),
    [
        ("working eyes", "wroking eyes", 1, "wording"),
        ("Sonar is an extra sense.", "To do", 1, "wording"),
        ("Bats are blind.", "Bats are blnid.", 3, "wording"),
        ("Bulls hate red.", "The one about bullfights", 2, "wording"),
        ("Bats are blind.,Sonar", "Bats are blnid.,Sonar", 1, "claim"),
        ("Example", "Exmaple", 1, "technique"),
        ("sense.,Fact,model", "sense.,Fact,modle", 1, "condition"),
    ],
)
def test_a_corrected_copy_needs_no_ids(right, wrong, times, field):
    texts(TEXTS.replace(right, wrong, times))
    keys = set(CounterNarrative.objects.values_list("pk", "key"))
    result = texts(TEXTS, update=True)
    assert stored() == as_rows(TEXTS)
    assert set(CounterNarrative.objects.values_list("pk", "key")) == keys
    assert [each.field for each in result.updates] == [field]
    assert texts(TEXTS, update=True).updates == []


def test_without_updating_both_versions_stay_and_are_pointed_out():
    texts(TEXTS.replace("working", "wroking"))
    assert texts(TEXTS).warnings == [
        "These texts are nearly the same, and both are kept: "
        "'Every bat has working eyes.' and 'Every bat has wroking eyes.'."
    ]
    assert CounterNarrative.objects.count() == 6


@pytest.mark.parametrize(
    "batch",
    [
        "Bats are blind.,They see rather well.,Fact,model,",
        "Bats are blind.,Sonar is an extra sense!,Fact,other model,",
        "Bats are blind.,Sonar is an extra sense.,Fact,other model,",
        "Rats are blind.,Rats see shapes.,Fact,human,",
    ],
)
def test_a_further_batch_corrects_nothing(batch):
    texts(TEXTS)
    more = "Bulls hate red.,A white cape works too.,,,\nBulls hate red.,It is the waving.,,,"
    result = texts(f"{TEXTS.splitlines()[0]}\n{batch}\n{more}\n", update=True)
    assert (result.updates, result.added) == ([], 3)


def test_a_file_with_both_wordings_means_both():
    texts(TEXTS)
    result = texts(TEXTS + "Bats are blind.,Every bat has working ears.,Fact,human,\n", update=True)
    assert (result.updates, result.added) == ([], 1)


def test_a_row_that_a_copy_lacks_is_named_and_stays():
    texts(TEXTS)
    [warning] = texts(TEXTS.rsplit("Bulls", 1)[0], update=True).warnings
    assert "lacks these texts" in warning
    assert "Cattle can hardly" in warning
    assert stored() == as_rows(TEXTS)


def test_a_row_with_an_id_is_corrected_only_on_request(admin_user):
    texts("claim,id,text\nA b.,x,One\n")
    with pytest.raises(InputError, match=r"already has the wording 'One'.*--update.*a new id"):
        texts("claim,id,text\nA b.,x,Two\n")
    import_texts(b"claim,id,text\nA b.,x,Two\n", "t.csv", "myths", admin_user, update=True)
    text = CounterNarrative.objects.get()
    assert (text.text, text.status, text.reviewed_by) == ("Two", "approved", admin_user)


@pytest.mark.parametrize(
    ("rows", "message"),
    [("x,One,\nA b.,x,Two,", "Row 3.*wording 'One' in row 2"), ("x,One,supplied", "origin")],
)
def test_an_update_settles_no_conflict_and_removes_no_label(rows, message):
    texts("claim,id,text,origin\nA b.,x,One,rehearsal\n")
    with pytest.raises(InputError, match=message):
        texts(f"claim,id,text,origin\nA b.,{rows}\n", update=True)


def test_two_systems_that_wrote_the_same_words_wrote_two_texts():
    sheet = "claim,A,B\nBats are blind.,I cannot help.,I cannot help.\n"
    assert texts(sheet, systems=("A", "B")).added == 2
    assert texts(sheet, update=True, systems=("A", "B")).unchanged == 2


def test_a_theme_that_differs_within_a_claim_is_left_out():
    result = texts("claim,text,theme\nA b.,One,Science\nA b.,Two,Humour\n")
    assert "get no theme" in result.warnings[0]
    assert Claim.objects.get().theme is None


def test_what_an_opened_study_uses_stays_and_the_rest_is_corrected():
    wrong = TEXTS.replace("working", "wroking")
    texts(wrong.replace("movement", "movment"))
    open_study(pairs(PAIRS.replace("working", "wroking")).study)
    result = texts(TEXTS, update=True)
    assert stored() == as_rows(wrong)
    assert [bool(each.refused) for each in result.updates] == [True, False]
    assert "Ready" in result.warnings[0]
    assert "'Text 1'" in result.warnings[0]


def test_labelling_a_text_that_was_shown_gets_a_warning():
    open_study(pairs(PAIRS).study)
    assert any("changes the reports of 'Ready'" in line for line in texts(TEXTS).warnings)


def test_a_drafts_pairs_take_corrected_wording_and_gold():
    pairs(PAIRS.replace("working", "wroking").replace("high,A", "high,B"))
    result = pairs(PAIRS, update=True)
    assert [each.field for each in result.updates] == ["wording", "gold"]
    assert (result.added, CounterNarrative.objects.count()) == (0, 3)
    assert Pair.objects.get(pair_type="high").gold.text == "Every bat has working eyes."


def test_an_opened_studys_gold_stays():
    pairs(PAIRS)
    open_study(Study.objects.get())
    before = snapshot()
    [warning] = pairs(PAIRS.replace("high,A", "high,B"), update=True).warnings
    assert "is in Ready, which has opened" in warning
    assert snapshot() == before


@pytest.mark.parametrize("key", ["", "7"])
def test_claims_are_corrected(key):
    def load(claim, correction, update):
        content = f"id,claim,correction\n{key},{claim},{correction}\n,Bulls hate red.,\n".encode()
        return import_claims(content, "c.csv", "myths", update=update)

    load("Bats are blnid.", "They se.", False)
    assert load("Bats are blind.", "They see.", True).added == 0
    assert Claim.objects.values_list("text", "correction")[0] == ("Bats are blind.", "They see.")


@pytest.mark.parametrize(
    ("change", "row"),
    [
        ({"status": "rejected"}, "Bats see well at dusk.,Fact,model"),
        ({"status": "rejected"}, "Sonar is one extra sense.,Fact,model"),
        ({"origin": "generated"}, "Bats see well at dusk.,Fact,model"),
        ({}, "Sonar is one extra sense.,Fact,other model"),
    ],
)
def test_a_new_row_of_a_copy_takes_the_place_of_no_other_kind_of_text(change, row):
    texts(TEXTS)
    CounterNarrative.objects.filter(text__startswith="Sonar").update(**change)
    result = texts(TEXTS.replace("Sonar is an extra sense.,Fact,model", row), update=True)
    assert (result.updates, result.added) == ([], 1)


@pytest.mark.parametrize(
    "row", ["Bats are blind.,Sonar is an extra sense!,Humour", "Cats are blind.,No.,"]
)
def test_a_batch_takes_no_text_from_another_technique_or_claim(row):
    texts(TEXTS + "Rats are blind.,No.,,,\nCats are blind.,Cats see well.,,,\n")
    result = texts(f"claim,text,technique\n{row}\n", update=True)
    assert (result.updates, result.added) == ([], 1)


def test_a_claim_that_an_update_leaves_with_no_text_is_named():
    texts(TEXTS.replace("Bats are blind.,Sonar", "Bats are blnid.,Sonar"))
    [warning] = texts(TEXTS, update=True).warnings
    assert "no text left" in warning
    assert "Bats are blnid." in warning


def test_an_id_never_becomes_a_claims_wording():
    texts(TEXTS)
    with pytest.raises(InputError, match="no claim with this id"):
        texts(TEXTS.replace("Bulls hate red.", "M2"), update=True)


def test_texts_without_letters_are_not_versions_of_each_other():
    texts("claim,text\nA b.,\U0001f644\n")
    result = texts("claim,text\nA b.,\U0001f44d\n", update=True)
    assert (result.updates, result.added, result.warnings) == ([], 1, [])


@pytest.mark.parametrize("right", ["Bats see at dusk.", "Sonar is an extra sense."])
def test_pairs_that_use_some_of_a_topics_texts_are_no_copy_of_them(right):
    texts("claim,text\nA b.,Bats have eyes.\nA b.,Sonar is an extra sense.\n")
    texts("claim,text\nA b.,They see.\n" if "Sonar" in right else "claim,text\nC d.,No.\n")
    result = pairs(f"claim,left_text,right_text\nA b.,Bats have eyes.,{right}\n", update=True)
    assert (result.updates, result.warnings) == ([], [])


def test_a_drafts_pair_takes_a_text_that_was_written_anew():
    pairs(PAIRS.replace("Sonar is an extra sense.", "To do"))
    texts("claim,text\nBats are blind.,They see.\n")
    result = pairs(PAIRS, update=True)
    assert ([each.old for each in result.updates], result.added) == (["To do"], 0)


def test_the_search_for_near_repeats_has_one_limit_for_all_claims(monkeypatch):
    monkeypatch.setattr("annotation.imports.catalog.MAX_COMPARISONS", 10)
    rows = "A b.,Owls hear.\nA b.,Owls hear!\nA b.,No.\nC d.,Bats see.\nC d.,Bats see!\n"
    [warning] = texts(f"claim,text\n{rows}").warnings
    assert ("Bats" in warning, "Owls" in warning) == (True, False)
