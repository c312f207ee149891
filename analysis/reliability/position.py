"""Whether annotators favour a side, whatever stands on it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

from analysis.conventions import Z_95
from analysis.inference.multiple_tests import holm
from analysis.inference.shares import against_half
from analysis.judgments import groups, left_shares, tied
from analysis.ranking.effects.model import Fit
from analysis.results import Result, Warnings

_SHARE = ("n", "left_share", "low", "high", "p", "chance")
_ADJUSTED = ("adjusted_share", "adjusted_low", "adjusted_high")
COLUMNS = ("kpi", *_SHARE, *_ADJUSTED, "sides_balanced", "ties")
BY_ANNOTATOR_COLUMNS = ("annotator", "kpi", *_SHARE, "holm_p")

_UNBALANCED_P = 1e-4
_UNBALANCED = (
    "Sides were not randomised: some texts stood mostly on one side. The share of left choices "
    "then mixes a habit with the texts' merits, and a habit can bend the rankings{} and "
    "agreement. The effects model and its adjusted share allow for the side."
)


def position(judgments: pd.DataFrame, fits: Mapping[str, Fit]) -> Result:
    """Per KPI and per annotator, from prepared judgments and the effects model's fit to them."""
    rows, own_rows = [], []
    warnings = Warnings()
    for (kpi,), choices in groups(judgments, ["kpi"]):
        side, sd = fits[kpi].side
        adjusted = special.expit([side, side - Z_95 * sd, side + Z_95 * sd])
        balanced = _sides_balanced(fits[kpi])
        rows.append(
            (kpi, *_left_share(left_shares(choices)), *adjusted, balanced, int(tied(choices).sum()))
        )
        if not balanced:
            lasso = ", the LASSO" * ("interaction" in fits[kpi].layout.levels)
            warnings.add(_UNBALANCED.format(lasso), kpi=kpi)
    # Few columns, since thousands of annotators each get a frame.
    lefts = judgments[["annotator", "kpi"]].assign(share=left_shares(judgments))
    for (annotator, kpi), own in groups(lefts, BY_ANNOTATOR_COLUMNS[:2]):
        own_rows.append((annotator, kpi, *_left_share(own["share"].to_numpy())))
    by_annotator = pd.DataFrame(own_rows, columns=BY_ANNOTATOR_COLUMNS[:-1])
    tables = {
        "position": pd.DataFrame(rows, columns=COLUMNS),
        "position_by_annotator": by_annotator.assign(holm_p=holm(by_annotator["p"])),
    }
    return Result(tables, warnings.lines())


def _left_share(shares: np.ndarray) -> tuple[float, ...]:
    return len(shares), *against_half(shares), 0.5


def _sides_balanced(fit: Fit) -> bool:
    """False where texts' counts of left and right differ by far more than coins would give."""
    surplus = fit.choices.net(np.ones(len(fit.choices.signs)))
    statistic = (surplus**2 / fit.choices.appearances()).sum()
    # Each choice counts for two texts, which at worst doubles the statistic's variance.
    return bool(special.chdtrc(len(surplus) / 2, statistic / 2) > _UNBALANCED_P)
