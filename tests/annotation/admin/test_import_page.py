import io
from html import unescape

import pytest
from django.urls import reverse

from annotation.models import CounterNarrative, Study, Topic
from tests.annotation.tables.files import xlsx_file
from tests.forms import fields_of

SHEET = [
    ["Owl myths, second draft"],
    ["Myth", "Reply", "Checked by"],
    ["Owls see in the dark.", "They need a litle light.", "me"],
    ["Owls see in the dark.", "In full dark they hunt by ear.", "me"],
]
CORRECTED = [[cell.replace("litle", "little") for cell in row] for row in SHEET]


class ImportPage:
    """Sends what the last preview's form holds, as a browser would."""

    def __init__(self, client, name="import_texts", query="", **fields):
        self.client, self.url, self.fields = client, reverse(f"admin:{name}") + query, fields
        self.shown = {}

    def preview(self, content, **changes):
        return unescape(self.send(content, preview="yes", **changes).text)

    def send(self, content, **changes):
        file = io.BytesIO(content)
        file.name = "mine"
        data = self.fields | self.shown | changes | {"file": file}
        response = self.client.post(self.url, data, headers={"HX-Request": "true"})
        self.shown = fields_of(response.text)
        return response


@pytest.fixture
def page(admin_client):
    return ImportPage(admin_client, topic="Owl myths")


def texts():
    return list(CounterNarrative.objects.values_list("text", flat=True))


def test_guesses_are_shown_first_and_then_used(page):
    content = xlsx_file(SHEET)
    assert "Nothing was saved" in page.send(content).text
    assert [page.shown[f"column-{place}"] for place in range(3)] == [["claim"], ["text"], [""]]
    assert "creates a new topic" in page.preview(content, **{"value-condition": "human"})
    assert "HX-Redirect" in page.send(content)
    assert set(CounterNarrative.objects.values_list("condition", "claim__topic__name")) == {
        ("human", "Owl myths")
    }
    assert "creates a new topic" not in page.preview(content)


def test_choices_do_not_carry_over_to_a_file_with_other_headers(page):
    page.preview(xlsx_file(SHEET))
    page.preview(xlsx_file([row[::-1] for row in SHEET]))
    assert [page.shown[f"column-{place}"] for place in range(3)] == [[""], ["text"], ["claim"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"column-2": "text"}, 'Several columns are read as "Text"'),
        ({"column-0": ""}, 'read as "Claim", or give one value for all rows'),
        ({"column-2": "system"}, 'takes the place of "Text"'),
        ({"header_row": "40"}, "Row 40 is empty"),
    ],
)
def test_a_wrong_choice_is_explained_and_can_be_taken_back(page, change, message):
    content = xlsx_file(SHEET)
    page.preview(content)
    good = page.shown
    assert message in page.preview(content, **change)
    assert change.keys() <= page.shown.keys()
    assert "HX-Redirect" in page.send(content, **good)


def test_the_encoding_is_named_and_can_be_changed(page):
    content = "claim,text\nLa lune est creuse.,La « vérité » est très différente.\n".encode(
        "cp1252"
    )
    assert "Detected: Western European (Windows-1252)" in page.preview(content)
    assert "is not utf-8 text" in page.preview(content, encoding="utf-8")
    assert "v\u0439rit\u0439" in page.preview(content, encoding="cp1251")


def test_a_file_of_another_kind_links_to_its_page(page):
    preview = page.preview(b"annotator,claim,left,right,kpi,choice\na,1,x,y,1,A\n")
    assert f'href="{reverse("admin:import_judgments")}"' in preview


@pytest.fixture
def imported(page):
    page.preview(xlsx_file(SHEET))
    page.send(xlsx_file(SHEET))
    return page


@pytest.mark.parametrize(("choice", "count"), [("yes", 2), ("no", 3)])
def test_a_corrected_copy_shows_old_beside_new_and_asks(imported, choice, count):
    content = xlsx_file(CORRECTED)
    preview = imported.preview(content)
    assert "<del>litle</del>" in preview
    assert "<ins>little</ins>" in preview
    assert "Choose whether to update" in imported.send(content).text
    assert texts()[0] == "They need a litle light."
    assert "HX-Redirect" in imported.send(content, update=choice)
    assert "They need a little light." in texts()
    assert len(texts()) == count


def test_an_update_does_not_overwrite_what_was_saved_after_its_preview(imported):
    content = xlsx_file(CORRECTED)
    imported.preview(content)
    CounterNarrative.objects.filter(key="1").update(text="They need a litle more light.")
    assert "Choose whether to update" in imported.send(content, update="yes").text
    assert texts()[0] == "They need a litle more light."


def test_new_studies_take_any_name_and_a_seed_of_their_own(admin_client):
    content = b"claim,left_text,right_text\nOwls see all.,They need light.,They hear.\n"
    for name in ("Волна 1", "Волна 2", "волна 2"):
        ImportPage(admin_client, "import_pairs", topic="Совы", study=name).send(content)
    assert list(Topic.objects.values_list("name", flat=True)) == ["Совы"]
    assert {study.name for study in Study.objects.all()} == {"Волна 1", "Волна 2"}
    assert len({0, *Study.objects.values_list("seed", flat=True)}) == 3


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "upload_posts",
            "Account,Tweet Text,Reply to\nskywatch,Owls see all says SKYWATCH,@jo-ann\n",
        ),
        (
            "import_personas",
            "pseudonym,summary,invented\nOwl,Owls see all at www.skywatch.test,1\n",
        ),
    ],
)
def test_a_preview_shows_no_handle(admin_client, topic, name, content):
    preview = ImportPage(admin_client, name, f"?topic={topic.slug}").preview(content.encode())
    assert "Owls see all" in preview
    assert "skywatch" not in preview.lower()
    assert "jo-ann" not in preview
