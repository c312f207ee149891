from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from analysis.design.planning import Spreads, Tastes
from analysis.design.simulated_studies import recovery
from analysis.judgments import prepare
from analysis.ranking.effects.gaussian import Gaussian
from analysis.ranking.effects.model import centre
from analysis.ranking.effects.scales import PRIOR_SCALES
from analysis.ranking.effects.tables import fit_each_kpi
from analysis.recommendations import recommend
from analysis.report import build_report
from tests.analysis.simulated import choices, grid_study, labelled, swapped

COMBINATION = ["technique", "style"]


def fitted(frame):
    (fit,) = fit_each_kpi(prepare(frame)[0]).values()
    return fit


def terms_of(frame, texts):
    """By scale: each choice's columns, and each text's where the term is part of a strength."""
    cell = texts["technique"] + " " + texts["style"]
    keys = {"technique": texts["technique"], "style": texts["style"], "interaction": cell}
    keys["text"] = texts["claim"] + " " + texts["text"]
    keys |= {f"claim_{name}": texts["claim"] + " " + texts[name] for name in COMBINATION}
    designs = {name: pd.get_dummies(key, dtype=float).to_numpy() for name, key in keys.items()}
    claims, sides = frame["claim"].astype(str) + " ", frame[["left", "right"]].astype(str)
    left, right = (pd.Index(keys["text"]).get_indexer(claims + sides[s]) for s in sides)
    gaps = {name: design[left] - design[right] for name, design in designs.items()}
    who = pd.get_dummies(frame["annotator"], dtype=float).to_numpy()
    for name in COMBINATION:
        gaps[f"annotator_{name}"] = np.hstack([own[:, None] * gaps[name] for own in who.T])
    return gaps | {"annotator_side": who}, designs


def exact_draws(frame, texts, chains, rounds):
    """Combination effects, strengths and side terms from the full model, by Hamiltonian MC."""
    rng = np.random.default_rng(0)
    cell = texts["technique"] + " " + texts["style"]
    blocks, designs = terms_of(frame, texts)
    n = len(blocks)
    term = np.repeat(range(n), [block.shape[1] for block in blocks.values()])
    gaps, design = np.hstack(list(blocks.values())), np.hstack(list(designs.values()))
    y, prior = frame["left_chosen"].to_numpy(dtype=float), [PRIOR_SCALES[name] for name in blocks]

    def parts(state):
        z, logs, side = state[:, : -n - 1], state[:, -n - 1 : -1], state[:, -1:]
        scales = np.exp(logs)
        return z, logs, side, scales, (z * scales[:, term]) @ gaps.T + side

    def energy(state):
        z, logs, side, scales, margins = parts(state)
        value = (np.logaddexp(0, margins) - y * margins).sum(1) + (z**2).sum(1) / 2
        return value + (scales / prior - logs).sum(1) + side[:, 0] ** 2 / 2

    def gradient(state):
        z, _, side, scales, margins = parts(state)
        errors = expit(margins) - y
        pull = errors @ gaps * scales[:, term]
        by_scale = (pull * z) @ np.eye(n)[term] + scales / prior - 1
        return np.hstack([pull + z, by_scale, errors.sum(1, keepdims=True) + side])

    state, kept = np.tile([*0 * term, *np.log(prior), 0], (chains, 1)), []
    value, slope = energy(state), gradient(state)
    for _ in range(rounds):
        push, step = rng.normal(size=state.shape), rng.uniform(0.05, 0.15, (chains, 1))
        moved, speed, new_slope = state, push, slope
        for _ in range(6):
            speed = speed - step / 2 * new_slope
            moved = moved + step * speed
            new_slope = gradient(moved.clip(-20, 20))
            speed = speed - step / 2 * new_slope
        new_value = energy(moved.clip(-20, 20))
        gain = value - new_value + ((push**2).sum(1) - (speed**2).sum(1)) / 2
        accept = np.log(rng.random(chains)) < gain
        state, slope = np.where(accept[:, None], [moved, new_slope], [state, slope])
        value = np.where(accept, new_value, value)
        kept.append(state)
    states = np.vstack(kept[rounds // 3 :])
    coefficients = states[:, : -n - 1] * np.exp(states[:, -n - 1 : -1])[:, term]
    coefficients, shared = coefficients[:, : design.shape[1]], term[: design.shape[1]] < 3
    effects = pd.DataFrame(coefficients[:, shared] @ design[:, shared].T, columns=cell)
    return effects.loc[:, ~effects.columns.duplicated()], coefficients @ design.T, states[:, -1]


def test_the_approximation_matches_sampling_from_the_full_model(no_prediction, monkeypatch):
    # Likings for single texts are weights and no term, and have a test of their own.
    monkeypatch.setitem(PRIOR_SCALES, "annotator_text", 1e-3)
    frame, world = grid_study(4, 30, seed=4, side=0.4, tastes=Tastes(text=0))
    effects, strengths, sides = exact_draws(frame, world.texts, chains=60, rounds=240)
    report = build_report(frame, ["effects", "strengths", "position"])
    assert report.position["adjusted_share"].item() == pytest.approx(expit(sides.mean()), abs=0.01)
    cells = report.effects.set_index(report.effects["technique"] + " " + report.effects["style"])
    texts = report.strengths.query("claim == '1'").sort_values("text", key=lambda t: t.astype(int))
    for rows, column, draws in (
        (cells.loc[effects.columns], "effect", effects.to_numpy()),
        (texts, "strength", strengths[:, :12]),
    ):
        draws = draws - draws.mean(axis=1, keepdims=True)
        # So small a study leaves the scales in doubt, which shrinks the exact means a little more.
        assert (abs(rows[column] - draws.mean(axis=0)) < 0.45 * draws.std(axis=0)).all()
        assert list(rows["high"] - rows["low"]) == pytest.approx(3.92 * draws.std(axis=0), rel=0.15)
        wins = np.bincount(draws.argmax(axis=1), minlength=12) / len(draws)
        assert list(rows["p_best"]) == pytest.approx(wins, abs=0.05)


def dense_posterior(frame, fit, weights):
    """Each choice's columns, each text's, and the covariance of all coefficients at once."""
    blocks, designs = terms_of(prepare(frame)[0], fit.layout.texts)
    margins = np.hstack([*blocks.values(), np.ones((len(weights), 1))])
    sds = [fit.scales[name] for name, block in blocks.items() for _ in block.T]
    precision = margins.T @ (weights[:, None] * margins) + np.diag(np.array([*sds, 1]) ** -2)
    design = np.hstack(list(designs.values()))
    strengths = np.pad(design, [(0, 0), (0, len(precision) - design.shape[1])])
    return margins, strengths, np.linalg.inv(precision)


@pytest.mark.parametrize(("dense", "error"), [(300, 1e-6), (40, 0.1), (0, 0.1)])
def test_eliminating_terms_equals_one_dense_inverse(monkeypatch, dense, error):
    """With a crowd, of all annotators or all but the largest, the means are still exact."""
    monkeypatch.setattr("analysis.ranking.effects.variation.tastes.MAX_DENSE_TASTES", dense)
    frame = grid_study(24, 20, tastes=Tastes())[0].replace(
        {"annotator": dict.fromkeys("23456", "1")}
    )
    fit = fitted(frame)
    layout, pairs, tastes = fit.layout, fit.choices, fit.gaussian.tastes.tastes
    assert tastes.n_places == {300: 20, 40: 2, 0: 1}[dense]
    weights, observed = np.random.default_rng(0).uniform(0.1, 0.3, (2, len(pairs.signs)))
    margins, strengths, covariance = dense_posterior(frame, fit, weights)

    gaussian = Gaussian(layout, pairs, weights, fit.scales, tastes)
    shared, own, _ = gaussian.means(observed[:, None])
    exact = strengths @ covariance @ margins.T @ observed
    assert (layout.design @ shared + own)[:, 0] == pytest.approx(exact, abs=1e-5)
    of_shared = np.diag(covariance)[: len(shared) - 1]
    assert np.diag(gaussian.root @ gaussian.root.T)[:-1] == pytest.approx(of_shared, rel=error)
    gaps = pairs.incidence() @ strengths
    gaps[:, -1] = 1
    typical = gaussian.margin_variances(replace(pairs, annotators=None))
    if dense == 300:
        assert typical == pytest.approx(np.diag(gaps @ covariance @ gaps.T))
        personal = np.diag(margins @ covariance @ margins.T)
        assert gaussian.margin_variances(pairs) == pytest.approx(personal)
    found = replace(fit, gaussian=gaussian, strength_root=gaussian.strength_root).variances
    centred = centre(strengths, layout.claim_numbers)
    assert found == pytest.approx(np.diag(centred @ covariance @ centred.T), rel=error)


@pytest.mark.parametrize("dense_tastes", [300, 0])
def test_the_route_for_large_claims_gives_the_exact_means(monkeypatch, dense_tastes):
    monkeypatch.setattr("analysis.ranking.effects.variation.tastes.MAX_DENSE_TASTES", dense_tastes)
    frame = grid_study(8, 50, texts=40, tastes=Tastes())[0]
    fit = fitted(frame)
    weights, observed = np.random.default_rng(0).uniform(0.1, 0.3, (2, len(frame)))
    margins, strengths, covariance = dense_posterior(frame, fit, weights)
    monkeypatch.setattr("analysis.ranking.effects.own_terms.MAX_DENSE_TEXTS", 10)
    gaussian = Gaussian(fit.layout, fit.choices, weights, fit.scales, fit.gaussian.tastes.tastes)
    shared, own, _ = gaussian.means(observed[:, None])
    exact = strengths @ covariance @ margins.T @ observed
    assert (fit.layout.design @ shared + own)[:, 0] == pytest.approx(exact, abs=1e-5)


@pytest.mark.parametrize("pairs_each", [30, 300])
def test_the_route_for_large_claims_is_close_to_the_dense_one(monkeypatch, pairs_each):
    frame = grid_study(pairs_each=pairs_each, claims=1, texts=150)[0]
    dense = build_report(frame, ["strengths"]).strengths.set_index("text")
    monkeypatch.setattr("analysis.ranking.effects.own_terms.MAX_DENSE_TEXTS", 10)
    large = build_report(frame, ["strengths"]).strengths.set_index("text").loc[dense.index]
    assert not large.equals(dense)
    for column in ("strength", "low", "high"):
        assert list(large[column]) == pytest.approx(list(dense[column]), abs=0.05)


def test_intervals_cover_the_simulated_truth():
    world = {"techniques": 6, "styles": 5, "side": 0.3, "tastes": Tastes()}
    studies = (grid_study(4, 45, seed, **world) for seed in range(40))
    results = pd.DataFrame(recovery(world, frame) for frame, world in studies).mean()
    assert 0.92 <= results["effect_coverage"] <= 0.98
    assert 0.92 <= results["text_coverage"] <= 0.98


def test_swapping_sides_or_renaming_levels_changes_no_effect():
    frame = grid_study(side=0.8)[0]
    report, mirrored = (build_report(f, ["effects", "position"]) for f in (frame, swapped(frame)))
    pd.testing.assert_frame_equal(mirrored.effects, report.effects, atol=1e-9)
    pd.testing.assert_frame_equal(mirrored.prediction, report.prediction, atol=1e-9)
    shares = (r.position["adjusted_share"].item() for r in (report, mirrored))
    assert sum(shares) == pytest.approx(1)
    renamed = frame.replace({f"{side}_technique": {"1": "99"} for side in ("left", "right")})
    assert list(build_report(renamed, ["effects"]).effects["effect"]) == pytest.approx(
        list(report.effects["effect"])
    )


def test_a_side_habit_on_unrandomised_sides_is_not_taken_for_an_effect(no_prediction):
    _, world = grid_study(claims=3, spreads=Spreads(0, 0, 0, 0.01), side=1.5)
    order = world.texts.sort_values(["claim", "technique", "style"]).index.to_numpy().reshape(3, -1)
    left, right = (np.tile(order[:, side].ravel(), 4) for side in np.triu_indices(12, 1))
    frame = world.judge(left, right, np.random.default_rng(1))
    report = build_report(frame, ["effects", "rankings", "position"])
    assert report.rankings["strength"].max() > 1
    assert ((report.effects["low"] < 0) & (report.effects["high"] > 0)).all()
    assert (
        report.position["adjusted_low"].item()
        < expit(1.5)
        < report.position["adjusted_high"].item()
    )
    assert any("Sides were not randomised" in warning for warning in report.warnings)


def test_held_out_loss_beats_a_coin_only_where_there_is_something_to_learn():
    def loss(spreads):
        frame = grid_study(3, 80, claims=3, techniques=8, styles=5, spreads=spreads)[0]
        return build_report(frame, ["effects"]).prediction.set_index("model")["log_loss"]

    strong = loss(Spreads(1, 1, 0, 0.2))
    assert strong["effects"] < strong["bradley_terry"] < np.log(2)
    assert loss(Spreads(0, 0, 0, 0))["effects"] > np.log(2) - 0.005


def test_main_effects_are_the_means_of_a_full_grid_and_counts_are_right(no_prediction):
    frame = grid_study()[0]
    report = build_report(frame, ["effects"])
    for factor, rows in report.main_effects.groupby("factor"):
        means = report.effects.groupby(factor)["effect"].mean()
        assert list(rows["effect"]) == pytest.approx(list(means[rows["level"]]))
        holds = [
            (frame[[f"left_{factor}", f"right_{factor}"]] == v).any(axis=1) for v in rows["level"]
        ]
        assert list(rows["n_pairs"]) == [rows.sum() for rows in holds]
    assert report.effects["p_best"].sum() == pytest.approx(1)


def test_unconnected_groups_get_a_warning_and_no_joint_rank():
    frame = labelled(choices(*["Ax>Bx", "Ay>Bx", "Cx>Dx"] * 3))
    report = build_report(frame, ["effects", "strengths"])
    for rows, column in ((report.effects, "effect"), (report.strengths, "strength")):
        assert list(rows["component"]) == [1, 1, 1, 2, 2]
        assert list(rows.groupby("component")["p_best"].sum()) == pytest.approx([1, 1])
        assert list(rows.groupby("component")[column].sum()) == pytest.approx([0, 0])
    assert "unconnected groups" in " ".join(report.warnings)
    assert "no combination is recommended" in " ".join(report.warnings)
    assert recommend(report) == {}


@pytest.mark.parametrize("wins", [1, 40, 3000])
def test_an_unbeaten_text_has_finite_figures(wins):
    report = build_report(labelled(choices(*["Ax>By", "By<Ax"] * wins)), ["effects", "strengths"])
    assert np.isfinite(report.effects.select_dtypes("number")).all(axis=None)
    assert list(report.strengths["text"]) == ["Ax", "By"]
    assert report.strengths["high"].max() < 20


def test_a_forest_of_isolated_pairs_does_not_inflate_the_scales():
    # Such choices say nothing of the spread, so it must stay near its prior.
    frame = choices(*(f"a{i}{'<>'[i % 2]}b{i}" for i in range(100)))
    assert fitted(frame).scales["text"] == pytest.approx(PRIOR_SCALES["text"], rel=0.25)


def test_texts_without_labels_count_as_opponents_only():
    frame = labelled(choices("Ax>Bx", "By>Ay", "Ax>Ay", "??<By")).replace("?", "")
    report = build_report(frame, ["effects"])
    assert len(report.effects) == 4
    assert "In no combination: 1 text" in " ".join(report.warnings)
    unlabelled = build_report(choices("a>b"), ["effects", "lasso"])
    assert unlabelled.to_dict()["effects"] == unlabelled.to_dict()["lasso"] == []
    assert len(unlabelled.warnings) == 2


def test_the_recommendation_is_the_planted_best_with_its_strongest_texts(no_prediction):
    frame, world = grid_study(3, 60, claims=5, spreads=Spreads(1.5, 1.5, 0, 0.3))
    report = build_report(frame, ["effects", "strengths"])
    best = world.texts[world.texts["effect"] == world.texts["effect"].max()]
    (found,) = recommend(report).values()
    assert [found.technique, found.style] == list(best[COMBINATION].iloc[0])
    ranked = report.strengths.merge(best[["claim", "text"]]).nlargest(5, "strength")
    texts = list(zip(ranked["claim"], ranked["text"], strict=True))
    assert list(found.examples) == texts[:3]
    assert recommend(report, usable=texts[3:])["simulated"].examples == tuple(texts[3:])
    with pytest.raises(ValueError, match="use effects or lasso"):
        recommend(report, "magic")


def test_an_annotator_who_never_contradicts_one_order_gets_that_order():
    frame, world = grid_study(1, 600, claims=1, texts=100, spreads=Spreads(0, 0, 0, 1000))
    found = build_report(frame, ["strengths"]).strengths.merge(world.texts, on="text")
    assert found["strength_x"].corr(found["strength_y"], method="spearman") > 0.95
