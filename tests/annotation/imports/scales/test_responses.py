"""Files of an experiment's responses, as people really have them."""

import pytest
from django.core.management import CommandError

from analysis.experiments import effects, responses
from annotation.errors import InputError
from annotation.exports.scales.responses import response_rows
from annotation.imports.scales import import_responses
from annotation.imports.scales import responses as reader
from annotation.imports.scales.columns import covariates
from annotation.models import CounterNarrative, Scale, Study
from annotation.tables.columns.layout import ReadOptions
from tests.annotation.imports.database import snapshot
from tests.factories import command
from tests.scale_studies import topic_with_conditions

pytestmark = pytest.mark.django_db

HEADER = "participant,claim,condition,text,after"
PLAIN = f"{HEADER}\n1,c,control,,50\n2,c,facts,a,40\n3,c,humour,b,45\n"


def imported(content, *covariates, topic=None, values=None, slug="trial", **how):
    options = ReadOptions(prefixed={"covariate": covariates}, values=values or {})
    return import_responses(content.encode(), "r.csv", slug, topic, options=options, **how)


def column(result, *names):
    rows = [tuple(row[name] for name in names) for row in response_rows(result.study)]
    return rows if len(names) > 1 else [row[0] for row in rows]


def with_columns(header, *cells, base=PLAIN):
    return "".join(f"{a},{b}\n" for a, b in zip(base.splitlines(), (header, *cells), strict=True))


def test_a_file_becomes_a_closed_experiment_that_calls_nothing_good():
    result = imported(PLAIN + "4,d,facts,a,\n")
    study = result.study
    assert (study.kind, study.compares, study.status) == ("imported", "belief", "closed")
    assert list(study.arms.values_list("name", flat=True)) == ["control", "facts", "humour"]
    assert list(study.scales.values_list("slug", "name", "aim", "lowest", "highest")) == [
        ("belief", "Outcome", "", None, None)
    ]
    assert list(study.stimuli.values_list("text__claim__key", "text__key", "arm__name")) == [
        ("c", "a", "facts"),
        ("c", "b", "humour"),
        ("d", "a", "facts"),
    ]
    assert column(result, "after") == [50, 40, 45, None]
    assert (study.allotments.count(), study.claims.count(), study.asks_before) == (4, 2, False)
    assert "Drop-outs, with no rating after: 1." in result.summary()
    assert not result.warnings


def test_a_file_from_r_or_a_german_spreadsheet():
    result = imported(
        "Participant;Claim;Condition;Text;Before;After;covariate..age\n"
        "1;c;Control;NA;50,5;NA;30\n2;c;CONTROL;;.;1,250;NA\n3.0;c;facts;7.0;12;4 - Agree;41,5\n"
    )
    assert column(result, "participant", "condition", "text", "before", "after") == [
        ("1", "control", None, 50.5, None),
        ("2", "control", None, None, 1.25),
        ("3", "facts", "7", 12, 4),
    ]
    assert column(result, "covariate: age") == [30, None, 41.5]
    assert [line.partition(". ")[0] for line in result.warnings] == [
        "These were read by their numbers: '4 - Agree'"
    ]


def test_a_control_of_another_name_and_its_filler_text(tmp_path):
    file = tmp_path / "r.csv"
    file.write_text(PLAIN.replace("control,", "Placebo,filler"))
    with pytest.raises(CommandError, match=r"(?s)has 'Placebo', 'facts'.*Try: --control NAME"):
        command("import_responses", file, "--study", "trial")
    command("import_responses", file, "--study", "trial", "--control", "placebo", "--aim", "lower")
    row = next(response_rows(Study.objects.get()))
    assert (row["condition"], row["text"], row["aim"]) == ("control", None, "lower")
    result = imported(file.read_text(), control="Placebo", slug="again")
    assert "control's rows name texts" in result.warnings[0]


def test_no_text_column():
    result = imported("participant,claim,condition,after\n1,c,control,5\n2,c,facts,4\n")
    assert column(result, "text") == [None, None]
    assert not CounterNarrative.objects.exists()
    assert not result.warnings


def test_ids_that_restart_in_each_condition_are_different_texts():
    content = f"{HEADER}\n1,c,control,1,5\n2,c,a,1,4\n3,c,a,2,4\n4,c,b,1,3\n5,c,b,2,3\n6,c,b,1,2\n"
    result = imported(content)
    assert column(result, "text") == [None, "a-1", "a-2", "b-1", "b-2", "b-1"]
    assert "read as different texts" in result.warnings[1]
    again = imported(content, topic="trial", slug="second")
    assert column(again, "text") == column(result, "text")
    assert CounterNarrative.objects.count() == 4


def test_wording_in_place_of_ids():
    claim, reply = "The Moon is hollow inside.", "It rings because it is dry."
    rows = f"1,{claim},control,,5\n2,{claim},human,{reply},4\n3,{claim},model,{reply},3\n"
    result = imported(f"{HEADER}\n{rows}4,{claim},human,{reply},4\n")
    assert column(result, "claim", "claim_text", "text", "wording")[1:] == [
        ("1", claim, key, reply) for key in "121"
    ]
    assert imported(f"{HEADER}\n{rows}4,{claim},human,{reply},4\n").unchanged == 4


def test_a_topics_texts_keep_their_conditions():
    topic = topic_with_conditions(claims=1)
    first, second, *_ = texts = list(CounterNarrative.objects.all())
    CounterNarrative.objects.filter(pk=second.pk).update(condition="")
    before = list(CounterNarrative.objects.values())
    rows = f"1,1,control,,5\n2,1,best,{first.key},4\n3,1,best,{second.key},4\n4,1,best,new,3\n"
    result = imported(f"{HEADER}\n{rows}", topic=topic.slug)
    assert list(CounterNarrative.objects.values())[: len(texts)] == before
    assert column(result, "condition") == ["control", "best", "best", "best"]
    assert f"keep it there: '{first.key}'." in result.warnings[0]


def test_covariates_that_are_words_have_gaps_or_take_our_names():
    header = "origin,seconds,Religion,kids,colour"
    result = imported(
        with_columns(header, "Peru,3,None,1,red", "NA,-1.5,Jain,3+,red", "Fiji,,jain,2,red"),
        *("origin", "seconds", "religion", "kids"),
    )
    assert result.study.covariates == ["origin", "seconds", "Religion", "kids"]
    assert column(result, *(f"covariate: {name}" for name in result.study.covariates)) == [
        ("Peru", 3, "None", "1"),
        (None, -1.5, "Jain", "3+"),
        ("Fiji", None, "jain", "2"),
    ]
    assert column(result, "seconds") == [None] * 3
    alike, mixed, unread = result.warnings
    assert "'Jain', 'jain'" in alike
    assert "read as a category: '3+'" in mixed
    assert "'colour'. To adjust for one, name it with --covariate." in unread


def test_the_report_can_use_whatever_the_import_allows():
    # A gap is one more category.
    assert covariates.MAX_CATEGORIES < responses.MAX_CATEGORIES
    assert reader.MAX_ARMS <= effects.MAX_CONDITIONS


def test_background_answers_the_excluded_and_the_withdrawn():
    header = "background: Age group,excluded,withdrawn"
    result = imported(with_columns(header, "18-39,0,0", "NA,TRUE,", "40+,0,1"))
    assert [(p.background, p.excluded) for p in result.study.participants.all()] == [
        ({"Age group": "18-39"}, False),
        ({}, True),
        ({}, False),
    ]
    assert column(result, "condition", "after", "withdrawn")[2] == ("humour", None, 1)
    assert "who withdrew were left out: '3'" in result.warnings[0]


def test_measures_have_scales_of_their_own():
    result = imported(
        "participant,claim,condition,measure,after,scale_min,scale_max,aim\n"
        "1,c,control,belief,80,0,100,lower\n1,c,control,Would share,2,,,\n"
        "2,c,facts,Belief,70,,,\n2,c,facts,would share,7,1,7,\n"
    )
    assert list(result.study.scales.values_list("slug", "name", "lowest", "highest", "aim")) == [
        ("belief", "Belief", 0, 100, "lower"),
        ("would_share", "Would share", 1, 7, ""),
    ]


MANY_AGES = "".join(f"{n},c,control,,5,{n}\n" for n in range(20, 30))
SLIP = "4,c,facts,d,40\n5,c,humour,e,40\n6,c,humour,a,40\n"


@pytest.mark.parametrize(
    ("content", "how", "message"),
    [
        (PLAIN + "2,d,humour,x,1\n", {}, "Row 5.*participant is in 'facts' in row 3"),
        (PLAIN + "2,c,facts,a,40\n", {}, "Row 5.*already have a row for this claim in row 3"),
        (PLAIN + SLIP, {}, "Row 7.*text has the condition 'facts' in row 3"),
        (PLAIN + "4,c,control,z,1\n", {}, "Row 5.*the control has no text"),
        (PLAIN.replace("control,", "control,a"), {}, "Row 2.*the control has no text"),
        (PLAIN + "4,c,NA,,1\n", {}, "Row 5.*no condition is given"),
        (PLAIN + ",c,facts,a,1\n", {}, "Row 5, column 'participant': the cell is empty"),
        (PLAIN + "4,c,facts,a,lots\n", {}, "'lots': this is not a number. Leave the cell empty"),
        (PLAIN + "4,c,facts,a,-99\n", {}, "Row 5.*looks like a code for no answer"),
        (PLAIN + "4,c,facts,a,999\n", {}, "Row 5.*looks like a code for no answer"),
        (PLAIN + "4,c,facts,a,1e9\n", {}, "Row 5.*lies between"),
        (PLAIN, {"values": {"scale_max": "45"}}, "Row 2.*the scale ends at 45"),
        (PLAIN, {"values": {"scale_min": "41"}}, "Row 3.*the scale starts at 41"),
        (PLAIN, {"values": {"scale_min": "0.5"}}, "use a whole number"),
        (PLAIN, {"values": {"scale_min": "9", "scale_max": "9"}}, "above the lowest point"),
        (PLAIN, {"control": "facts"}, "'control' beside the control 'facts'"),
        (with_columns("aim", "lower", "", "higher"), {}, "Row 4.*row 2 has 'lower'"),
        (with_columns("aim", "lower", "", ""), {"aim": "higher"}, "but row 2 has 'lower'"),
        (with_columns("covariate: age", "", "NA", ""), {}, "'age' is empty in every row"),
        (f"{HEADER},covariate: age\n{MANY_AGES}1,c,a,,4,no\n", {}, "Row 12.*others are"),
        (f"{HEADER}\n1,c,control,,5\n", {}, "needs another condition"),
        (f"{HEADER}\n1,c,control,,\n2,c,facts,,\n", {}, "No row has a rating in 'after'"),
        (
            f"{HEADER},measure\n1,c,control,,5,m\n2,c,a,x,4,m\n2,c,a,y,4,n\n",
            {},
            "Row 4.*read 'x' for this claim in row 3",
        ),
        ("annotator,claim,text,kpi,rating\na,c,t,1,4\n", {}, "for import_ratings"),
        ("annotator,claim,left,right,kpi,left_chosen\na,c,1,2,1,1\n", {}, "for import_judgments"),
    ],
)
def test_a_faulty_file_is_refused_whole(content, how, message):
    before = snapshot()
    with pytest.raises(InputError, match=message):
        imported(content, **how)
    assert snapshot() == before


@pytest.mark.parametrize(
    ("covariate", "message"),
    [
        ("age", "no column 'age'"),
        ("After", "needs no --covariate"),
        ("background: Town", "a covariate is in every export"),
    ],
)
def test_a_column_that_cannot_be_a_covariate(covariate, message):
    with pytest.raises(InputError, match=message):
        imported(with_columns("background: Town", "Ely", "Rye", "Ely"), covariate)


def test_a_code_is_a_rating_on_a_scale_that_is_said_to_hold_it():
    result = imported(PLAIN + "4,c,facts,a,-99\n", values={"scale_min": "-100"})
    assert column(result, "after")[-1] == -99
    assert column(imported(PLAIN + "4,c,facts,a,99\n", slug="second"), "after")[-1] == 99


def test_the_same_file_adds_nothing_and_another_is_refused():
    content = with_columns("age", "1", "2", "3")
    imported(content, "age")
    before = snapshot()
    assert imported(content, "age").summary() == "Responses added: 0. Already there: 3."
    for other, given, how, message in [
        (content.replace("45", "46"), ["age"], {}, "lacks the response in row 4"),
        (content, [], {}, "it is adjusted for 'age'"),
        (content, ["age"], {"aim": "lower"}, "another aim"),
        (with_columns("excluded", *"010", base=content), ["age"], {}, "of participant '2'"),
    ]:
        with pytest.raises(InputError, match=f"already exists.*{message}"):
            imported(other, *given, **how)
    assert snapshot() == before
    Scale.objects.update(aim="lower")
    assert imported(content, "age").unchanged == 3


def test_import_judgments_names_this_importer(tmp_path):
    (tmp_path / "r.csv").write_text(PLAIN)
    with pytest.raises(CommandError, match="a file of responses, for import_responses"):
        command("import_judgments", tmp_path / "r.csv", "--study", "trial")
