import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from analysis.design.planning import Spreads
from analysis.ranking.l1_logistic import fit_l1
from analysis.recommendations import recommend
from analysis.report import build_report
from tests.analysis.simulated import case, choices, grid_study, labelled


def planted(size, seed=0):
    _, world = grid_study(spreads=Spreads(0.3, 0.3, 0, 0.1), seed=seed)
    world.texts.loc[
        (world.texts["technique"] == "3") & (world.texts["style"] == "2"), "strength"
    ] += size
    return world.study(3, 120, np.random.default_rng(seed))


def plain_lasso(frame, penalty):
    """Centred and scaled dense dummies, with positive and negative parts under bounds."""
    columns = {}
    for side in ("left", "right"):
        techniques, styles = (
            pd.get_dummies(frame[f"{side}_{factor}"], drop_first=True, dtype=float)
            for factor in ("technique", "style")
        )
        columns |= {(side, t, ""): techniques[t] for t in techniques}
        columns |= {(side, "", s): styles[s] for s in styles}
        columns |= {(side, t, s): techniques[t] * styles[s] for t in techniques for s in styles}
    dummies = pd.DataFrame(columns)
    x, y = ((dummies - dummies.mean()) / dummies.std(ddof=0)).to_numpy(), frame["left_chosen"]
    both = np.hstack([np.ones((len(x), 1)), x, -x])
    cost = np.array([0, *[penalty] * 2 * x.shape[1]])

    def loss(v):
        z = both @ v
        slope = both.T @ (special.expit(z) - y.to_numpy()) / len(y)
        return np.mean(np.logaddexp(0, z) - y * z) + cost @ v, slope + cost

    bounds = [(None, None)] + [(0, None)] * (len(cost) - 1)
    best = optimize.minimize(loss, 0 * cost, jac=True, bounds=bounds, tol=1e-14).x
    return np.subtract(*np.split(best[1:], 2)) / dummies.std(ddof=0)


@pytest.fixture(scope="module")
def strong():
    frame = planted(3)
    return frame, build_report(frame, ["lasso"], bootstraps=30)


def test_coefficients_and_counts_match_a_plain_lasso(strong):
    frame, report = strong
    model = report.lasso_model.iloc[0]
    expected = plain_lasso(frame, model["penalty"])
    assert (model["n_columns"], model["n_selected"]) == (22, (expected.abs() > 1e-6).sum())
    on_left = (
        frame.drop_duplicates(["claim", "left", "right"])
        .groupby(["left_technique", "left_style"])
        .size()
    )
    for row in report.lasso.itertuples():
        assert row.coefficient == pytest.approx(
            expected["left", row.technique, row.style], abs=2e-3
        )
        assert row.n_pairs == on_left[row.technique, row.style]


def test_a_strong_planted_interaction_wins_and_is_stable(strong, undrawn):
    _, report = strong
    winner = recommend(report, "lasso")["simulated"]
    assert (winner.technique, winner.style) == ("3", "2")
    assert winner.confidence >= 0.95
    assert report.lasso_model["log_loss"].item() < 0.67
    assert not any("unstable" in warning for warning in report.warnings)
    assert "the winner is stable" in report.to_document().summary[1]


def test_without_an_interaction_there_is_no_stable_winner():
    report = build_report(planted(0), ["lasso"], bootstraps=30)
    assert report.lasso["stability"].max() < 0.8
    assert any("unstable" in w or "names no winner" in w for w in report.warnings)


def test_too_few_choices_give_a_reason():
    report = build_report(labelled(choices(*["Ax>By", "Ay>Bx"] * 30)), ["lasso"])
    assert report.lasso.empty
    assert any("a side was chosen under 20 times" in warning for warning in report.warnings)
    assert recommend(report, "lasso") == {}


def test_a_winner_among_groups_never_compared_is_flagged_and_not_recommended(no_prediction):
    one, other = (grid_study(3, 80, seed, claims=1)[0] for seed in (0, 1))
    sides = "left_technique", "right_technique"
    other = other.assign(claim="2", **{side: "x" + other[side].astype(str) for side in sides})
    report = build_report(pd.concat([one, other]), ["effects", "lasso"], bootstraps=2)
    assert report.lasso["coefficient"].max() > 0
    assert "not a winner overall" in " ".join(report.warnings)
    assert recommend(report, "lasso") == {}
    linked = build_report(one, ["lasso"], bootstraps=2)
    assert linked.lasso["coefficient"].max() > 0
    assert "not a winner overall" not in " ".join(linked.warnings)


@pytest.mark.parametrize("name", ["blank_link_with", "blank_link_without"])
def test_unlabelled_texts_link_no_techniques(name, undrawn):
    frame = case(name)
    for side in ("left", "right"):
        # The file has no styles, and the LASSO needs two.
        styles = frame[side].str[-1].isin(list("02468")).map({True: "x", False: "y"})
        frame[f"{side}_style"] = styles.where(frame[f"{side}_technique"].notna())
    report = build_report(frame, ["lasso"], bootstraps=2)
    (section,) = report.to_document().sections
    assert not report.lasso_model["linked"].item()
    assert section.findings == (
        "The LASSO names no winner for k: some techniques or styles were never compared with the "
        "others.",
    )
    assert "Winners" not in [table.title for table in section.tables]


def test_a_winner_of_every_bootstrap_sample_won_100_percent(strong, undrawn):
    _, report = strong
    assert report.lasso["stability"].max() == 1
    assert "first in 100% of bootstrap samples" in report.to_document().sections[0].findings[0]


def test_fits_solved_together_are_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    dummies = 1.0 * (rng.random((300, 6)) < [0.02, 0.1, 0.3, 0.5, 0.5, 0.95])
    outcome = rng.logistic(size=300) < dummies @ [0, 2, -1, 0, 1, 1] - 1
    weights = 1.0 * rng.poisson(1, (300, 3))
    found = fit_l1(sparse.csr_array(dummies), outcome, weights, 0.01, np.zeros((7, 1)))
    for own, coefficients in zip(weights.T, found.T, strict=True):
        scaler = StandardScaler().fit(dummies, sample_weight=own)
        model = LogisticRegression(
            C=100 / own.sum(), l1_ratio=1, solver="liblinear", intercept_scaling=1000, tol=1e-9
        ).fit(scaler.transform(dummies), outcome, sample_weight=own)
        assert coefficients[:-1] == pytest.approx(model.coef_[0] / scaler.scale_, abs=0.01)


@pytest.mark.parametrize("results", [("Ax>By", "Ax<By"), ("Ax>By", "By<Ax", "Ay>Bx", "Bx<Ay")])
def test_one_pair_and_choices_without_noise_give_finite_figures(results):
    report = build_report(labelled(choices(*results * 30)), ["lasso"], bootstraps=5)
    assert np.isfinite(report.lasso["coefficient"]).all()
    assert np.isfinite(report.lasso_model["log_loss"].item())


def test_few_texts_judged_without_noise_converge():
    """Their dummies repeat one another, so the loss is flat in many directions."""
    rng = np.random.default_rng(1)
    technique, style, strength = (
        rng.integers(2, size=6),
        rng.integers(3, size=6),
        rng.normal(size=6),
    )
    names = np.array([f"{t}{s}{n}" for n, (t, s) in enumerate(zip(technique, style, strict=True))])
    left = rng.integers(6, size=150)
    right = (left + rng.integers(1, 6, size=150)) % 6
    signs = np.where(strength[left] > strength[right], ">", "<")
    frame = labelled(choices(*map("".join, zip(names[left], signs, names[right], strict=True))))
    assert build_report(frame, ["lasso"], bootstraps=2).lasso_model["log_loss"].item() < 0.3
