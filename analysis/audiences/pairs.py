"""How each main result of a study of pairs is split. Rows are prepared judgments."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special

from analysis.audiences.shuffling import Leanings
from analysis.audiences.splitting import RESULT, Split, Tests, people_behind
from analysis.evaluation.validation import accuracies, chose_gold
from analysis.judgments import FACTORS, groups, left_shares
from analysis.ranking.effects.model import Fit
from analysis.ranking.effects.tables import combination_effects, fit_each_kpi, strengths
from analysis.ranking.systems import leaderboard
from analysis.ranking.systems.standings import standings
from analysis.ranking.systems.votes import Votes, between_conditions
from analysis.results import stacked

Fits = Callable[[], Mapping[str, Fit]]
# What tells the items of a table apart, and their columns for the left and the right text.
_SIDES = {
    "claim": ("claim", "claim"),
    "text": ("left", "right"),
    **{name: (f"left_{name}", f"right_{name}") for name in (*FACTORS, "condition")},
}


def of_leaderboard(rows: pd.DataFrame, fits: Fits) -> Split:
    tests = cache(partial(_leanings, rows, fits, [["condition"]]))
    between = rows[between_conditions(rows)]
    behind = partial(_behind, ["condition"])
    return Split("leaderboard", "kpi", between, _leaderboard, behind, lambda _: tests())


def of_effects(rows: pd.DataFrame, fits: Fits, seed: int) -> Split:
    """The test is of techniques and styles on their own, which have more evidence each."""

    def figures(own: pd.DataFrame) -> pd.DataFrame:
        return combination_effects(fit_each_kpi(own), seed=seed).tables["effects"]

    tests = cache(partial(_leanings, rows, fits, [[factor] for factor in FACTORS]))
    return Split("effects", "kpi", rows, figures, partial(_behind, FACTORS), lambda _: tests())


def of_strengths(rows: pd.DataFrame, fits: Fits, seed: int) -> Split:
    def figures(own: pd.DataFrame) -> pd.DataFrame:
        return strengths(fit_each_kpi(own), seed=seed).tables["strengths"]

    keys = ["claim", "text"]
    tests = cache(partial(_leanings, rows, fits, [keys]))
    return Split("strengths", "kpi", rows, figures, partial(_behind, keys), lambda _: tests())


def of_accuracy(scored: pd.DataFrame) -> Split:
    tests = {}
    for (kpi,), rows in groups(scored, ["kpi"]):
        # Against the claim's own accuracy, so that no group gains by its easier claims.
        hits = rows.assign(hit=chose_gold(rows))
        usual = hits.groupby(["claim", "pair_type"], observed=True)["hit"].transform("mean")
        kinds = pd.factorize(rows["pair_type"], sort=True)[0]
        residuals = (hits["hit"] - usual).to_numpy()
        tests[kpi, RESULT] = Leanings.of(rows["person"].to_numpy(), kinds, residuals)
    behind = partial(people_behind, keys=["kpi", "pair_type"])
    return Split("validation", "kpi", scored, accuracies, behind, lambda _: tests)


def _leaderboard(rows: pd.DataFrame) -> pd.DataFrame:
    parts = [
        standings(votes).table.assign(kpi=kpi, component=number)
        for (kpi,), own in groups(rows, ["kpi"])
        if (every := Votes.of(own)).size <= leaderboard.MAX_CONDITIONS
        for number, votes in enumerate(every.parts(), 1)
    ]
    return stacked(parts, leaderboard.COLUMNS["leaderboard"])


def _leanings(rows: pd.DataFrame, fits: Fits, kinds: Sequence[Sequence[str]]) -> Tests:
    """Each choice against what everyone's fit expects of its two texts, credited to their items."""
    tests = {}
    for (kpi,), own in groups(rows, ["kpi"]):
        fit, people = fits()[kpi], own["person"].to_numpy()
        margins = fit.strengths[fit.choices.left] - fit.strengths[fit.choices.right] + fit.side[0]
        residuals = left_shares(own) - special.expit(margins)
        entries, first = [], 0
        for keys in kinds:
            ends = _both_sides(own, keys)
            items = ends.groupby(list(keys), observed=True).ngroup().to_numpy()
            # A choice between two texts of one item says nothing of it.
            telling = np.tile(np.not_equal(*np.split(items, 2)), 2) & (ends[keys[-1]] != "")
            signed = np.concatenate([residuals, -residuals])
            entries.append([np.tile(people, 2)[telling], first + items[telling], signed[telling]])
            first += items.max() + 1
        person, item, residual = map(np.concatenate, zip(*entries, strict=True))
        tests[kpi, RESULT] = Leanings.of(person, item, residual)
    return tests


def _behind(keys: Sequence[str], table: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    return people_behind(table, _both_sides(rows, keys), ["kpi", *keys])


def _both_sides(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """A row for each left text, and then for each right one."""
    sides = (
        rows[["kpi", "person", *(_SIDES[key][side] for key in keys)]].set_axis(
            ["kpi", "person", *keys], axis=1
        )
        for side in (0, 1)
    )
    return pd.concat(sides, ignore_index=True)
