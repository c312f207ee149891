import json
import re

import numpy as np
import pandas as pd
import pytest

from analysis import build_ratings_report
from analysis.presentation.methods import of_sections
from analysis.rendering.figure_sources import figures_from, no_figure
from tests.analysis.ratings.studies import raw


def document(ratings, **names):
    with figures_from(no_figure):
        return build_ratings_report(ratings).to_document(**names)


def test_the_report_opens_with_the_best_condition_of_each_kpi():
    ratings = pd.concat([raw(means=(2, 3, 4)), raw(2, means=(3, 3, 3)).assign(kpi="tone")])
    report = build_ratings_report(ratings)
    found = report.to_document({"tone": "Tone", "quality": "Quality"})
    tone, quality = found.answers
    assert re.match(r"The condition rated highest is system 3, with a mean of \d", quality.finding)
    assert quality.certainty.startswith("Clear")
    assert tone.finding.startswith("No condition is clearly rated highest.")
    assert "could be chance" in tone.certainty
    assert "system 3" in quality.figure.svg
    assert found.trust.startswith("Annotators agree beyond chance")
    assert "For Quality, quote the means with their intervals." in found.advice
    assert all(section.figures and section.tables for section in found.sections[:4])
    methods = " ".join(of_sections(report))
    assert all(word in methods for word in ("mixed model", "Holm", "Krippendorff"))
    assert not re.search("pair|judgment", f"{found.summary}{methods}{found.warnings}")
    assert {"kpi", "condition", "n", "mean", "low", "high"} <= set(report.to_dict()["ratings"][0])


def test_a_scale_on_which_less_is_better_leads_with_the_lowest():
    (answer,) = document(raw(means=(2, 3, 4)).assign(aim="lower")).answers
    assert answer.finding.startswith("The condition rated lowest is system 1,")
    assert answer.certainty.startswith("Clear")


def test_without_conditions_it_gives_the_mean_and_the_best_text():
    ratings = raw(labelled=False).drop(columns="condition")
    ratings.loc[ratings["text"] == 7, "rating"] += 9
    (answer,) = document(ratings, wording={("3", "7"): "A calm reply."}).answers
    assert answer.finding.startswith("The mean rating is 3.")
    assert [reply.wording for reply in answer.replies] == ["A calm reply."]


def test_equal_conditions_are_called_level():
    ratings = raw(means=(30, 30))
    assert "system 1 and system 2 are level at 5.00" in document(ratings).answers[0].finding


def test_no_ratings_give_an_empty_report():
    report = build_ratings_report(pd.DataFrame())
    assert report.to_dict()["ratings"] == []
    assert report.to_document().sections[0].empty


def test_row_order_changes_nothing():
    ratings = raw(uneven=1)
    shuffled = ratings.sample(frac=1, random_state=1)
    assert build_ratings_report(shuffled).to_dict() == build_ratings_report(ratings).to_dict()


@pytest.mark.filterwarnings("error")
def test_any_handful_of_ratings_gives_a_sound_report():
    rng = np.random.default_rng(0)
    for _ in range(60):
        n, sizes = rng.integers(1, 25), rng.integers(1, 5, 5)
        annotator, claim, text, rating, kind = (rng.integers(size, size=n) for size in sizes)
        ratings = pd.DataFrame(
            {"annotator": annotator, "claim": claim, "text": text, "rating": rating}
            | {"kpi": kind % 2, "condition": np.array(["a", "b", "", "c"])[text]}
        )
        report = build_ratings_report(ratings)
        json.dumps(report.to_dict(), allow_nan=False)
        for table in (report.ratings, report.text_ratings):
            assert table["mean"].notna().all()
            assert not (table["high"] - table["low"] < 1e-4).any()
            assert table["low"].notna().all() or "no interval" in str(report.warnings).lower()
        with figures_from(no_figure):
            assert not re.search(r"\bnan\b|n/a", str(report.to_document().summary))
