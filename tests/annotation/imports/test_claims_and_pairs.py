import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.errors import InputError
from annotation.exports.rows import judgment_rows
from annotation.imports.claims import import_claims
from annotation.imports.pairs import import_pairs
from annotation.models import Claim, CounterNarrative, Pair, Study, Topic
from annotation.studies.life_cycle import open_study
from tests.annotation.imports.database import snapshot
from tests.factories import Annotator

pytestmark = pytest.mark.django_db

CLAIMS = "Claim;Correction;Theme\nBats are blind.;They see.;Animals\nNA;;\n"
PAIRS = """claim,left_text,right_text,kpi,pair_type,gold
Bats are blind.,They see.,They use sonar too.,Shareability,high,B
Bats are blind.,They see.,007,,,
"""


def claims(text):
    return import_claims(text.encode(), "claims.csv", "myths")


def pairs(text, topic="myths", **options):
    return import_pairs(text.encode(), "pairs.csv", "ready", topic, **options)


def test_claims_are_added_once_and_gaps_filled():
    assert (claims(CLAIMS).added, claims(CLAIMS).added) == (2, 0)
    assert claims("id,claim,correction\n2.0,NA,Not so.\n").filled == 1
    assert list(Claim.objects.values_list("key", "text", "correction", "theme__name")) == [
        ("1", "Bats are blind.", "They see.", "Animals"),
        ("2", "NA", "Not so.", None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "id,claim\n3,New.\n1,Bats can see.\n",
            "Row 3.*claim '1' already has the wording 'Bats are blind.'",
        ),
        ("claim,theme\nBats are blind.,Plants\n", "already has the theme 'Animals'"),
        ("claim,set\nNew.,extra\n", "use one of main, pilot"),
        ("claim\n12\n", "give the claim's wording"),
    ],
)
def test_a_claim_is_never_overwritten(text, cause):
    claims(CLAIMS)
    before = snapshot()
    with pytest.raises(InputError, match=cause):
        claims(text)
    assert snapshot() == before


def test_ready_made_pairs_become_a_study_once(client):
    assert (pairs(PAIRS).added, pairs(PAIRS).unchanged) == (2, 2)
    assert CounterNarrative.objects.count() == 3
    study = Study.objects.get()
    open_study(study)
    Annotator(client, study.participants.first()).consent().judge_all()
    high = [row for row in judgment_rows(study) if row["pair_type"] == "high"]
    assert [(row["kpi"], row["gold"]) for row in high] == [("shareability", "2")]
    assert len(list(judgment_rows(study))) == 4

    assert pairs(PAIRS).added == 0
    assert pairs("claim,left,right\n1,2,3\n").added == 1
    assert [person.assignments.count() for person in study.participants.all()] == [3, 3]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,1,99,,", "column 'right', value '99': the claim has no such text"),
        ("1,1,1,,", "it is the left text too"),
        ("1,1,2,,\n1,2,1,,", "Row 3.*already paired in row 2"),
        ("1,1,2,high,", "needs the text that is expected to win"),
        ("1,1,2,high,3", "column 'gold'"),
        ("1,1,2,check,1", "use one of ordinary, high, low"),
    ],
)
def test_a_bad_pair_is_named_and_nothing_is_written(topic, rows, cause):
    with pytest.raises(InputError, match=cause):
        pairs(f"claim,left,right,pair_type,gold\n{rows}\n", "moon")
    assert not Pair.objects.exists()


@pytest.mark.parametrize(
    ("page", "text", "promise"),
    [
        ("import_claims", CLAIMS, "claims added 2"),
        ("import_texts", "Claim,Text\nBats are blind.,They see.\n", "Texts added: 1"),
        ("import_pairs", PAIRS, "pairs added 2"),
        ("import_judgments", "evaluator_id,Claim,left,right,kpi,choice\na,1,x,y,1,A\n", "added: 1"),
    ],
)
def test_a_preview_writes_nothing_and_foretells_the_import(admin_client, page, text, promise):
    def send(content, **more):
        fields = {"study": "s", "file": SimpleUploadedFile("f.csv", content.encode()), **more}
        fields |= {} if page == "import_judgments" else {"topic": "myths"}
        return admin_client.post(reverse(f"admin:{page}"), fields, follow=True).text

    before = snapshot()
    preview = send(text, preview="yes")
    assert promise in preview
    assert "<th>Claim</th>" in preview
    broken = (
        text + text.splitlines()[1].replace("Bats are blind.", "").replace(",1,x", ",,x") + "\n"
    )
    assert "the cell is empty" in send(broken, preview="yes")
    assert snapshot() == before
    assert promise in send(text)
    assert Topic.objects.count() == 1


def test_gold_that_could_mean_either_text_is_refused():
    with pytest.raises(InputError, match="one side and the text on the other"):
        pairs("claim,left,right,left_text,right_text,gold\nBats are blind.,B,A,One.,Two.,A\n")
