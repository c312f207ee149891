"""Files of ratings, as people really have them."""

import pytest
from django.core.management import CommandError

from annotation.errors import InputError
from annotation.exports.scales.ratings import rating_rows
from annotation.imports.scales import import_ratings
from annotation.models import CounterNarrative, Kpi
from annotation.tables.columns.layout import ReadOptions
from tests.annotation.imports.database import snapshot
from tests.factories import command
from tests.scale_studies import topic_with_conditions

pytestmark = pytest.mark.django_db

HEADER = "annotator,claim,text,kpi,rating"


def imported(content, topic=None, values=None, **how):
    options = ReadOptions(values=values or {})
    return import_ratings(content.encode(), "r.csv", "rated", topic, options=options, **how)


def column(result, name):
    return [row[name] for row in rating_rows(result.study)]


def rated(*ratings):
    return HEADER + "".join(f"\nann,c,t{n},1,{rating}" for n, rating in enumerate(ratings))


def test_a_file_becomes_a_closed_rating_study():
    content = (
        f"{HEADER},question\nann,c,t,Persuasiveness,4,How so?\nann,c,t,Civility,2,\n"
        "bo,c,t,persuasiveness,3.5,\ncy,c,u,civility,NA,\n"
    )
    result = imported(content, aim="higher")
    study = result.study
    assert (study.kind, study.compares, study.status) == ("imported", "ratings", "closed")
    assert list(study.scales.values_list("slug", "name", "wording", "aim")) == [
        ("persuasiveness", "Persuasiveness", "How so?", "higher"),
        ("Civility", "Civility", "", "higher"),
    ]
    assert not Kpi.objects.filter(question="How so?").exists()
    assert column(result, "rating") == [4, 2, 3.5]
    assert (study.allotments.count(), study.stimuli.count()) == (2, 1)
    assert result.warnings == [
        "Rows with no rating were left out: 1, the first in row 5.",
        "These become KPIs of the new topic: 'Civility'.",
    ]
    assert imported(content, aim="higher").unchanged == 3


@pytest.mark.parametrize(
    ("ratings", "how", "points", "ends"),
    [
        (["4 - Agree", "Disagree (2)", "1=Never", "3"], {}, [4, 2, 1, 3], (None, None)),
        (["very", "Not at all"], {}, [4, 1], (1, 5)),
        (["Good", "none", "2", "N/A"], {"labels": "None, Fair, Good"}, [3, 1, 2], (1, 3)),
        (["Yes", "No"], {"labels": "No; Yes", "values": {"scale_min": "0"}}, [1, 0], (0, 1)),
    ],
)
def test_ratings_given_as_labels(ratings, how, points, ends):
    result = imported(rated(*ratings), **how)
    assert column(result, "rating") == points
    assert result.study.scales.values_list("lowest", "highest").get() == ends


def test_unknown_labels_are_asked_for_and_never_put_in_order(tmp_path):
    (tmp_path / "r.csv").write_text(rated("Agree", "Disagree"))
    with pytest.raises(CommandError, match=r"(?s)'Agree', 'Disagree'.*Try: --labels 'LOWEST; "):
        command("import_ratings", tmp_path / "r.csv", "--study", "rated")
    with pytest.raises(CommandError, match="a file of ratings, for import_ratings"):
        command("import_judgments", tmp_path / "r.csv", "--study", "rated")


def test_texts_known_by_condition_alone_or_by_an_id_within_it():
    result = imported("annotator,claim,condition,kpi,rating\nann,c,human,1,4\nann,c,model,1,2\n")
    assert column(result, "text") == column(result, "condition") == ["human", "model"]
    assert "each claim and condition is one text" in result.warnings[0]
    result.study.delete()
    topic_with_conditions(claims=1, texts=1)
    result = imported("annotator,claim,condition,kpi,rating\nann,1,humour,1,4\n", topic="moon")
    assert column(result, "text") == ["2"]
    result.study.delete()
    result = imported(f"{HEADER},condition\nann,c,1,1,4,human\nann,c,1,1,2,model\n")
    assert column(result, "text") == ["human-1", "model-1"]


@pytest.mark.parametrize(
    ("content", "how", "message"),
    [
        (rated(4) + "\nann,c,t0,1,5", {}, "Row 3.*already rated the text 't0' on persuasiveness"),
        (rated(4, 2, 99), {}, "Row 4.*a code for no answer"),
        (rated(4, "3 or 4"), {}, "Row 3.*not a number"),
        (rated("Not at all", 6, "Extremely"), {}, "Row 2.*not a number"),
        (rated("Good", "Grand"), {"labels": "Poor; Good"}, "Row 3.*or one of the labels"),
        (rated("Good", 3), {"labels": "Poor; Good"}, "Row 3.*the scale ends at 2"),
        (rated(3, "Good"), {"labels": "Poor; Good"}, "Row 2.*the scale ends at 2"),
        (rated("Good"), {"labels": "Good; good"}, "different labels"),
        (
            rated("Good"),
            {"labels": "Poor; Good", "values": {"scale_min": "1", "scale_max": "5"}},
            "2 labels do not fit a scale from 1 to 5",
        ),
        (rated("", "NA"), {}, "No row has a rating"),
        (f"{HEADER}\nann,c,,1,4", {}, "say which text was rated"),
        (f"{HEADER}\nann,c,t,persuasivness,4", {}, "no such KPI"),
        (f"{HEADER}\nann,1,1,civility,4", {"topic": "moon"}, "Add others to the topic first"),
        (f"{HEADER},condition\nann,1,1,1,4,other", {"topic": "moon"}, "'facts' in the topic"),
        ("participant,claim,condition,text,after\n1,c,control,,5", {}, "for import_responses"),
    ],
)
def test_a_faulty_file_is_refused_whole(content, how, message):
    topic_with_conditions(claims=1)
    assert CounterNarrative.objects.first().key == "1"
    before = snapshot()
    with pytest.raises(InputError, match=message):
        imported(content, **how)
    assert snapshot() == before
