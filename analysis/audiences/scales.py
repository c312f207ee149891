"""How the main result of an experiment or a rating study is split. Rows are prepared ones."""

from functools import cache, partial

import numpy as np
import pandas as pd

from analysis.audiences.shuffling import Leanings
from analysis.audiences.splitting import LEVEL, RESULT, Split, Tests, people_behind
from analysis.conventions import CONTROL
from analysis.experiments.effects import JSON_COLUMNS, MAX_CONDITIONS, condition_effects
from analysis.experiments.least_squares import fit, indicators
from analysis.experiments.responses import by_measure, conditions_of
from analysis.ratings.means import condition_means

# A mean that is only taken out is drawn towards 0, as if so many more answers had been 0.
_DOUBT = 3


def of_condition_effects(rows: pd.DataFrame) -> Split:
    """From answered rows. The test is of the interaction of group and condition."""

    @cache
    def unexplained() -> dict[str, pd.DataFrame]:
        return {
            measure: own.assign(residual=fit(own, indicators(own["condition"], names)).residuals)
            for measure, own in by_measure(rows)
            if 0 < len(names := conditions_of(own)) <= MAX_CONDITIONS
        }

    def leanings(groups: np.ndarray) -> Tests:
        return {
            (measure, RESULT): _between_people(own, groups)
            for measure, own in unexplained().items()
        }

    return Split("condition_effects", "measure", rows, _effects, _in_both_arms, leanings)


def of_ratings(rows: pd.DataFrame) -> Split:
    """One group may rate everything higher, or favour other conditions. Each has a test."""

    def leanings(groups: np.ndarray) -> Tests:
        tests = {}
        for kpi, own in rows.groupby("kpi", observed=True):
            residuals = own["rating"] - own.groupby("condition")["rating"].transform("mean")
            own = own.assign(residual=_less_means(residuals, own["claim"], own["text"]))
            person = own["person"].to_numpy()
            level = Leanings.of(person, np.zeros_like(person), own["residual"].to_numpy())
            tests[str(kpi), LEVEL] = level
            if own["condition"].nunique() > 1:
                several = own.groupby("person")["condition"].nunique().median() > 1
                pattern = _within_people(own) if several else _between_people(own, groups)
                tests[str(kpi), RESULT] = pattern
        return tests

    behind = partial(people_behind, keys=["kpi", "condition"])
    return Split("ratings", "kpi", rows, condition_means, behind, leanings)


def _effects(rows: pd.DataFrame) -> pd.DataFrame:
    return condition_effects(rows)[list(JSON_COLUMNS)]


def _in_both_arms(table: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    arms = table, table.assign(condition=CONTROL)
    return np.minimum(*(people_behind(arm, rows, ["measure", "condition"]) for arm in arms))


def _between_people(rows: pd.DataFrame, groups: np.ndarray) -> Leanings:
    """Each group's own view of each claim is taken out first, since that is no interaction."""
    person = rows["person"].to_numpy()
    group = pd.Series(groups[person], rows.index)
    residuals = rows["residual"] - rows["residual"].groupby(group).transform("mean")
    residuals = _less_means(residuals, group, rows["claim"])
    conditions = pd.factorize(rows["condition"], sort=True)[0]
    return Leanings.of(person, conditions, residuals.to_numpy(), relative=True)


def _within_people(rows: pd.DataFrame) -> Leanings:
    residuals = rows["residual"] - rows.groupby("person")["residual"].transform("mean")
    conditions = pd.factorize(rows["condition"], sort=True)[0]
    return Leanings.of(rows["person"].to_numpy(), conditions, residuals.to_numpy())


def _less_means(values: pd.Series, *by: pd.Series) -> pd.Series:
    cells = values.groupby(list(by), observed=True)
    return values - cells.transform("sum") / (cells.transform("size") + _DOUBT)
