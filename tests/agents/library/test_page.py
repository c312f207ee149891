import io
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from openpyxl import load_workbook

from annotation.models import CounterNarrative, Study
from tests.agents.library.reading import columns, exported, imported
from tests.cnstudy.lab import member
from tests.factories import command, make_topic

PAGE, DOWNLOAD = reverse("admin:library"), reverse("admin:library_download")
CHOICES = [("ann", 2, 1), ("bob", 2, 1), ("ann", 3, 4)]


def test_the_page_ranks_groups_and_sets_the_unjudged_apart(topic):
    imported("first", CHOICES)
    page = member("viewer", (topic, "viewer")).get(PAGE).text
    landmarks = ["3 judgments by 2 annotators", "Group 1 of 2", "Answer 1-2", "Won 2 of 2"]
    landmarks += ["Answer 1-1", "Group 2 of 2", "Answer 1-3", "No human evidence", "Answer 1-5"]
    places = list(map(page.index, landmarks))
    assert places == sorted(places)
    assert "Answer 2-1" not in page
    assert "imulated" not in page


def test_simulated_rankings_say_so(topic, admin_client):
    imported("first", CHOICES)
    Study.objects.update(simulated=True)
    page = admin_client.get(PAGE).text
    assert "3 simulated judgments by 2 simulated annotators" in page
    assert "They are not evidence." in page
    imported("second", [("cy", 1, 2)])
    assert "3 simulated." in admin_client.get(PAGE).text


def test_a_large_topic_opens_before_its_ranking_and_then_keeps_it(topic, admin_client, monkeypatch):
    monkeypatch.setattr("agents.library.pages.RANKED_AT_ONCE", 2)
    imported("first", CHOICES)
    assert 'hx-get="?wait=1"' in admin_client.get(PAGE).text
    assert "Won 2 of 2" in admin_client.get(PAGE, {"wait": 1}).text
    with CaptureQueriesContext(connection) as queries:
        assert "Won 2 of 2" in admin_client.get(PAGE).text
    assert not any("annotation_judgment" in query["sql"] for query in queries)


def test_queries_do_not_grow_with_texts_annotators_or_studies(db, admin_client):
    make_topic(texts=60)

    def queries():
        with CaptureQueriesContext(connection) as made:
            assert "1 to 50 of 60" in admin_client.get(PAGE).text
        return len(made)

    imported("first", CHOICES)
    few = queries()
    for study in range(3):
        imported(f"more-{study}", [(f"p{n}", n + study, n + study + 1) for n in range(1, 50)])
    assert queries() == few


def test_the_next_page_keeps_the_claim(db, admin_client):
    claim = make_topic(texts=51).claims.last()
    assert f"?claim={claim.pk}&amp;page=2" in admin_client.get(PAGE, {"claim": claim.pk}).text
    assert "Answer 2-51" in admin_client.get(PAGE, {"claim": claim.pk, "page": 2}).text


def test_checks_are_shown_and_exported_and_none_is_assumed(topic, admin_client):
    CounterNarrative.objects.filter(key="1").update(text="Too long. " * 20)
    page = admin_client.get(PAGE).text
    assert "Length: 40 words, over 35" in page
    assert page.count("Facts: not checked") == 6
    assert columns(exported()[:2], "facts", "toxicity_state", "length", "length_state") == [
        ("not checked", "unchecked", "40 words, over 35", "fail"),
        ("not checked", "unchecked", "2 words", "pass"),
    ]


def test_with_nothing_approved_it_says_what_to_do(topic, admin_client):
    CounterNarrative.objects.update(status="pending")
    assert "no approved reply yet" in admin_client.get(PAGE).text


def test_every_format_labels_every_row(topic, admin_client):
    imported("first", CHOICES)

    def download(ending):
        return admin_client.get(DOWNLOAD, {"format": ending}).getvalue()

    assert download("csv").decode("utf-8-sig") == command("export_library", "--topic", "moon")
    records = list(map(json.loads, download("jsonl").splitlines()))
    assert [record["ai_generated"] for record in records] == ["unknown"] * 36
    header, *rows = load_workbook(io.BytesIO(download("xlsx"))).active.values
    assert [row[header.index("label")] for row in rows] == [each["label"] for each in records]
    assert admin_client.get(DOWNLOAD, {"format": "pdf"}).status_code == 404


@pytest.mark.parametrize("address", [PAGE, DOWNLOAD])
def test_it_takes_membership_and_the_right_to_see_texts_and_runs(topic, staff_with, address):
    assert staff_with("view_study").get(address).status_code == 403
    assert (
        staff_with("view_study", "view_counternarrative", "view_run").get(address).status_code
        == 200
    )
    outsider = member("outsider", (make_topic("sun"), "owner"))
    assert outsider.get(address, {"topic": "moon"}).status_code == 404


def test_many_claims_are_folded_away_and_can_still_be_chosen(db, admin_client):
    last = make_topic("wide", claims=21, texts=1).claims.last()
    page = admin_client.get(PAGE, {"topic": "wide", "claim": last.pk}).text
    assert "Choose among 21 claims" in page
    assert f"Answer {last.key}-1." in page
