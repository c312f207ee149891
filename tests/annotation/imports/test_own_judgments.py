"""Simulated judgments in the layouts of crowd platforms and public data sets."""

from uuid import NAMESPACE_URL, uuid5

import pytest
from django.core.management import CommandError

from annotation.exports.rows import judgment_rows
from annotation.imports.judgments import import_judgments
from annotation.imports.texts import import_texts
from annotation.models import CounterNarrative, Study
from tests.factories import command

pytestmark = pytest.mark.django_db

LONG_CLAIM = "Owls see in total darkness, " + "and everyone knows it, " * 5 + "my uncle says."


@pytest.fixture
def load(tmp_path):
    def load(text, *flags, study="old"):
        (tmp_path / "votes.csv").write_text(text)
        command("import_judgments", tmp_path / "votes.csv", "--study", study, *flags)
        return list(judgment_rows(Study.objects.get(slug=study)))

    return load


def test_a_refusal_gives_flags_that_work(load):
    votes = "prompt,worker,model_a,model_b,winner\n8,w1,Alpha,Beta 2,model_b\n"
    with pytest.raises(CommandError) as refusal:
        load(votes)
    flags = str(refusal.value).split("Try: ")[1].replace("VALUE", "Überzeugung").split()
    [row] = load(votes, *flags)
    said = [row[name] for name in ("annotator", "claim", "chosen", "right_condition", "kpi_name")]
    assert said == ["w1", "8", "Beta 2", "Beta 2", "Überzeugung"]


def test_claims_and_texts_may_come_as_wording_alone(load):
    votes = (
        f'claim,left_text,right_text,chosen\n"{LONG_CLAIM}",No.,They hear.,They hear.\n'
        f'"{LONG_CLAIM}",They hear.,Not so.,Not so.\n'
    )
    flags = "--value", "annotator=me", "--value", "kpi=1"
    rows = load(votes, *flags)
    assert [(row["claim_text"], row["left"], row["chosen"]) for row in rows] == [
        (LONG_CLAIM, "1", "2"),
        (LONG_CLAIM, "2", "3"),
    ]
    assert load(votes, *flags) == rows
    assert load(votes, *flags, "--topic", "old", study="again") == rows
    assert CounterNarrative.objects.count() == 3


def test_a_slip_in_a_kpi_makes_no_second_kpi(load):
    with pytest.raises(CommandError, match=r"Row 3.*no such KPI.*fluency"):
        load("annotator,claim,left,right,kpi,choice\na,1,x,y,fluency,A\nb,1,x,y,fluencey,A\n")


@pytest.mark.parametrize("key", ["1-Feb", "Mar-01", "02. Jan", "2025-01-02T00:00:00", "1/2/2025"])
def test_an_id_that_became_a_date_is_pointed_out(key):
    content = f"annotator,claim,left,right,kpi,choice\na,1,{key},14-15,1,A\n".encode()
    [warning] = import_judgments(content, "votes.csv", "old").warnings
    assert f"turned ids into dates: '{key}'." in warning


@pytest.mark.parametrize(
    ("stored", "columns", "sides"),
    [
        (("Alpha", "Beta"), "left_condition,right_condition", "Beta,Alpha"),
        (("", ""), "left_text,right_text,left_condition", "They hear.,No.,Beta"),
    ],
)
def test_votes_without_ids_are_about_the_texts_that_the_topic_has(load, stored, columns, sides):
    texts = "claim,text,condition\nOwls see all.,No.,{}\nOwls see all.,They hear.,{}\n"
    import_texts(texts.format(*stored).encode(), "t.csv", "owls")
    votes = f"annotator,kpi,claim,{columns},choice\na,1,Owls see all.,{sides},A\n"
    [row] = load(votes, "--topic", "owls")
    assert (row["left_text"], row["chosen"], CounterNarrative.objects.count()) == (
        "They hear.",
        "2",
        2,
    )


def test_a_short_claim_is_wording_where_the_texts_have_no_ids(load):
    [row] = load("annotator,kpi,claim,left_text,right_text,choice\na,1,Owls see all.,No.,Nay.,A\n")
    assert (row["claim"], row["claim_text"]) == ("1", "Owls see all.")


def test_a_choice_that_is_also_the_other_sides_system_is_refused(load):
    header = "annotator,kpi,claim,left_text,right_text,left_condition,right_condition,choice"
    with pytest.raises(CommandError, match="names one side and the text on the other"):
        load(f"{header}\na,1,1,No.,Nay.,B,A,A\n")


def test_a_column_of_ids_read_as_the_kpi_is_refused(load):
    rows = "".join(f"a,1,x,y,{uuid5(NAMESPACE_URL, str(n))},A\n" for n in range(60))
    with pytest.raises(CommandError, match="up to 50 KPIs"):
        load(f"annotator,claim,left,right,kpi,choice\n{rows}")


@pytest.mark.parametrize(
    ("column", "message"), [("chosen", "wording or condition"), ("choice", "use one of left")]
)
def test_a_number_never_means_an_id_that_the_import_made_up(load, column, message):
    rows = "a,1,7,No.,Nay.,1\nb,1,7,Nay.,No.,1\n"
    with pytest.raises(CommandError, match=message):
        load(f"annotator,kpi,claim,left_text,right_text,{column}\n{rows}")
