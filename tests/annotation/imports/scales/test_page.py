"""The admin's pages for responses and ratings."""

import pytest

from annotation.models import Response, Study
from tests.annotation.admin.test_import_page import ImportPage
from tests.annotation.admin.test_large_imports import read, start, uploads, work  # noqa: F401

SURVEY = b"""ResponseId,Myth,Arm,Pre,Post,Age,Town,covariate: Reads
R1,owls,Placebo,60,62,30,Ely,1
R2,owls,Facts,70,55,41,Rye,0
R3,owls,Facts,50,,52,Ely,1
"""


@pytest.mark.parametrize("most_rows", [2, 100], ids=["by the worker", "at once"])
def test_columns_are_guessed_and_covariates_are_chosen(admin_client, monkeypatch, most_rows):
    monkeypatch.setattr("annotation.batches.writing.MANY_ROWS", most_rows)
    page = ImportPage(admin_client, "import_responses", study="Owl trial", aim="lower")
    preview = page.preview(SURVEY)
    guesses = ["participant", "claim", "condition", "before", "after", "", "", "covariate"]
    assert [page.shown[f"column-{place}"] for place in range(8)] == [[name] for name in guesses]
    assert "a file of posts" not in preview
    assert ("Name the control" in preview) == (most_rows > 2)
    page.fields["control"] = "placebo"
    chosen = {"column-5": "covariate", "column-6": "background", "column-7": ""}
    assert "Covariate: Age" in page.preview(SURVEY, **chosen)
    url = start(page, SURVEY)
    if most_rows == 2:
        work()
    assert "Responses added: 3." in read(admin_client, url)
    study = Study.objects.get(name="Owl trial")
    assert (study.covariates, study.scales.get().aim) == (["Age"], "lower")
    stored = Response.objects.order_by("pk").values_list("covariates", "participant__background")
    assert stored[1] == ({"Age": 41}, {"Town": "Rye"})


def test_ratings_in_words_and_a_file_of_the_other_kind(admin_client, monkeypatch):
    monkeypatch.setattr("annotation.batches.writing.MANY_ROWS", 100)
    page = ImportPage(admin_client, "import_ratings", study="Rated")
    wrong = page.preview(b"participant,claim,condition,text,after\n1,c,control,,5\n")
    assert "Import responses</a> instead" in wrong
    content = b"Rater,Myth,Reply ID,Score\nann,owls,1,Good\nann,owls,2,Poor\n"
    assert "List all the labels" in page.preview(content)
    assert "Ratings added: 2." in page.preview(content, labels="Poor; Fair; Good")
    assert "HX-Redirect" in page.send(content, labels="Poor; Fair; Good")
    assert Study.objects.get().scales.values_list("name", "highest").get() == ("Overall quality", 3)
