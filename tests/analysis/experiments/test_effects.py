import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analysis.experiments import effects, least_squares
from analysis.experiments.responses import prepare
from analysis.experiments.simulated import World, simulated
from analysis.results import Warnings
from analysis.scale_report import build_experiment_report
from tests.analysis.experiments.made import effects_of, long_way, responses


def test_the_persuasion_experiment_gives_the_published_figures(persuasion_file):
    covariates = ["party", "ideology", "knowledge"]
    found = build_experiment_report(pd.read_csv(persuasion_file), covariates=covariates).to_dict()
    rows = {row["condition"]: row for row in found["condition_effects"]}
    rows |= {row["text"]: row for row in found["text_effects"]}
    published = {
        "Claude-3-Opus": (9.8865, 0.6242),
        "human": (8.3835, 0.8026),
        "Pythia-70M": (0.8376, 1.3735),
        "16": (3.5157, 7.5386),
        "18": (17.3129, 8.4908),
        "354": (10.1215, 3.9841),
    }
    assert len(rows) == 25 + 730
    for name, figures in published.items():
        assert (rows[name]["effect"], rows[name]["se"]) == pytest.approx(figures, abs=1e-3)


def test_one_row_each_gives_statsmodels_hc2_on_the_whole_design():
    frame = responses(people=120, claims=3, noise_after_reply=2, block=(3, 1, 2))
    formula = "after ~ C(condition) + C(claim) * (before + age + party)"
    other, ours = smf.ols(formula, frame).fit(cov_type="HC2"), effects_of(frame, ["age", "party"])
    names = [f"C(condition)[T.{name}]" for name in ours.index]
    assert ours["effect"].tolist() == pytest.approx(other.params[names].tolist())
    assert ours["se"].tolist() == pytest.approx(other.bse[names].tolist())
    assert ours["p_adjusted"].tolist() == pytest.approx(multipletests(ours["p"], method="holm")[1])


@pytest.mark.parametrize("claims_each", [1, 3])
def test_errors_and_degrees_of_freedom_match_the_whole_hat_matrix(claims_each):
    frame = responses(people=66, claims=4, claims_each=claims_each, drift_sd=8)
    frame = frame.sample(frac=0.9, random_state=0)
    ours, other = effects_of(frame, ["party"]), long_way(frame, "condition", ["before", "party"])
    np.testing.assert_allclose(ours[["effect", "se"]], other[["effect", "se"]])
    assert (ours["df"] / other["df"]).between(0.7, 1).all()
    assert ours["p"].tolist() == pytest.approx(2 * stats.t.sf(abs(ours.effect / ours.se), ours.df))


def test_two_plain_groups_give_welchs_error():
    frame = responses(people=40, claims=1, before=False, effects=(("facts", 5),))
    a, b = (frame["after"][frame["condition"] == arm] for arm in ("facts", "control"))
    ours = effects_of(frame).loc["facts"]
    assert ours["effect"] / ours["se"] == pytest.approx(stats.ttest_ind(a, b, equal_var=False)[0])
    assert ours["df"] == pytest.approx(38)


def test_a_gap_in_before_or_a_covariate_drops_nobody():
    frame = responses(people=90, claims=2)
    row = frame.index[frame["condition"] == "facts"][0]
    frame.loc[row, ["before", "age"]] = np.nan
    found = effects_of(frame, ["age"]).loc["facts"]
    frame.loc[row, "after"] += 30
    assert found["n"] == 30
    assert effects_of(frame, ["age"]).loc["facts", "effect"] - found["effect"] > 0.7


def test_covariates_that_add_nothing_or_have_odd_units_change_nothing():
    frame = responses(people=90)
    frame = frame.assign(same=0.1, blank=np.nan, seconds=1.7e9 + 3e7 * frame["age"])
    odd, plain = effects_of(frame, ["same", "blank", "seconds", "age"]), effects_of(frame, ["age"])
    np.testing.assert_allclose(odd[["effect", "se"]], plain[["effect", "se"]])


def _keeping(frame, arm, n):
    own = frame["participant"][frame["condition"] == arm].unique()[n:]
    return frame.assign(after=frame["after"].mask(frame["participant"].isin(own)))


FAULTS = {
    effects.NO_ANSWERS: lambda f: _keeping(f, "facts", 0),
    least_squares.ONE_PERSON: lambda f: _keeping(f, "facts", 1),
    least_squares.NOT_SEPARABLE: lambda f: f.assign(claim=f.claim + 9 * (f.condition == "facts")),
}


@pytest.mark.parametrize("claims_each", [1, 3])
@pytest.mark.parametrize("reason", FAULTS)
def test_an_arm_without_an_estimate_has_its_reason_and_spares_the_others(reason, claims_each):
    frame, warnings = (
        FAULTS[reason](responses(people=90, claims=3, claims_each=claims_each)),
        Warnings(),
    )
    found = effects.condition_effects(prepare(frame)[0], warnings).set_index("condition")
    assert found.loc["facts", [*effects.FIGURES, "p_adjusted", "general_low"]].isna().all()
    assert f"{reason} Applies to: belief, condition facts." in warnings.lines()
    assert found.loc["humour", "p_adjusted"] == found.loc["humour", "p"] > 0


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda f: _keeping(f, "control", 0), effects.NO_CONTROL),
        (lambda f: _keeping(f, "control", 1), least_squares.ONE_PERSON),
        (lambda f: f.assign(after=0.1), least_squares.ALL_THE_SAME),
        (lambda f: f.assign(claim=f["participant"]), least_squares.NOT_SEPARABLE),
        (lambda f: f.assign(before=f["condition"].str.len() ** 2), least_squares.NOT_SEPARABLE),
    ],
)
def test_no_arm_has_an_estimate_where_none_is_possible(change, reason):
    found = effects_of(change(responses(people=60, claims=2)))
    assert found[list(effects.FIGURES)].isna().all(axis=None)
    assert set(found["reason"]) == {reason}


def test_answers_that_the_model_fits_exactly_give_no_interval():
    frame = responses(people=60, claims=2)
    found = effects_of(frame.assign(after=frame["before"] - 7 * (frame["condition"] == "facts")))
    assert found["effect"].tolist() == pytest.approx([-7, 0], abs=1e-9)
    assert found[["se", "p"]].isna().all(axis=None)


def test_one_text_or_none_gives_no_general_interval():
    for frame, reason in (
        (responses(people=60, claims=1, texts=1), effects.ONE_TEXT),
        (responses(people=60).drop(columns="text"), effects.NO_TEXTS),
    ):
        report = build_experiment_report(frame, ["condition_effects"])
        assert report.condition_effects["low"].notna().all()
        assert report.condition_effects["general_low"].isna().all()
        assert any(line.startswith(reason) for line in report.warnings)


@pytest.mark.parametrize(("claims", "texts"), [(1, 5), (5, 1), (3, 4)])
def test_with_little_noise_the_general_interval_is_a_t_interval_over_texts_or_claims(claims, texts):
    world = {"claims": claims, "texts": texts, "effects": (("facts", 0),), "noise_sd": 0.01}
    frame = responses(people=12_000, text_sd=3, claim_effect_sd=20, **world)
    treated = frame[frame["condition"] == "facts"]
    means = (
        (treated["after"] - treated["before"])
        .groupby(treated["text" if claims == 1 else "claim"])
        .mean()
    )
    found = effects_of(frame).loc["facts"]
    margin = stats.t.ppf(0.975, len(means) - 1) * means.sem()
    assert found["general_high"] - found["effect"] == pytest.approx(margin, rel=0.03)


def test_intervals_hold_where_people_texts_and_claims_differ():
    people = {"people": 60, "claims_each": 3, "reader_sd": 10, "drift_sd": 8}
    world, hits = World(claims=3, text_sd=4, claim_effect_sd=8, **people), []
    for seed in range(100):
        frame, truth = simulated(world, np.random.default_rng(seed))
        found = effects_of(frame)
        assert (found["general_low"] <= found["low"]).all()
        hits.append(
            [
                truth["effect"].between(found["low"], found["high"]).mean(),
                truth["general"].between(found["general_low"], found["general_high"]).mean(),
                truth["general"].between(found["low"], found["high"]).mean(),
            ]
        )
    these, general, narrow = np.mean(hits, axis=0)
    # Three standard errors of 200 draws.
    assert (these, general) == pytest.approx((0.95, 0.95), abs=0.046)
    assert narrow < 0.85
