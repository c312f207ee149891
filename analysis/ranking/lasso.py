"""The LASSO of Kronfeld et al. (2026), and how often its winner survives resampling.

An L1 logistic regression of "left chosen" on separate left and right dummies for technique, style
and their interaction. The winner is the largest positive left interaction. Ties are left out.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.inference.resampling import FOLDS, batch_sizes, random_stream
from analysis.judgments import FACTORS, LABEL_COLUMNS, groups, signs_of, tied
from analysis.phrases import count
from analysis.ranking.effects.combinations import linked_levels
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.leaders import SURE
from analysis.ranking.effects.prediction import COIN_LOG_LOSS
from analysis.ranking.l1_logistic import Sides, fit_l1
from analysis.results import Result, Warnings, stacked

COLUMNS = (
    "kpi",
    "technique",
    "style",
    "coefficient",
    "stability",
    "chance_stability",
    "n_pairs",
    "n_pairs_either_side",
)
MODEL_COLUMNS = (
    "kpi",
    "n",
    "n_columns",
    "n_selected",
    "penalty",
    "log_loss",
    "chance_log_loss",
    "reference_technique",
    "reference_style",
    "linked",
)
BOOTSTRAPS = 200
# A winner that comes first less often is called unstable: the bar for a clear leader elsewhere.
STABLE = SURE
MIN_CHOICES_A_SIDE = 20

_PENALTY_RATIO = 0.87
_MAX_PENALTIES = 50
# The search stops after this many smaller penalties in a row have predicted no better.
_PATIENCE = 6

_NO_GRID = "The LASSO is not given where the texts lack two techniques crossed with two styles."
_TOO_FEW = f"The LASSO is not given where a side was chosen under {MIN_CHOICES_A_SIDE} times."
_NO_WINNER = "The LASSO kept no positive left interaction, so it names no winner."
_UNLINKED = (
    "The LASSO's largest interaction is not a winner overall: some techniques or styles were "
    "never compared with the others, even through other labelled texts."
)
_UNSTABLE = (
    f"The LASSO's winner is unstable: it comes first in under {STABLE:.0%} of bootstrap samples. "
    "Another sample of pairs could well name another."
)


def lasso(judgments: pd.DataFrame, *, seed: int, bootstraps: int) -> Result:
    """Per KPI, from prepared judgments: the left interactions, largest first."""
    parts, models = [], []
    warnings = Warnings()
    for (kpi,), every in groups(judgments, ["kpi"]):
        labelled = every[(every[list(LABEL_COLUMNS)] != "").all(axis=1)]
        rows = labelled[~tied(labelled)]
        if ties := len(labelled) - len(rows):
            warnings.add(
                f"Left out of the LASSO, which needs a chosen side: {count(ties, 'tie')} among "
                f"{count(len(labelled), 'judgment')}.",
                kpi=kpi,
            )
        problem = _Problem.of(rows) if len(rows) else None
        if problem is None or problem.interactions.empty:
            warnings.add(_TOO_FEW if ties and rows.empty else _NO_GRID, kpi=kpi)
            continue
        if min((signs_of(rows) == side).sum() for side in (1, -1)) < MIN_CHOICES_A_SIDE:
            warnings.add(_TOO_FEW, kpi=kpi)
            continue
        penalty, log_loss = _cross_validate(problem, random_stream(seed, "lasso folds", kpi))
        fit = problem.fit([problem.weights(np.ones(problem.n_pairs))], penalty)
        coefficients = fit[:-1, 0]
        stability = _stability(problem, penalty, fit, bootstraps, random_stream(seed, "lasso", kpi))
        table = problem.interactions.assign(
            kpi=kpi,
            coefficient=coefficients[problem.left_interactions],
            stability=stability,
            chance_stability=1 / len(stability),
        ).sort_values("coefficient", ascending=False, kind="stable")
        parts.append(table)
        sizes = len(rows), len(coefficients), np.count_nonzero(coefficients)
        linked = _linked(rows)
        models.append((kpi, *sizes, penalty, log_loss, COIN_LOG_LOSS, *problem.references, linked))

        if table["coefficient"].iloc[0] <= 0:
            warnings.add(_NO_WINNER, kpi=kpi)
        elif not linked:
            warnings.add(_UNLINKED, kpi=kpi)
        elif table["stability"].iloc[0] < STABLE:
            warnings.add(_UNSTABLE, kpi=kpi)
        if unlabelled := len(every) - len(labelled):
            warnings.add(
                f"Left out of the LASSO: {count(unlabelled, 'judgment')} of texts without a "
                "technique or a style.",
                kpi=kpi,
            )
    tables = {
        "lasso": stacked(parts, COLUMNS),
        "lasso_model": pd.DataFrame(models, columns=MODEL_COLUMNS),
    }
    return Result(tables, warnings.lines())


def _linked(rows: pd.DataFrame) -> bool:
    layout = Layout.of(rows)
    choices = layout.comparisons(rows)
    return all(linked_levels(layout.levels[factor], choices).max() == 1 for factor in FACTORS)


@dataclass(frozen=True, eq=False)
class _Problem:
    """Choices with the same dummies and outcome share a row, and are counted in its weight."""

    sides: Sides
    outcome: np.ndarray
    # Each choice's row, and its pair of texts.
    row: np.ndarray
    pair: np.ndarray
    interactions: pd.DataFrame
    left_interactions: slice
    references: tuple[str, str]

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        layout = Layout.of(rows)
        choices, texts = layout.comparisons(rows), layout.texts
        blank = np.zeros(len(texts), dtype=int)
        technique, style, cell = (
            layout.levels.get(name, blank) for name in ("technique", "style", "interaction")
        )
        _, first = np.unique(cell, return_index=True)
        crossed = np.flatnonzero((technique[first] > 0) & (style[first] > 0))
        of_cell = sparse.hstack(
            [
                sparse.eye_array(technique.max() + 1, format="csr")[technique[first]][:, 1:],
                sparse.eye_array(style.max() + 1, format="csr")[style[first]][:, 1:],
                sparse.eye_array(len(first), format="csr")[:, crossed],
            ],
            format="csr",
        )
        left, right = cell[choices.left], cell[choices.right]
        codes = (left * len(first) + right) * 2 + (choices.signs > 0)
        _, example, row = np.unique(codes, return_index=True, return_inverse=True)
        pair = choices.pair_numbers()
        # A pair counts once, however many annotators judged it.
        on_left, on_either = (
            np.bincount(np.unique(pair * len(first) + cells) % len(first), minlength=len(first))
            for cells in (left, np.array([left, right]))
        )
        interactions = texts.loc[first[crossed], ["technique", "style"]].assign(
            n_pairs=on_left[crossed], n_pairs_either_side=on_either[crossed]
        )
        return cls(
            Sides(of_cell, np.array([left[example], right[example]])),
            choices.signs[example] > 0,
            row,
            pair,
            interactions,
            slice(of_cell.shape[1] - len(crossed), of_cell.shape[1]),
            (texts["technique"].iloc[technique.argmin()], texts["style"].iloc[style.argmin()]),
        )

    @property
    def n_pairs(self) -> int:
        return int(self.pair.max()) + 1

    def weights(self, of_pair: np.ndarray) -> np.ndarray:
        return np.bincount(self.row, of_pair[self.pair])

    def scaling(self, weights: np.ndarray) -> np.ndarray:
        """One over each dummy's SD, or 0 for a constant one."""
        shares = self.sides.sums(weights) / weights.sum()
        sds = np.sqrt(shares * (1 - shares))
        return np.divide(1, sds, out=np.zeros_like(sds), where=sds > 0)

    def fit(
        self, weights: list[np.ndarray], penalty: float, start: np.ndarray | None = None
    ) -> np.ndarray:
        """A column for each of `weights`: the coefficients, and last the intercept."""
        return fit_l1(self.sides, self.outcome, np.column_stack(weights), penalty, start)


def _cross_validate(problem: _Problem, rng: np.random.Generator) -> tuple[float, float]:
    """The penalty with the least held-out log loss, and that loss."""
    weights = problem.weights(np.ones(problem.n_pairs))
    share = weights @ problem.outcome / weights.sum()
    slopes = problem.sides.sums(weights * (problem.outcome - share)) / weights.sum()
    # Just above the penalty at which the first coefficient leaves 0.
    largest = 1.01 * max(np.abs(slopes * problem.scaling(weights)).max(), 1e-3)
    fold_of = rng.permutation(problem.n_pairs) % FOLDS
    held = [problem.weights(fold_of == fold) for fold in range(min(FOLDS, problem.n_pairs))]
    seen = [weights - unseen for unseen in held]
    fits = before = np.zeros((len(slopes) + 1, 1))
    folds, rows = np.nonzero(held)
    counts, signs = np.array(held)[folds, rows], np.where(problem.outcome[rows], 1, -1)
    penalties, losses = largest * _PENALTY_RATIO ** np.arange(_MAX_PENALTIES), []
    for penalty in penalties:
        # Coefficients move nearly in step with the penalty, so the last move foretells the next.
        start = np.where(fits, fits + _PENALTY_RATIO * (fits - before), 0)
        fits, before = problem.fit(seen, penalty, start), fits
        surprise = np.logaddexp(0, -signs * problem.sides.margins(fits)[rows, folds])
        losses.append(counts @ surprise / weights.sum())
        if len(losses) - 1 - np.argmin(losses) >= _PATIENCE:
            break
    return float(penalties[np.argmin(losses)]), min(losses)


def _stability(
    problem: _Problem, penalty: float, fit: np.ndarray, bootstraps: int, rng: np.random.Generator
) -> np.ndarray:
    """How often each left interaction wins when pairs are resampled, at the chosen penalty."""
    wins, n = np.zeros(len(problem.interactions)), problem.n_pairs
    # Small batches stay in the processor's cache. The solver holds many arrays of coefficients.
    for size in batch_sizes(bootstraps, 2 * len(problem.outcome) + 20 * len(fit)):
        draws = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(size))
        found = problem.fit(list(map(problem.weights, draws)), penalty, fit)
        coefficients = found[problem.left_interactions]
        np.add.at(wins, coefficients.argmax(axis=0), coefficients.max(axis=0) > 0)
    return wins / bootstraps
