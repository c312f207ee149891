"""Whether the arms were alike before anyone read a reply."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from analysis.conventions import CONTROL
from analysis.experiments.attrition import arms_of
from analysis.experiments.responses import COVARIATE, by_measure, covariates_of
from analysis.inference.multiple_tests import holm
from analysis.judgments import natural_key
from analysis.results import stacked

# `measure` is that of a rating before, and "" for a covariate. `category` is "" for a number.
_WHAT = ("variable", "measure", "category")
COLUMNS = (*_WHAT, "condition", "n", "mean", "difference", "p", "p_adjusted")
# The mean of fewer people, or a category that fewer are in, could give away someone's answer.
FEWEST_SHOWN = 5
# With no more values than this, a covariate's groups are counted elsewhere in the report.
_FEW_VALUES = 12


def balance(rows: pd.DataFrame) -> pd.DataFrame:
    """Each arm's mean, or share in a category, over all its people who gave the value.

    `difference` is from the control, in standard deviations. `p` is of a Kruskal-Wallis test over
    the arms that are shown, and Holm's adjustment is over the variables and their categories.
    """
    arm_of = rows.groupby("participant")["condition"].first()
    arms, parts, telling = arms_of(rows), [], set(_with_a_few_apart(rows))
    for what, values, levelled in _variables(rows):
        by_arm = values.groupby(arm_of[values.index])
        n = by_arm.count().reindex(arms, fill_value=0)
        means = by_arm.mean().reindex(arms).where(n >= FEWEST_SHOWN)
        means = means.mask(np.full(len(arms), what[0] in telling and not what[1]))
        difference = (means - means.get(CONTROL, np.nan)) / (values.std() or np.nan)
        part = pd.DataFrame({"condition": arms, "n": n, "mean": means, "difference": difference})
        tested = levelled[arm_of[values.index].map(n) >= FEWEST_SHOWN]
        p = _kruskal_wallis(tested, arm_of[tested.index])
        parts.append(part.assign(**dict(zip(_WHAT, what, strict=True)), p=p))
    adjusted = holm([part["p"].iloc[0] for part in parts])
    return stacked(
        [part.assign(p_adjusted=p) for part, p in zip(parts, adjusted, strict=True)], COLUMNS
    )


def _with_a_few_apart(rows: pd.DataFrame) -> Iterator[str]:
    """The covariates whose means would tell how many gave a rare value, and in which arm."""
    for column in covariates_of(rows):
        values = rows.groupby("participant")[column].first()
        n = values[values != ""].value_counts()
        if len(n) <= _FEW_VALUES and 0 < n[n < FEWEST_SHOWN].sum() < FEWEST_SHOWN:
            yield column.removeprefix(COVARIATE)


def _variables(rows: pd.DataFrame) -> Iterator[tuple[tuple[str, str, str], pd.Series, pd.Series]]:
    """What each is, each person's value, and the value to test."""
    for measure, own in by_measure(rows[rows["before"].notna()]):
        before, person = own["before"], own["participant"]
        # The arms may have been dealt the claims in other proportions, which the effects allow for.
        levelled = before - before.groupby(own["claim"]).transform("mean")
        yield (
            ("before", measure, ""),
            before.groupby(person).mean(),
            levelled.groupby(person).mean(),
        )
    for column in covariates_of(rows):
        name, given = (
            column.removeprefix(COVARIATE),
            rows[rows[column].notna() & (rows[column] != "")],
        )
        people = given.groupby("participant")[column]
        if rows[column].dtype == float:
            if len(given):
                yield (name, "", ""), people.mean(), people.mean()
            continue
        words = people.first()
        n = words.value_counts()
        shown = n.index[(n >= FEWEST_SHOWN) & (len(words) - n >= FEWEST_SHOWN)]
        # Of two categories, the second would repeat the first.
        for category in sorted(shown, key=natural_key)[: 1 if len(n) == 2 else None]:
            inside = (words == category).astype(float)
            yield (name, "", category), inside, inside


def _kruskal_wallis(values: pd.Series, arms: pd.Series) -> float:
    """From the ranks' variance, which allows for ties. For a category it is Pearson's test."""
    ranks = values.round(9).rank()
    by_arm = (ranks - ranks.mean()).groupby(arms)
    if by_arm.ngroups < 2 or not ranks.var() > 0:
        return np.nan
    statistic = (by_arm.sum() ** 2 / by_arm.count()).sum() / ranks.var()
    return float(special.chdtrc(by_arm.ngroups - 1, statistic))
