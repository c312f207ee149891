"""Simulated judgments in the layouts of crowd platforms and public data sets."""

import pytest
from django.core.management import CommandError

from annotation.exports.rows import judgment_rows
from annotation.imports.judgments import import_judgments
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
