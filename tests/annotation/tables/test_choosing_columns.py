"""Files with headers, layouts and encodings of their own."""

import json

import pandas as pd
import pytest
from openpyxl import Workbook

from agents.material.posts.importing import LAYOUT as POSTS
from annotation.errors import InputError
from annotation.imports.claims import LAYOUT as CLAIMS
from annotation.imports.judgments import LAYOUT as JUDGMENTS
from annotation.imports.texts import LAYOUT as TEXTS
from annotation.tables.columns.guessing import as_options
from annotation.tables.columns.header import Matcher
from annotation.tables.columns.layout import ReadOptions
from annotation.tables.formats.opening import open_sheet
from annotation.tables.reading import read_table
from tests.annotation.tables.files import csv_file, saved, xlsx_file

ROWS = [{"claim": "Owls see all.", "text": "They need light."}, {"claim": "2", "text": "No."}]


def cells(content, layout=TEXTS, **options):
    return [row.cells for row in read_table(content, "f", layout, ReadOptions(**options)).rows]


def test_a_chosen_header_comes_before_one_that_has_the_name():
    content = b"My replies\n\nMyth;text;Reply\nOwls see all.;draft;They need light.\n2;;No.\n"
    assert cells(content, columns={"claim": "myth", "text": "Reply"}) == ROWS


def test_one_value_fills_a_missing_column_and_an_empty_header_leaves_one_out():
    options = {"columns": {"style": ""}, "values": {"claim": "2", "style": "dry"}}
    assert cells(b"text,style\nNo.,wry\n", **options) == [ROWS[1] | {"style": "dry"}]


def test_of_two_columns_with_one_header_either_can_be_chosen():
    assert cells(b"claim,Reply,Reply\n2,Yes.,No.\n", columns={"text": "Reply (2)"}) == [ROWS[1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"text": "Answer"}}, "no column 'Answer'. It has 'claim', 'text', 'Other'"),
        ({"columns": {"reply": "text"}}, "This import has no column 'reply'. It reads claim"),
        ({"columns": {"id": "Other", "style": "Other"}}, "'Other' is chosen twice"),
        ({"values": {"text": "No."}}, "the value for all rows and the column 'text' both give"),
        ({"encoding": "klingon"}, "There is no encoding 'klingon'"),
        ({"encoding": "ascii"}, "Line 2 is not ascii text"),
    ],
)
def test_a_choice_that_cannot_be_followed_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        cells("claim,text,Other\n2,Né,x\n".encode(), **options)


def test_each_systems_column_gives_texts_of_that_condition():
    content = xlsx_file(
        [["id", "claim", "Human", "Model 1"], [7, 2, "No.", "Nay."], [8, 3, "", "Hm"]]
    )
    table = read_table(content, "f", TEXTS, ReadOptions(systems=("Human", "Model 1")))
    assert [[*map(row.get, ["id", "claim", "condition", "text"])] for row in table.rows] == [
        ["7-Human", "2", "Human", "No."],
        ["7-Model 1", "2", "Model 1", "Nay."],
        ["8-Model 1", "3", "Model 1", "Hm"],
    ]
    assert table.warnings == ["These have no text: 'Human in row 3'."]


@pytest.mark.parametrize("orient", ["records", "split", "index", "columns", "table"])
@pytest.mark.parametrize("headers", [("claim", "text"), ("Myth", "Reply")])
def test_every_json_layout_of_pandas(orient, headers):
    frame = pd.DataFrame(ROWS).set_axis(headers, axis="columns")
    columns = dict(zip(["claim", "text"], headers, strict=True))
    assert cells(frame.to_json(orient=orient).encode(), columns=columns) == ROWS


def test_json_with_a_list_for_each_column():
    assert cells(json.dumps(pd.DataFrame(ROWS).to_dict("list")).encode()) == ROWS


@pytest.mark.parametrize(
    ("item", "header"),
    [
        ({"replies": ["No.", "Nay."]}, "replies"),
        ({"replies": [{"body": "No."}, {"body": "Nay."}], "tags": ["a", "b"]}, "replies.body"),
        ({"out": {"all": [{"body": "No."}, {"body": "Nay."}]}}, "out.all.body"),
    ],
)
def test_nested_json_fields(item, header):
    content = json.dumps([{"myth": {"id": 2}, **item}]).encode()
    assert cells(content, columns={"claim": "myth.id", "text": header}) == [
        {"claim": "2", "text": "No."},
        {"claim": "2", "text": "Nay."},
    ]


def test_two_json_lists_are_not_crossed():
    content = json.dumps([{"a": [{"claim": 1}, {"claim": 2}], "text": ["No.", "Nay."]}]).encode()
    with pytest.raises(InputError, match="the lists 'a' and 'text' cannot both give rows"):
        cells(content, columns={"claim": "a.claim"})


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "La « vérité » : les chouettes ont besoin d\u2019un peu de lumière, très peu."),
        ("cp1251", "Совам нужно немного света, чтобы видеть."),
        ("cp1255", "ינשופים צריכים מעט אור כדי לראות."),
        ("cp1250", "Sowy potrzebują trochę światła, żeby widzieć."),
        ("cp932", "フクロウが見るには少し光が必要です。"),
    ],
)
def test_a_code_page_is_detected_and_named(encoding, text):
    table = read_table(csv_file([["claim", "text"], ["1", text]], encoding), "f", TEXTS)
    assert table.rows[0].get("text") == text
    assert "is not UTF-8, so it was read as" in table.warnings[0]


def test_a_named_encoding_is_used_without_a_warning():
    table = read_table(b"claim,text\n1,\xe9\n", "f", TEXTS, ReadOptions(encoding="cp1253"))
    assert (table.rows[0].get("text"), table.warnings) == ("\u03b9", [])


def test_utf8_that_starts_with_much_plain_text_is_utf8():
    rows = [["claim", "text"], *[["1", "plain " * 5000]] * 10, ["1", "Né"]]
    assert cells(csv_file(rows))[-1]["text"] == "Né"


def test_a_sheet_can_be_chosen():
    content = xlsx_file([["claim", "text"], [1, "Yes."]], Final=[["claim", "text"], [2, "No."]])
    assert cells(content, sheet="Final") == [ROWS[1]]
    with pytest.raises(InputError, match=r"no sheet 'Last'\. It has 'Sheet', 'Final'"):
        cells(content, sheet="Last")


def test_a_merged_cell_stands_in_all_its_rows():
    book = Workbook()
    for row in [["claim", "text"], [2, "No."], [None, "Nay."], [None, "Other."]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    assert [row.get("claim") for row in cells(saved(book))] == ["2", "2", None]


def test_a_survey_workbook_has_two_headers():
    header, labels = ["StartDate", "EndDate", "Q1"], ["Start Date", "End Date", "Your reply?"]
    content = xlsx_file([header, labels, ["", "", "No."]])
    assert cells(content, columns={"text": "Q1"}, values={"claim": "2"}) == [ROWS[1]]


def test_rows_that_stray_quotes_merge_in_a_csv_are_pointed_out():
    content = b'claim,text\nOwls,"Not so\nOwls,They need light\nOwls,They are 14"\n'
    assert "Row 2 seems to hold several rows" in read_table(content, "f", TEXTS).warnings[0]


@pytest.mark.parametrize("error", ["#N/A", "#NV", "#WERT!", "#¡VALOR!", "#ERROR!", "Err:502"])
def test_a_spreadsheets_error_is_no_wording(error):
    with pytest.raises(InputError, match=r"Row 2.*a spreadsheet put this error"):
        cells(f"claim,text\n1,{error}\n".encode())


@pytest.mark.parametrize(
    ("layout", "header", "kind"),
    [
        (TEXTS, "annotator,claim,left,right,kpi,choice", "judgments"),
        (TEXTS, "claim,correction", "claims"),
        (CLAIMS, "claim,text", "texts"),
        (JUDGMENTS, "claim,left_text,right_text", "pairs"),
        (TEXTS, "author,full_text", "posts"),
    ],
)
def test_a_file_of_another_kind_is_sent_to_its_import(layout, header, kind):
    with pytest.raises(InputError, match=f"looks like a file of {kind}, for import_{kind}"):
        cells(f"{header}\n{header.upper()}x\n".encode(), layout)


@pytest.mark.parametrize("header", ["text", "Tweet Text"])
@pytest.mark.parametrize("mark", [";", "|", "\t"])
def test_a_file_of_one_column_is_not_split_at_a_mark_in_its_wording(header, mark):
    posts = ["Owls see all.", f"They hear{mark} they see.", "Not so."]
    content = csv_file([[each] for each in (header, *posts)])
    assert open_sheet(content, "f", Matcher(POSTS)).headers == [header]
    assert [row["text"] for row in cells(content, POSTS, columns={"text": header})] == posts


def test_a_first_row_that_is_no_header_is_pointed_out():
    first = "Owls can see in total darkness."
    content = csv_file([[first], ["Bats are blind."]])
    table = read_table(content, "f", CLAIMS, ReadOptions({"claim": first}))
    assert "Row 1 was read as the header" in table.warnings[0]


@pytest.mark.parametrize("beside", [{"status": "ok"}, {"id": "batch 1"}])
def test_a_json_wrapper_may_have_a_key_that_names_a_column(beside):
    assert cells(json.dumps(beside | {"data": ROWS}).encode()) == ROWS


@pytest.mark.parametrize("beside", ["status", "source"])
def test_the_headers_of_a_json_wrapper_do_not_depend_on_the_choices(beside):
    rows = [{"Myth": "2", "Reply": "No.", "source": "me"}]
    content = json.dumps({beside: "ok", "data": rows}).encode()
    headers = open_sheet(content, "f", Matcher(TEXTS)).headers
    options = as_options(headers, [*[""] * (len(headers) - 3), "claim", "text", "style"], TEXTS)
    assert read_table(content, "f", TEXTS, options).rows[0].get("text") == "No."


def test_a_tweet_may_quote_another():
    tweet = {"full_text": "No.", "quoted_status_id": 7, "quoted_status": {"id": 7}}
    assert cells(json.dumps([tweet]).encode(), POSTS) == [{"text": "No."}]


def test_a_json_list_of_claims_gives_a_row_each():
    content = json.dumps([{"theme": "Owls", "claim": ["They see all.", "They are wise."]}]).encode()
    assert [row["claim"] for row in cells(content, CLAIMS)] == ["They see all.", "They are wise."]


def test_a_text_in_formatted_pieces_is_not_read_as_several():
    message = {"text": ["Owls see ", {"type": "bold", "text": "all"}, " at night."]}
    assert cells(json.dumps([message]).encode(), POSTS) == [{"text": "Owls see all at night."}]


@pytest.mark.parametrize("names", [["Tweet"], ["Myth", "Reply"]])
def test_a_narrow_table_with_an_unnamed_index_keeps_its_header(names):
    content = pd.DataFrame([["No."] * len(names)] * 3, columns=names).to_csv().encode()
    assert open_sheet(content, "f", Matcher(TEXTS)).headers == ["column 1", *names]
