"""Who left each arm, and whether the arms lost people alike."""

import numpy as np
import pandas as pd

from analysis.conventions import CONTROL
from analysis.experiments.responses import conditions_of

COLUMNS = ("condition", "assigned", "finished", "dropped_out", "withdrew", "excluded", "lost")
TEST_COLUMNS = ("outcome", "n", "p")
_DRAWS = 20_000


def attrition(rows: pd.DataFrame) -> pd.DataFrame:
    """People by arm. Finishing is giving every rating after, and `lost` is the share who did not.

    The excluded are counted in one of the other three columns too.
    """
    people = rows.assign(blank=rows["after"].isna()).groupby(["condition", "participant"])
    each = people[["blank", "withdrawn", "excluded"]].any()
    counts = pd.DataFrame(
        {
            "assigned": 1,
            "finished": ~each["blank"],
            "dropped_out": each["blank"] & ~each["withdrawn"],
            "withdrew": each["withdrawn"],
            "excluded": each["excluded"],
        },
        each.index,
    )
    table = counts.groupby(level="condition").sum().reindex(arms_of(rows)).reset_index()
    return table.assign(lost=1 - table["finished"] / table["assigned"])[list(COLUMNS)]


def attrition_tests(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Whether the share who did not finish differs by arm, and the share who were excluded."""
    sizes = table["assigned"].to_numpy(dtype=int)
    counts = {"unfinished": sizes - table["finished"], "excluded": table["excluded"]}
    tests = [
        (outcome, int(n.sum()), equal_shares_p(n.to_numpy(dtype=int), sizes, rng))
        for outcome, n in counts.items()
    ]
    return pd.DataFrame(tests, columns=list(TEST_COLUMNS))


def equal_shares_p(counts: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> float:
    """Pearson's chi-squared against random deals of the same people, which holds for few too."""
    total = int(counts.sum())
    if len(sizes) < 2 or total in (0, sizes.sum()):
        return np.nan
    dealt = np.vstack([counts, rng.multivariate_hypergeometric(sizes, total, _DRAWS)])
    statistics = ((dealt - total * sizes / sizes.sum()) ** 2 / sizes).sum(axis=1)
    return float((statistics >= statistics[0] * (1 - 1e-9)).mean())


def arms_of(rows: pd.DataFrame) -> list[str]:
    """The control first."""
    return [CONTROL] * bool((rows["condition"] == CONTROL).any()) + conditions_of(rows)
