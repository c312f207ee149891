import io

import numpy as np
import pandas as pd
import pytest

from analysis.document import Caution
from analysis.experiments.responses import ResponsesError, prepare
from analysis.scale_report import build_experiment_report
from tests.analysis.experiments.made import responses

FILE = """participant,claim,condition,text,after,age
1,7,Control,,50,30
2,7,facts,16,40,
10,7,facts,17,,41
"""


def read(**changes):
    return pd.read_csv(io.StringIO(FILE)).assign(**changes)


def test_ids_are_text_although_pandas_read_them_as_floats():
    rows, _ = prepare(read())
    assert rows[["participant", "claim", "condition", "text", "measure"]].to_numpy().tolist() == [
        ["1", "7", "control", "", "belief"],
        ["2", "7", "facts", "16", "belief"],
        ["10", "7", "facts", "17", "belief"],
    ]


def test_neither_row_order_nor_a_frames_types_change_a_figure():
    frame = responses(people=90, claims_each=2, claims=3, dropping=(0.1, 0.2), scale="heaped")
    frame["excluded"] = frame["participant"] % 9 == 0
    reports = [
        build_experiment_report(one, covariates=["age", "party"]).to_dict()
        for one in (
            frame,
            frame.sample(frac=1, random_state=1).set_index(np.zeros(len(frame))),
            frame.convert_dtypes().astype({"condition": "category"}),
            pd.read_csv(io.StringIO(frame.to_csv()), dtype=str, keep_default_na=False),
        )
    ]
    assert reports[0]["condition_effects"][0]["se"] > 0
    assert reports[1:] == reports[:1] * 3


def test_an_exports_covariates_need_not_be_listed():
    exported = read().rename(columns={"age": "covariate: age"})
    for names in ([], ["age"], ["covariate: age"]):
        pd.testing.assert_frame_equal(prepare(exported, names)[0], prepare(read(), ["age"])[0])


def test_whoever_withdrew_stays_in_their_arm_with_no_measure():
    gone = pd.DataFrame([{"participant": 4, "condition": "facts", "withdrawn": 1}])
    first = prepare(pd.concat([read(), gone]))[0].iloc[0]
    assert first[["participant", "condition", "measure", "withdrawn"]].tolist() == [
        *("4", "facts", "", True)
    ]


def test_it_says_what_it_made_of_each_covariate():
    frame = responses(people=90).assign(note=lambda f: "said " + f["participant"].astype(str))
    frame.loc[:2, "age"] = frame.loc[0, "before"] = np.nan
    rows, warnings = prepare(frame, ["note", "age", "party"])
    assert "covariate: note" not in rows
    assert isinstance(warnings[0], Caution)
    said = [
        "covariate note",
        "before is missing beside 1 ",
        "age is missing beside 3",
        "categories",
    ]
    assert all(words in line for words, line in zip(said, warnings, strict=True))


@pytest.mark.parametrize(
    ("frame", "covariates", "message"),
    [
        ("responses.csv", (), "must be a DataFrame"),
        (read().drop(columns="after"), (), "no column 'after'. Their columns are participant"),
        (read(), ["party"], "no column 'party'"),
        (read(), "age", r"such as \['age'\]"),
        (read(before=1), ["before"], "'before' has a meaning of its own"),
        (read().rename(columns={"age": "after"}), (), "Two columns are called 'after'"),
        (
            read(after=[1, "agree", "no"]),
            (),
            r"row 2 \('agree'\) and 1 more, after is not a number",
        ),
        (read(before=[1, 2, np.inf]), (), "row 3 .* before is not a number"),
        (read(after=[1, -99, 2], scale_min=0), (), "row 2 .* after is not between"),
        (read(excluded="maybe"), (), "excluded is neither 1 nor 0"),
        (read(condition=["control", None, "a"]), (), "row 2, condition is empty"),
        (read(claim=None), (), "row 1 and 1 more, claim is empty"),
        (read(aim="down"), (), "aim is not known. Use lower or higher"),
        (read(text=[1, 2, 3]), (), "control has a text"),
        (read(participant=[1, 1, 2]), (), "participant is in a second condition"),
        (read(participant=[1, 2, 2]), (), "same measure of a claim again"),
        (read(condition=["control", "a", "b"], text=["", 1, 1]), (), "text is in a second"),
    ],
)
def test_a_frame_that_cannot_be_analysed_is_refused_with_the_reason(frame, covariates, message):
    with pytest.raises(ResponsesError, match=message):
        prepare(frame, covariates)
