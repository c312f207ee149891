import io

import pandas as pd
import pytest

from analysis.document import Caution
from analysis.judgments import JudgmentsError
from analysis.ratings.rows import prepare, text_numbers

HEADER = "annotator,claim,text,kpi,rating,condition,excluded,scale_min,scale_max,aim\n"
GOOD = "ann,1,1,tone,4,facts,0,1,5,higher\n"


def read(lines, **options):
    return pd.read_csv(io.StringIO(HEADER + lines), **options)


def test_a_file_gives_the_same_rows_however_it_is_read_or_ordered():
    lines = GOOD + "bo,10,1,tone,2,,0,1,5,higher\nbo,2,1,tone,2.5,0.7,0,1,5,higher\n"
    rows, warnings = prepare(read(lines))
    assert (list(rows["claim"]), warnings) == (["1", "2", "10"], [])
    assert list(rows["condition"]) == ["facts", "0.7", ""]
    assert list(text_numbers(rows)) == [0, 1, 2]
    as_text = read(lines, dtype=str, keep_default_na=False)[::-1]
    pd.testing.assert_frame_equal(prepare(as_text)[0], rows)


def test_what_is_left_out_or_merged_is_counted_in_a_warning():
    more = "ann,1,1,tone,1,,0,,,\nbo,1,1,tone,,facts,0,,,\ncy,1,1,tone,5,facts,1,,,\n"
    rows, (excluded, blank, again) = prepare(read(GOOD + more))
    assert rows[["annotator", "rating", "condition"]].to_numpy().tolist() == [["ann", 2.5, "facts"]]
    assert "1 rating of excluded" in excluded
    assert "1 row with no rating" in blank
    assert isinstance(again, Caution)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("bo,1,1,tone,good,facts,0,1,5,", "rating is 'good'; use a number"),
        ("bo,1,1,tone,inf,facts,0,,,", "rating is inf"),
        ("bo,1,1,tone,99,facts,0,1,5,", "rating is 99, which is not between"),
        (",1,1,tone,3,facts,0,1,5,", "annotator is empty"),
        ("bo,1,1,tone,3,humour,0,1,5,", "the text '1' has another condition"),
        ("bo,1,1,tone,3,facts,maybe,1,5,", "excluded is 'maybe'"),
        ("bo,1,1,tone,3,facts,0,1,5,up", "aim is 'up'"),
    ],
)
def test_a_bad_row_is_named(line, said):
    with pytest.raises(JudgmentsError, match=f"Row 2: {said}"):
        prepare(read(GOOD + line))


def test_a_missing_column_is_named_and_no_rows_are_no_fault():
    with pytest.raises(JudgmentsError, match="no column kpi"):
        prepare(read(GOOD).drop(columns="kpi"))
    assert prepare(pd.DataFrame())[0].empty
