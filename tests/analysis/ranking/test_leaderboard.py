"""The leaderboard's figures: by second routes, against simulated truth, and at the edges."""

import json

import choix
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from analysis import JudgmentsError, build_leaderboard
from analysis.document import Caution
from analysis.judgments import prepare
from analysis.ranking.systems import leaderboard as board
from analysis.ranking.systems import standings as ranking
from analysis.ranking.systems.votes import Votes
from analysis.rendering.figure_sources import figures_from, no_figure
from benchmarks.simulated_systems import Design, simulated

SIDES = ["left_condition", "right_condition"]


def votes(*lines, claims=6, annotator="ann"):
    """Each of "a>b", "a<b" and "a=b", on every claim."""
    names = range(claims) if isinstance(claims, int) else claims
    rows = [(c, line[0], line[2], "<=>".index(line[1]) / 2) for c in names for line in lines]
    return pd.DataFrame(rows, columns=["claim", *SIDES, "left_chosen"]).assign(annotator=annotator)


def study(seed=0, **design):
    return simulated(Design(**design), np.random.default_rng(seed))[0]


def standings(judgments):
    return build_leaderboard(judgments).leaderboard.set_index("condition").sort_index()


def design_matrix(judgments):
    """The last system's strength is minus the sum of the others'."""
    left, right = (pd.get_dummies(judgments[side], dtype=float) for side in SIDES)
    x = left.sub(right, fill_value=0).to_numpy()
    return x[:, :-1] - x[:, -1:]


def regression(judgments, *more):
    x = np.column_stack([design_matrix(judgments), *more])
    return sm.GLM(judgments["left_chosen"].to_numpy(), x, sm.families.Binomial()).fit()


def jackknifed(judgments, by):
    """The variances from refitting without each cluster."""
    whole = regression(judgments).params
    clusters = judgments.groupby(by).ngroup()
    moves = [regression(judgments[clusters != c]).params - whole for c in clusters.unique()]
    return (len(moves) - 1) * np.mean(np.square(moves), axis=0)


def test_llmfao_gives_evalicas_published_strengths_with_wider_intervals(llmfao_file):
    file = pd.read_csv(llmfao_file, dtype=str)
    names = {"worker": "annotator", "prompt": "claim", "left": SIDES[0], "right": SIDES[1]}
    shares = file["winner"].map({"left": 1, "right": 0, "tie": 0.5})
    found = standings(file.rename(columns=names).assign(left_chosen=shares))
    named = ["GPT 4", "Platypus-2 Instruct (70B)", "command", "Dolly v2 (3B)"]
    assert list(found.loc[named, "strength"]) == pytest.approx(
        [0.991, 0.647, 0.634, -0.889], abs=0.002
    )
    # The median standard error by claim is 0.186 with the least correction.
    assert ((found["high"] - found["low"]) / 2).median() > stats.t.ppf(0.975, 12) * 0.186


def test_strengths_are_choixs_with_the_same_prior():
    judgments = study(systems=6, uneven=0.7, system_sd=1.5)
    left, right = (judgments[side].str[-1].astype(int) - 1 for side in SIDES)
    # Every vote twice, so that a tie is one win each. The penalty doubles with them.
    wins = []
    for i, j, share in zip(left, right, judgments["left_chosen"], strict=True):
        wins += [(i, j)] * int(2 * share) + [(j, i)] * int(2 - 2 * share)
    expected = choix.opt_pairwise(6, wins, alpha=2 / (2 * 10**2), tol=1e-10)
    assert list(standings(judgments)["strength"]) == pytest.approx(expected, abs=1e-5)


def test_intervals_are_those_of_refitting_without_each_claim():
    judgments = study(claims=20, annotators=3, votes=10, claim_sd=1, system_sd=0.2)
    found = standings(judgments)[:-1]
    expected = stats.t.ppf(0.975, 19) * np.sqrt(jackknifed(judgments, "claim"))
    assert list(found["high"] - found["strength"]) == pytest.approx(expected, rel=0.01)


def test_many_annotators_add_their_tastes():
    judgments = study(claims=12, annotators=9, votes=20, taste_sd=1, system_sd=0.2)
    claims, people, both = (
        jackknifed(judgments, by) for by in ("claim", "annotator", ["claim", "annotator"])
    )
    variance = claims + people - both
    freedom = variance**2 / (claims**2 / 11 + (people - both) ** 2 / 8)
    found = standings(judgments)[:-1]
    expected = stats.t.ppf(0.975, freedom) * np.sqrt(variance)
    assert list(found["high"] - found["strength"]) == pytest.approx(expected, rel=0.02)


def test_claims_that_agree_exactly_leave_the_models_own_interval():
    judgments = votes("a>b", "a>b", "a<b", "b>c", "b=c", "c<a", "c=a", claims=30)
    found = standings(judgments)[:-1]
    expected = 1.96 * regression(judgments).bse
    assert list(found["high"] - found["strength"]) == pytest.approx(expected, rel=0.002)


def beside_the_truth(design, studies):
    for seed in range(studies):
        judgments, truth = simulated(design, np.random.default_rng(seed))
        table = ranking.standings(Votes.of(prepare(judgments)[0])).table
        yield table.assign(truth=truth[table["condition"]].to_numpy())


@pytest.mark.parametrize("claims", [10, 100])
def test_intervals_cover_where_quality_varies_by_claim(claims):
    design = Design(claims=claims, systems=6, votes=2, uneven=0.4)
    found = pd.concat(beside_the_truth(design, 50), keys=range(50))
    assert 0.92 <= found["truth"].between(found["low"], found["high"]).mean() <= 0.985
    ranks = found.groupby(level=0)["truth"].rank(ascending=False)
    assert ranks.between(found["rank_low"], found["rank_high"]).mean() >= 0.95


def test_equal_systems_seldom_have_a_winner_however_many_votes_a_claim_has():
    design = Design(claims=4, systems=2, system_sd=0, claim_sd=1.5, votes=60)
    assert sum(table["rank_high"].min() == 1 for table in beside_the_truth(design, 50)) <= 5


def test_head_to_head_counts_both_ways_and_adjusts_by_holm():
    judgments = votes("a>b", "b<a", "a<b", "a=b", "c<a", "c<a", "b=c", claims=[1] * 5)
    table = build_leaderboard(judgments).head_to_head.set_index(["condition", "other"])
    assert list(table.loc["a", "b"][["wins", "ties", "losses", "win_rate"]]) == [10, 5, 5, 0.625]
    assert list(table.loc["b", "a"][["wins", "ties", "losses", "win_rate"]]) == [5, 5, 10, 0.375]
    for pair, scored in (("a", "b"), 12.5), (("b", "a"), 7.5):
        wilson = proportion_confint(scored, 20, method="wilson")
        assert list(table.loc[pair][["low", "high"]]) == pytest.approx(wilson)
    raw = 2 * stats.norm.sf([0.25 * 20**0.5, 10**0.5, 0])
    adjusted = table.loc[[("a", "b"), ("a", "c"), ("b", "c")], "p_adjusted"]
    assert list(adjusted) == pytest.approx(multipletests(raw, method="holm")[1])


def test_head_to_head_takes_a_claims_votes_together():
    won, lost = votes(*["a>b"] * 50, claims=4), votes(*["a<b"] * 50, claims=[8, 9])
    row = build_leaderboard(pd.concat([won, lost])).head_to_head.iloc[0]
    assert row["low"] < 0.3
    assert row["p_adjusted"] > 0.4


def worded(judgments, length):
    sides = {
        f"{side}_text": [
            "x" * n for n in map(length, judgments["claim"], judgments[f"{side}_condition"])
        ]
        for side in ("left", "right")
    }
    return judgments.assign(**sides)


def test_a_lead_that_is_length_alone_goes_at_equal_length():
    rng = np.random.default_rng(0)
    lengths = {c: {"a": 200, "b": 100, "c": 100} for c in range(40)}
    lengths = {
        c: {s: int(n * rng.lognormal(0, 0.5)) for s, n in own.items()} for c, own in lengths.items()
    }
    judgments = worded(votes(*["a>b", "b>c", "c>a"] * 5, claims=40), lambda c, s: lengths[c][s])
    doublings = np.log2(judgments["left_text"].str.len() / judgments["right_text"].str.len())
    merit = sum(
        sign * 0.6 * (judgments[side] == "b") for sign, side in zip((1, -1), SIDES, strict=True)
    )
    judgments["left_chosen"] = 1.5 * doublings + merit + rng.logistic(size=len(judgments)) > 0
    report = build_leaderboard(judgments)
    assert report.leaderboard["condition"][0] == "a"
    adjusted = report.leaderboard_at_equal_length
    assert list(adjusted.iloc[0][["condition", "rank", "plain_rank"]]) == ["b", 1, 2]
    found = [*adjusted.sort_values("condition")["strength"][:-1], report.length_effect["effect"][0]]
    assert found == pytest.approx(regression(judgments, doublings).params, abs=0.002)
    assert report.to_document().answers[0].cautions == ("At equal length, b is in front.",)


@pytest.mark.parametrize(
    ("length", "reason"),
    [
        (lambda claim, system: 0, "no_wording"),
        (lambda claim, system: claim * ord(system), "some_wording"),
        (lambda claim, system: 9 + claim, "equal"),
        (lambda claim, system: (100 + claim) * (1 + (system == "a")), "confounded"),
    ],
)
def test_it_says_why_length_is_not_controlled_for(length, reason):
    report = build_leaderboard(worded(votes("a>b", "a=b"), length))
    assert list(report.length_effect["reason"]) == [reason]
    assert report.leaderboard_at_equal_length.empty
    assert any("not controlled for length" in line for line in report.warnings)


def test_each_theme_has_the_leaderboard_of_its_claims_alone():
    judgments = study(claims=12)
    judgments["theme"] = np.array(["war", "health", ""])[judgments["claim"] % 3]
    by_theme = build_leaderboard(judgments).leaderboard_by_theme
    for theme, own in judgments.groupby("theme"):
        found = by_theme[by_theme["theme"] == theme].set_index("condition").sort_index()
        pd.testing.assert_frame_equal(found.drop(columns="theme"), standings(own))


def test_a_theme_of_one_claim_is_pointed_out():
    judgments = study(claims=4)
    report = build_leaderboard(judgments.assign(theme=np.where(judgments["claim"], "war", "tax")))
    assert f"{board.THIN_THEME} Applies to: simulated, theme tax." in report.warnings


CLOSE = "a>b", "a>b", "a<b", "b=c"
EDGES = {
    "unbeaten": (
        votes(*["a>b", "c<a", "b>c", "b<c"] * 3, claims=10),
        "The best system is a, which",
    ),
    "unbeaten on few claims": (votes("a>b", "c<a", "b=c", claims=3), "The system in front is a, "),
    "one vote": (votes("a<b", claims=1), "The system in front is b"),
    "a chain of the unbeaten": (votes(*["a>b", "b>c", "c>d"] * 50), "The best system is a"),
    "unlinked": (votes("a>b", "a=b", "c>d", "d>e", "e>c"), "No best system"),
    "all ties": (votes("a=b", "b=c"), "No system is in front: every judgment was a tie"),
    "level": (votes("a>b", "a<b"), "No system is in front: a and b are level"),
    "one claim": (votes(*["a>b"] * 90, "a<b", claims=1), "The system in front is a"),
    "a newcomer": (
        pd.concat([votes(*CLOSE), votes(*["d>a"] * 90, "d<a", claims=1)]),
        "The system in front is d",
    ),
}


@pytest.mark.parametrize(("judgments", "finding"), EDGES.values(), ids=EDGES)
def test_hard_cases_give_finite_figures_or_a_reason(judgments, finding):
    report = build_leaderboard(judgments)
    json.dumps(report.to_dict(), allow_nan=False)
    table = report.leaderboard
    assert np.isfinite(table["strength"]).all()
    assert np.allclose(table.groupby("component")["strength"].mean(), 0)
    assert table["rank"].between(table["rank_low"], table["rank_high"]).all()
    assert table["low"].isna().any() == any(board.HANGING in line for line in report.warnings)
    gaps = report.head_to_head["p_adjusted"].isna().any()
    assert gaps == any(board.MET_ONCE in line for line in report.warnings)
    with figures_from(no_figure):
        assert report.to_document().answers[0].finding.startswith(finding)


@pytest.mark.parametrize(("claims", "clear"), [(6, False), (7, True), (8, True)])
def test_a_clean_sweep_is_clear_once_a_sign_test_says_so(claims, clear):
    assert (2 * stats.binomtest(claims, claims).pvalue < 0.05) == clear
    found = standings(votes("c>a", "b<c", "a=b", claims=claims))
    assert (found.loc["c", "rank_high"] == 1) == clear
    assert list(found.loc[["a", "b"], "rank_high"]) == [3, 3]


def test_a_few_wins_among_many_ties_are_no_sweep():
    found = standings(pd.concat([votes("a>b"), votes("a=b", claims=range(6, 100))]))
    assert found.loc["a", "low"] < 0
    assert list(found["rank_high"]) == [2, 2]


def test_an_unbeaten_system_is_quoted_by_its_win_rate_and_not_the_priors_interval():
    with figures_from(no_figure):
        [advice] = build_leaderboard(votes("a>b", claims=8)).to_document().advice
    assert advice.endswith("quote the best system with its win rate.")


@pytest.mark.parametrize(("meetings", "told"), [(["a<b"] * 3, True), (["a=b"] * 3, False)])
def test_a_leader_that_clearly_loses_to_a_rival_is_said_to(meetings, told):
    others = ["a>c", "a>d", "b=c", "b=d"] * 6
    report = build_leaderboard(votes(*meetings, *others, "a>b", "a<c", claims=30))
    assert list(report.leaderboard.loc[0, ["condition", "rank_high"]]) == ["a", 1]
    upset = "a ranks first, but head to head it clearly loses to b."
    assert any(upset in line for line in report.warnings if isinstance(line, Caution)) is told


def test_groups_that_one_claim_joins_are_not_told_apart():
    own = votes(*["a>b"] * 9, "a<b", "c>d", "c=d", "d=e", claims=12)
    found = standings(pd.concat([own, votes(*["b>c"] * 200, "b<c", claims=1)]))
    assert list(found["low"].isna()) == [True, True, False, False, False]
    assert list(found.loc["a", ["rank_low", "rank_high"]]) == [1, 4]


def test_pairs_within_a_condition_or_without_one_are_counted_and_left_out():
    others = votes("a>a", "a> ", " >b").replace(" ", None)
    report = build_leaderboard(pd.concat([votes(*CLOSE), others]))
    assert report.leaderboard.equals(build_leaderboard(votes(*CLOSE)).leaderboard)
    said = " ".join(report.warnings)
    assert "12 judgments in which a text has no condition" in said
    assert "6 judgments between two texts of one condition" in said


def test_too_many_conditions_or_none_give_a_reason(monkeypatch):
    assert board.NO_CONDITIONS in build_leaderboard(votes("a>a")).warnings
    with pytest.raises(JudgmentsError, match="no column right_condition"):
        build_leaderboard(votes("a>b").drop(columns="right_condition"))
    monkeypatch.setattr(board, "MAX_CONDITIONS", 2)
    report = build_leaderboard(votes(*CLOSE))
    assert report.leaderboard.empty
    assert any(board.TOO_MANY in line for line in report.warnings)
