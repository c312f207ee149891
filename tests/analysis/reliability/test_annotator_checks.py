"""Position bias, and leaving each annotator out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analysis.design.planning import Spreads
from analysis.report import build_report
from tests.analysis.simulated import choices, grid_study

COMBINATION = ["technique", "style"]


def test_one_annotator_who_always_picks_left_is_named_among_a_crowd(undrawn):
    frame = grid_study(annotators=40, pairs_each=15)[0]
    frame.loc[frame["annotator"] == "7", "left_chosen"] = True
    report = build_report(frame, ["position"])
    rows = report.position_by_annotator.set_index("annotator")
    lefts = frame.groupby("annotator")["left_chosen"].sum()[rows.index]
    assert list(rows["p"]) == pytest.approx([stats.binomtest(k, 30).pvalue for k in lefts])
    assert list(rows["holm_p"]) == pytest.approx(multipletests(rows["p"], method="holm")[1])
    assert report.position["sides_balanced"].item()
    assert "1 annotator chose one side more often than luck explains (Holm's p < 0.05): 7." in (
        report.to_document().summary
    )


def test_leaving_an_annotator_out_equals_a_report_without_them(no_prediction, monkeypatch):
    monkeypatch.setattr("analysis.ranking.effects.model._REFIT_TOLERANCE", 1e-3)
    frame = grid_study(annotators=3, pairs_each=40, claims=1)[0]
    full = build_report(frame, ["effects", "strengths", "influence"])
    without = build_report(frame[frame["annotator"] != "2"], ["effects", "strengths"])
    effects = full.effects.merge(without.effects, on=COMBINATION)[["effect_x", "effect_y"]]
    row = full.influence_on_effects.set_index("annotator").loc["2"]
    assert row["rho"] == pytest.approx(effects.corr("spearman").iloc[0, 1])
    assert row["largest_shift"] == pytest.approx(
        effects.diff(axis=1).abs().max(axis=None), abs=5e-3
    )
    assert list(row[COMBINATION]) == list(without.effects[COMBINATION].iloc[0])
    texts = full.strengths.merge(without.strengths, on="text")[["strength_x", "strength_y"]]
    row = full.influence.set_index("annotator").loc["2"]
    assert row["rho"] == pytest.approx(texts.corr("spearman").iloc[0, 1])
    assert row["new_leaders"] == (full.strengths["text"][0] != without.strengths["text"][0])


def test_the_shortcut_for_a_crowd_is_close_to_refitting(monkeypatch):
    monkeypatch.setattr("analysis.ranking.influence.RANDOM_DROPS", 1)
    monkeypatch.setattr("analysis.ranking.influence._ANNOTATORS_AT_ONCE", 6)
    frame = grid_study(annotators=15, pairs_each=15)[0]
    quick = build_report(frame, ["influence"]).influence_on_effects
    monkeypatch.setattr("analysis.ranking.influence.REFIT_SHARE", 0)
    exact = build_report(frame, ["influence"]).influence_on_effects
    assert (quick["refitted"].sum(), exact["refitted"].sum()) == (0, 15)
    assert np.median(quick["largest_shift"] / exact["largest_shift"]) == pytest.approx(1, abs=0.1)
    assert np.corrcoef(quick["largest_shift"], exact["largest_shift"])[0, 1] > 0.9


def test_a_contrary_annotator_moves_the_results_more_than_chance():
    frame = grid_study(annotators=4, pairs_each=80, spreads=Spreads(1, 1, 0, 0.3))[0]
    frame.loc[frame["annotator"] == "3", "left_chosen"] ^= True
    rows = build_report(frame, ["influence"]).influence_on_effects.set_index("annotator")
    assert rows["largest_shift"].idxmax() == "3"
    assert rows["largest_shift"]["3"] > 3 * rows["chance_largest_shift"]["3"]


def test_one_annotator_cannot_be_left_out():
    frame = pd.concat([choices("a>b"), choices("a>b", annotator="b", excluded=True)])
    report = build_report(frame, ["influence"])
    assert report.influence.empty
    assert "only one" in report.warnings[-1]
