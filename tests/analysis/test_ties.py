"""No statistic takes a tie for a loss, or for a choice of one side."""

import json
from itertools import combinations

import choix
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.metrics import cohen_kappa_score, log_loss
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from analysis.design.adaptive.evidence import Text, weigh_evidence
from analysis.design.adaptive.proposals import propose_pairs
from analysis.design.adaptive.verdict import leader_verdict
from analysis.design.planning import Spreads
from analysis.design.simulated_studies import World, recovery
from analysis.judgments import prepare
from analysis.ranking.comparisons import Comparisons
from analysis.recommendations import recommend
from analysis.reliability.copies import copied_annotators
from analysis.report import SECTIONS, build_report
from tests.analysis.simulated import choices, grid_study, high_pairs, swapped

QUICK = {"consistency_permutations": 50, "concordance_permutations": 50, "bootstraps": 2}


def mirrored(frame):
    return swapped(frame).assign(left_chosen=1 - frame["left_chosen"])


def with_gold(frame):
    return frame.assign(gold=np.minimum(frame["left"], frame["right"]))


def panel(seed, annotators=3, pairs=60, same_sides=True):
    """Everyone judges every pair, each with a habit of side and of ties."""
    rng = np.random.default_rng(seed)
    merit, frames = rng.normal(0, 1.5, pairs), []
    for who in range(annotators):
        facing = np.ones(pairs) if same_sides else rng.choice([1, -1], pairs)
        felt = merit * facing + rng.logistic(size=pairs) + 0.4 * who
        shown = [f"x{i}>y{i}" if side > 0 else f"y{i}>x{i}" for i, side in enumerate(facing)]
        answers = np.where(abs(felt) < 0.4 + 0.4 * who, 0.5, felt > 0)
        frames.append(choices(*shown, annotator=str(who)).assign(left_chosen=answers))
    return pd.concat(frames, ignore_index=True)


def table(frame, section, key=None):
    return build_report(frame, [section], **QUICK).tables[key or section]


@pytest.mark.parametrize("seed", range(2))
def test_swapping_all_sides_changes_nothing_but_position(seed):
    frame = with_gold(grid_study(seed=seed, ties=(0.1, 0.4, 0.7), side=0.3)[0])
    # The paper's LASSO is about the left side, and shuffles follow the order of the rows.
    sections = [key for key in SECTIONS if key != "lasso"]
    one, other = (build_report(f, sections, **QUICK).tables for f in (frame, mirrored(frame)))
    assert {"effects", "validation", "agreement", "prediction", "influence"} <= set(one)
    shuffled = {"consistency": ["chance_r", "p"], "agreement": ["chance", "p"]}
    for key in set(one) - {"position", "position_by_annotator"}:
        drawn = shuffled.get(key, []) + list(one[key].filter(regex="p_.*best"))
        if key.startswith("influence"):
            drawn += list(one[key].filter(like="chance_"))
        a, b = (tables[key].drop(columns=drawn) for tables in (one, other))
        pd.testing.assert_frame_equal(a, b, atol=1e-4, obj=key)
    for column in ("left_share", "adjusted_share"):
        assert one["position"][column][0] == pytest.approx(1 - other["position"][column][0])
    assert one["position"]["p"][0] == other["position"]["p"][0]


def test_all_ties_give_finite_figures_or_a_reason_and_no_winner():
    frame = with_gold(grid_study()[0]).assign(left_chosen=0.5)
    report = build_report(frame, SECTIONS, **QUICK)
    json.dumps(report.to_dict(), allow_nan=False)
    assert (report.rankings[["strength", "copeland", "rank"]] == [0, 0, 1]).all(axis=None)
    assert (report.strengths["strength"] == 0).all()
    assert ((report.effects["low"] < 0) & (report.effects["high"] > 0)).all()
    assert report.position[["left_share", "adjusted_share", "p"]].values.tolist() == [[0.5, 0.5, 1]]
    assert report.validation[["accuracy", "verdict"]].values.tolist() == [[0.5, "undecided"]]
    assert recommend(report) == recommend(report, "lasso") == {}
    said = " ".join(report.warnings)
    for missing in ("Consistency", "Split-half reliability", "The LASSO", "A rank correlation"):
        assert f"{missing} is not given where" in said
    assert "same side every time" not in said
    assert "every judgment was a tie" in report.to_document().answers[0].finding


def test_bradley_terry_is_choix_on_doubled_data():
    frame, _ = grid_study(claims=1, ties=0.5)
    left, right = (frame[side].astype(int) - 1 for side in ("left", "right"))
    wins = []
    for a, b, share in zip(left, right, frame["left_chosen"], strict=True):
        wins += [(a, b)] * round(2 * share) + [(b, a)] * round(2 - 2 * share)
    found = table(frame, "rankings").astype({"text": int}).sort_values("text")
    # Twice the data need twice the prior.
    assert found["strength"].tolist() == pytest.approx(choix.opt_pairwise(12, wins, 1), abs=1e-4)
    won, lost = (np.bincount(ends, minlength=12) for ends in zip(*wins, strict=True))
    assert found["copeland"].tolist() == list((won - lost) / 2)


def test_with_many_choices_the_effects_model_gives_the_log_odds_of_half_wins():
    answers = [1] * 500 + [0.5] * 400 + [0] * 100
    frame = choices(*["x>y"] * 1000).assign(left_chosen=answers)
    strengths = table(pd.concat([frame, mirrored(frame)]), "strengths").set_index("text")[
        "strength"
    ]
    assert strengths["x"] - strengths["y"] == pytest.approx(special.logit(0.7), abs=0.01)


def test_held_out_loss_gives_a_tie_half_of_each_outcome():
    compared = Comparisons.of(prepare(panel(0, annotators=1))[0])
    log_odds, shares = np.linspace(-2, 3, 60), compared.left_shares
    both = np.repeat([1, 0], 60), np.tile(special.expit(log_odds), 2)
    expected = log_loss(*both, sample_weight=np.concatenate([shares, 1 - shares]))
    assert compared.log_losses(log_odds).mean() == pytest.approx(expected)


def test_the_effects_intervals_cover_where_annotators_differ_in_how_often_they_tie():
    found = []
    for seed in range(25):
        frame, world = grid_study(4, 40, seed, ties=(0.2, 0.5, 0.8, 0.9), spreads=Spreads(text=0.5))
        found.append(recovery(world, frame))
    means = pd.DataFrame(found).mean()
    assert 0.91 < means["text_coverage"] < 0.985
    assert means["effect_coverage"] > 0.91


def test_simulated_ties_keep_each_texts_expected_share_and_the_other_draws():
    plain, tying = (World.drawn(np.random.default_rng(0), texts=2, ties=t) for t in (0, 0.4))
    pairs = np.zeros(20_000, dtype=int), np.ones(20_000, dtype=int)
    forced, free = (
        w.judge(*pairs, np.random.default_rng(1))["left_chosen"] for w in (plain, tying)
    )
    p = forced.mean()
    assert free.mean() == pytest.approx(p, abs=0.01)
    assert (free == 0.5).mean() == pytest.approx(0.4 * 4 * p * (1 - p), abs=0.01)
    assert (forced == free)[free != 0.5].all()


@pytest.mark.parametrize("annotators", [2, 4])
def test_agreement_has_three_categories(annotators):
    frame = panel(1, annotators)
    answers = (2 * frame["left_chosen"]).to_numpy(int).reshape(annotators, -1)
    report = build_report(frame, ["agreement"])
    found = report.agreement.set_index("statistic")["value"]
    twos = list(combinations(answers, 2))
    share = np.mean([a == b for a, b in twos])
    assert found["agreement"] == pytest.approx(share)
    assert found["fleiss_kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(answers.T)[0]))
    by_chance = np.mean([a[:, None] == b for a, b in twos])
    assert found["cohen_kappa"] == pytest.approx((share - by_chance) / (1 - by_chance))
    pool = answers.ravel()
    expected_disagreement = (pool[:, None] != pool).sum() / (len(pool) * (len(pool) - 1))
    assert found["krippendorff_alpha"] == pytest.approx(1 - (1 - share) / expected_disagreement)
    kappas = [cohen_kappa_score(a, b) for a, b in twos]
    assert report.agreement_by_annotators["kappa"].tolist() == pytest.approx(kappas)
    low = table(frame.assign(pair_type="low"), "validation", "validation_low_pairs").iloc[0]
    assert [low["agreement"], low["kappa"]] == pytest.approx([share, found["cohen_kappa"]])


def test_agreement_with_ties_is_blind_to_ids():
    frame = panel(2, same_sides=False)
    names = {f"x{i}": f"z{i}" for i in range(0, 60, 3)}
    renamed = frame.replace({"left": names, "right": names})
    one, other = (table(f, "agreement")[["value", "low", "high"]] for f in (frame, renamed))
    pd.testing.assert_frame_equal(one, other)


def test_consistency_and_the_lasso_leave_ties_out_and_say_how_many():
    frame, _ = grid_study(ties=0.4)
    chosen = frame[frame["left_chosen"] != 0.5]
    with_ties, without = (
        build_report(f, ["consistency", "lasso"], **QUICK) for f in (frame, chosen)
    )
    assert not without.lasso.empty
    for key in ("consistency", "lasso", "lasso_model"):
        pd.testing.assert_frame_equal(with_ties.tables[key], without.tables[key])
    told = [line for line in with_ties.warnings if f"{len(frame) - len(chosen)} ties" in line]
    assert len(told) == 2


def test_a_short_run_of_one_side_among_ties_accuses_nobody():
    frame = choices("a>b", "a>c", "b>c", "a>d", "b>d", "c>d")
    mixed = frame.assign(left_chosen=[1, 1, 0.5, 0.5, 0.5, 0.5])
    for each, accused in ((mixed, False), (frame, True)):
        said = " ".join(build_report(each, ["consistency"], **QUICK).warnings)
        assert ("same side every time" in said) is accused


def test_position_counts_a_tie_as_half_and_tests_the_choices():
    frame = panel(3, annotators=1).assign(left_chosen=[1] * 20 + [0] * 8 + [0.5] * 32)
    row = table(frame, "position").iloc[0]
    assert (row["n"], row["ties"], row["left_share"]) == (60, 32, 0.6)
    assert row["p"] == pytest.approx(stats.binomtest(20, 28).pvalue)
    assert row["low"] > 0.5


def test_validation_counts_a_tie_as_half_and_says_how_many():
    frame = high_pairs([[20, 10], [8, 12]]).astype({"left_chosen": float})
    frame.loc[::5, "left_chosen"] = 0.5
    report = build_report(frame, ["validation"])
    row, gold_left = report.validation.iloc[0], frame["gold"] == frame["left"]
    doubled = np.concatenate([np.floor(frame["left_chosen"]), np.ceil(frame["left_chosen"])])
    assert row["accuracy"] == pytest.approx((np.tile(gold_left, 2) == doubled).mean())
    assert row["kappa"] == pytest.approx(cohen_kappa_score(np.tile(gold_left, 2), doubled == 1))
    wins = (gold_left == frame["left_chosen"]).sum()
    assert [row["p"], row["pair_p"]] == pytest.approx([stats.binomtest(wins, 40).pvalue] * 2)
    assert (row["n"], row["ties"]) == (50, 10)
    assert "10 ties" in report.to_document().answers[0].finding


def test_a_copy_is_found_with_its_ties_and_different_ties_make_no_copy():
    frame, _ = grid_study(3, 66, claims=4, ties=0.4)
    frame = frame.drop_duplicates(["annotator", "claim", "left", "right"])
    copy = frame[frame["annotator"] == "1"].assign(annotator="copy")
    other = copy.assign(left_chosen=np.where(np.arange(len(copy)) % 4, copy["left_chosen"], 0.5))
    lazy = pd.concat(copy.assign(annotator=name, left_chosen=0.5) for name in "xy")
    found = [copied_annotators(prepare(pd.concat([frame, f]))[0]) for f in (copy, other, lazy)]
    assert found == [[["1", "copy"]], [], []]


def test_adaptive_allocation_reads_ties_and_settles_nothing_on_them():
    texts = [Text("1", name) for name in "xyz"]
    ties = pd.concat(
        choices("x>y", "y>z", "z>x", annotator=str(who)).assign(left_chosen=0.5)
        for who in range(80)
    )
    evidence = weigh_evidence(texts, ties, ["k"])
    verdict = leader_verdict(evidence, "1", "k")
    assert (verdict.leader, verdict.settled) == (None, False)
    assert len(propose_pairs(evidence, "1", 3)) == 3
    # The only choices go to x, which stands on the left of all its ties.
    ties = ties[ties["right"] != "x"]
    wins = pd.concat(choices("y<x", "z<x", annotator=str(who)) for who in range(80, 95))
    assert (
        leader_verdict(weigh_evidence(texts, pd.concat([ties, wins]), ["k"]), "1", "k").leader
        == "x"
    )


def test_a_run_of_one_side_is_noted_however_many_annotators_there_are():
    crowd = [choices("a>b", "a<c", "b>c", annotator=str(who)) for who in range(25)]
    own = choices("a>b", "a>c", "b>c"), choices("a>b", "a<c", claim="2")
    report = build_report(pd.concat([*crowd, *own]), ["consistency", "concordance"], **QUICK)
    assert sum("same side every time" in line for line in report.warnings) == 2
