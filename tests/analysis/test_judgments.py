import io

import pandas as pd
import pytest

from analysis.judgments import (
    JudgmentsError,
    left_shares,
    natural_key,
    prepare,
    signs_of,
    texts_of,
    tied,
)
from tests.analysis.simulated import choices

GOOD = choices("x>y", "y<z", "x>z")


def test_ids_sort_naturally():
    labels = ["01", "1", "2", "10", "a2", "a10", "b", "²"]
    assert sorted(["b", "10", "²", "a10", "1", "a2", "2", "01"], key=natural_key) == labels


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("annotator", ["a", None, ""], r"Row 2 \(and 1 more row\): annotator is empty"),
        ("claim", [1.0, 1.5, 2.0], "Row 1 .*claim is 1.0; use text or a whole number"),
        ("left_chosen", [True, "False", True], "Row 2: left_chosen is 'False'"),
        ("left_chosen", [1, 0, 2], "Row 3: left_chosen is 2"),
        ("left_chosen", [1, 0, None], "Row 3: left_chosen is empty"),
        ("excluded", ["no", False, False], "Row 1: excluded is 'no'"),
        ("right", ["y", "y", "z"], "Row 2: the text 'y' is on both sides"),
        ("pair_type", ["high", "low", "odd"], "Row 3: pair_type is 'odd'; use one of ordinary"),
        ("gold", ["x", "x", ""], "Row 2: gold is 'x', which is neither"),
    ],
)
def test_a_bad_cell_is_named_with_its_cause(column, values, message):
    with pytest.raises(JudgmentsError, match=message):
        prepare(GOOD.assign(**{column: values}).set_axis([7, 7, 3]))


def test_missing_and_doubled_columns_are_named():
    with pytest.raises(JudgmentsError, match="no column kpi, left_chosen"):
        prepare(GOOD.drop(columns=["kpi", "left_chosen"]))
    with pytest.raises(JudgmentsError, match="column kpi more than once"):
        prepare(pd.concat([GOOD, GOOD[["kpi"]]], axis=1))


def test_whole_numbers_and_blank_optional_cells_are_read_without_changing_the_input():
    loose = GOOD.assign(claim=1, left_chosen=[1, 0, 1], gold=None, pair_type="", excluded=None)
    before = loose.copy()
    pd.testing.assert_frame_equal(prepare(loose)[0], prepare(GOOD)[0])
    pd.testing.assert_frame_equal(loose, before)


def test_excluded_rows_checks_and_repeats_are_left_out_and_counted_once():
    frame, warnings = prepare(
        choices(
            *["x>y", "x>z", "x>w", "x>y", "x>v"],
            pair_type=["ordinary", "ordinary", "check", "repeat", "check"],
            excluded=[False, True, False, False, True],
        )
    )
    assert list(frame["right"]) == ["y"]
    assert len(warnings) == 2
    assert "2 excluded judgments" in warnings[0]
    assert "2 judgments of attention checks" in warnings[1]


def test_a_pair_answered_twice_is_kept_with_a_warning():
    frame, (warning,) = prepare(choices("x>y", "y<x", "x>z"))
    assert len(frame) == 3
    assert warning.startswith("In 1 judgment an annotator answered the same question")


def test_a_texts_labels_fill_its_blank_cells_and_may_not_conflict():
    frame = GOOD.assign(left_technique=[1, 2, None], right_technique=[None, 3, None])
    assert list(texts_of(prepare(frame)[0])["technique"]) == ["1", "2", "3"]
    assert list(prepare(frame)[0]["left_technique"]) == ["1", "1", "2"]
    with pytest.raises(
        JudgmentsError, match="'x' of claim '1' has the style 'a' in one row and 'b'"
    ):
        prepare(GOOD.assign(left_style=["a", "c", "b"]))


EXPORT = """\
annotator,claim,kpi,left,right,left_chosen,left_condition,right_condition,theme,left_text
1,1,k,1,2,1,0.7,1,4,Größe
1,1,k,2,3,0.5,1,,4,
1,2,k,1,3,0,0.7,1,,A reply
"""


@pytest.mark.parametrize("options", [{}, {"dtype": str}, {"dtype": str, "keep_default_na": False}])
def test_an_export_with_ties_reads_alike_however_pandas_opened_it(options):
    frame, _ = prepare(pd.read_csv(io.StringIO(EXPORT), **options))
    assert left_shares(frame).tolist() == [1, 0.5, 0]
    assert signs_of(frame).tolist() == [1, 0, -1]
    assert tied(frame).tolist() == [False, True, False]
    assert frame["left_condition"].tolist() == ["0.7", "1", "0.7"]
    assert frame["right_condition"].tolist() == ["1", "", "1"]
    assert frame["theme"].tolist() == ["4", "4", ""]
    assert frame["left_length"].tolist() == [5, 0, 7]
    assert frame["right_length"].tolist() == [0, 0, 0]


def test_choices_stay_flags_where_no_tie_counts():
    frame, _ = prepare(GOOD.assign(left_chosen=[1, 0, 0.5], excluded=[False, False, True]))
    assert frame["left_chosen"].dtype == bool
    assert signs_of(frame).tolist() == [1, -1]


def test_a_share_that_is_no_tie_is_refused():
    with pytest.raises(JudgmentsError, match=r"Row 2: left_chosen is 0\.4; .* 0\.5 for a tie"):
        prepare(GOOD.assign(left_chosen=[1, 0.4, 0.5]))
