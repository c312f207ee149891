import csv
import io
import re
from html import unescape

import pytest
from django.conf import settings
from django.urls import reverse
from openpyxl import load_workbook

from annotation.tables import writing
from tests.factories import make_study, record_answers


def sheet(response):
    assert response["Content-Disposition"].endswith('.xlsx"')
    rows = load_workbook(io.BytesIO(response.getvalue())).active.values
    return [["" if cell is None else cell for cell in row] for row in rows]


@pytest.fixture
def study(topic):
    topic.claims.first().texts.update(condition="=1+1")
    study = make_study(topic)
    record_answers(study.participants.first())
    return study


def test_each_table_of_a_study_is_offered_as_xlsx_too(admin_client, study):
    page = admin_client.get(reverse("admin:study", args=[study.pk])).text
    links = re.findall(r'href="([^"]+)"[^>]*>CSV</a> <a href="([^"]+)"', page)
    assert len(links) == 6
    for as_csv, as_xlsx in links:
        text = admin_client.get(unescape(as_csv)).getvalue().decode("utf-8-sig")
        rows = list(csv.reader(io.StringIO(text)))
        found = sheet(admin_client.get(unescape(as_xlsx)))
        assert (found[0], len(found)) == (rows[0], len(rows))
        assert any("=1+1" in row for row in found) == any("'=1+1" in row for row in rows)


def test_no_page_offers_csv_alone():
    pages = [path.read_text() for path in (settings.ASSETS_DIR / "templates").rglob("*.html")]
    offers = [page for page in pages if re.search(r"CSV\)?</a>", page)]
    assert offers
    assert all("Excel</a>" in page for page in offers)


def test_a_table_that_xlsx_cannot_hold_leads_back_with_the_reason(admin_client, study, monkeypatch):
    monkeypatch.setattr(writing, "MAX_ROWS", 1)
    back = reverse("admin:study", args=[study.pk])
    url = reverse("admin:study_judgments", args=[study.pk]) + "?format=xlsx"
    response = admin_client.get(url, headers={"Referer": back}, follow=True)
    assert response.redirect_chain == [(back, 302)]
    assert "Use CSV instead" in response.text
