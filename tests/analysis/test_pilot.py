"""The figures of Kronfeld et al. (2026), from their evaluators' judgments."""

import pandas as pd
import pytest

from analysis.report import build_report
from tests.analysis.simulated import swapped

KPIS = {1: "persuasiveness", 2: "emotional_engagement", 3: "shareability"}


@pytest.fixture(scope="module")
def judgments(pilot_file):
    frame = pd.read_csv(pilot_file)
    return frame.assign(
        annotator=frame["evaluator_id"],
        claim=frame["baseclaim_id"],
        kpi=frame["kpi_id"].map(KPIS),
        left=frame["left_narrative_id"],
        right=frame["right_narrative_id"],
        left_technique=frame["left_rhetorical_id"],
        right_technique=frame["right_rhetorical_id"],
        left_style=frame["left_style_id"],
        right_style=frame["right_style_id"],
    )


@pytest.fixture(scope="module")
def report(judgments):
    return build_report(judgments, ["consistency", "concordance", "rankings"])


def test_consistency(report):
    rows = report.consistency
    means = rows.groupby("annotator")["r"].mean()
    assert list(means) == pytest.approx([0.774, 0.760, 0.784, 0.783, 0.652], abs=0.001)
    assert rows["chance_r"].mean() == pytest.approx(0.62, abs=0.01)
    assert len(rows) == 45
    assert 32 <= (rows["p"] < 0.05).sum() <= 36


def test_concordance(report):
    rows = report.concordance
    means = rows.groupby("kpi")["w"].mean()[list(KPIS.values())]
    assert list(means) == pytest.approx([0.376, 0.374, 0.237], abs=0.001)
    assert list(rows["n_texts"]) == [89] * 3 + [93] * 3 + [95] * 3
    assert list(rows["chance_w"]) == pytest.approx([0.2] * 9, abs=1e-4)
    assert rows.loc[rows["p"] > 0.1, ["claim", "kpi"]].to_numpy().tolist() == [
        ["2", "shareability"]
    ]


def test_every_text_is_ranked_and_nothing_needs_a_warning(report):
    assert len(report.rankings) == 390 * 3
    assert report.warnings == ()


def test_the_lasso_gives_the_papers_winners_and_calls_them_unstable(judgments, undrawn):
    report = build_report(judgments, ["lasso"], bootstraps=40)
    winners = report.lasso.drop_duplicates("kpi").set_index("kpi").loc[list(KPIS.values())]
    assert winners[["technique", "style"]].to_numpy().tolist() == [
        ["12", "3"],
        ["8", "9"],
        ["6", "6"],
    ]
    assert winners["n_pairs"].iloc[0] == 2
    assert winners["stability"].iloc[0] < 0.35
    assert list(report.lasso_model["n_columns"]) == [258] * 3
    assert "the winners are unstable" in " ".join(report.to_document().summary)


def test_the_effects_model_predicts_better_and_ignores_the_sides(judgments, request):
    report = build_report(judgments, ["effects", "position"])
    losses = report.prediction.pivot(index="kpi", columns="model", values="log_loss")
    assert (losses.loc[list(KPIS.values()), "effects"] <= [0.585, 0.585, 0.635]).all()
    assert (losses["effects"] < losses["bradley_terry"]).all()
    assert not report.position["sides_balanced"].any()
    request.getfixturevalue("no_prediction")
    one = judgments[judgments["kpi_id"] == 1]
    own = report.effects[report.effects["kpi"] == KPIS[1]].reset_index(drop=True)
    pd.testing.assert_frame_equal(build_report(swapped(one), ["effects"]).effects, own, atol=1e-9)
