"""The figures of Kronfeld et al. (2026), from their evaluators' judgments."""

import pandas as pd
import pytest

from analysis.report import build_report

KPIS = {1: "persuasiveness", 2: "emotional_engagement", 3: "shareability"}


@pytest.fixture(scope="module")
def report(pilot_file):
    frame = pd.read_csv(pilot_file)
    return build_report(
        frame.assign(
            annotator=frame["evaluator_id"],
            claim=frame["baseclaim_id"],
            kpi=frame["kpi_id"].map(KPIS),
            left=frame["left_narrative_id"],
            right=frame["right_narrative_id"],
        )
    )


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
