"""How refinement went for each theme of claims: the paper's Figures 2 to 4 and Table 2."""

import numpy as np
import pandas as pd

from analysis.evaluation.frames import checked
from analysis.inference.rank_tests import compare_groups
from analysis.inference.resampling import random_stream
from analysis.judgments import natural_key
from analysis.results import Result, Warnings

TOP_SCORES = 5
WINDOW = 3
SHUFFLES = 1000

COLUMNS = {
    "curves": ("kpi", "theme", "iteration", "n", "mean", "sd"),
    "peaks": ("kpi", "theme", "claim", "iterations", "top_scores", "peak"),
    "deltas": ("kpi", "theme", "claim", "best_iteration", "delta", "chance_delta"),
    "theme_tests": ("kpi", "measure", "n_themes", "n", "h", "p"),
    "theme_pairs": ("kpi", "measure", "theme", "other_theme", "p_holm"),
}
# What each test ranks. The first is the paper's, and counts every claim several times.
MEASURES = {"top_scores": "top scores", "peak": "one peak a claim", "delta": "deltas"}


def by_theme(
    scores: pd.DataFrame, *, top: int = TOP_SCORES, window: int = WINDOW, seed: int = 0
) -> Result:
    """From rows of `kpi, claim, theme, iteration, score`. Iterations count from 1.

    Claims with an empty theme are described, and left out of the tests.
    """
    if min(top, window) < 1:
        raise ValueError("The number of top scores and the window must each be at least 1.")
    frame = checked(scores, ["kpi", "claim", "theme"], ["iteration", "score"])
    warnings = Warnings()
    if frame.empty:
        warnings.add("There are no iterations to analyse.")
    rows: dict[str, list[tuple[object, ...]]] = {key: [] for key in COLUMNS}
    for kpi in frame["kpi"].unique():
        of_kpi = frame[frame["kpi"] == kpi]
        if of_kpi.duplicated(["claim", "iteration"]).any():
            raise ValueError(f"A claim has an iteration of {kpi} twice. Give one run at a time.")
        ranked: dict[str, dict[str, list[float]]] = {measure: {} for measure in MEASURES}
        for theme in sorted(of_kpi["theme"].unique(), key=natural_key):
            of_theme = of_kpi[of_kpi["theme"] == theme]
            rows["curves"] += [(kpi, theme, *point) for point in _curve(of_theme, warnings)]
            for claim, own in of_theme.groupby("claim", sort=False):
                place = {"claim": str(claim), "kpi": kpi}
                curve = _whole_curve(own, **place)
                best = _top_scores(curve, top, warnings, **place)
                peak = float(np.mean(best))
                best_iteration, delta, chance = _delta(curve, window, seed, warnings, **place)
                rows["peaks"].append((kpi, theme, claim, len(curve), best, peak))
                rows["deltas"].append((kpi, theme, claim, best_iteration, delta, chance))
                if not theme:
                    warnings.add("Claims with no theme are left out of the tests.", **place)
                    continue
                found = {"top_scores": best, "peak": [peak], "delta": [delta]}
                for measure, values in found.items():
                    ranked[measure].setdefault(theme, []).extend(filter(np.isfinite, values))
        for measure, groups in ranked.items():
            test = compare_groups(groups, "holm", "theme")
            sizes = [len(values) for values in groups.values() if values]
            rows["theme_tests"].append((kpi, measure, len(sizes), sum(sizes), test.h, test.p))
            rows["theme_pairs"] += [(kpi, measure, *pair) for pair in test.pairs]
            if test.reason:
                message = f"Themes are not compared on {MEASURES[measure]}: {test.reason}."
                warnings.add(message, kpi=kpi)
            elif measure != "top_scores" and min(sizes) < 5:
                warnings.add(
                    "Where a theme has under five claims, tests on one figure a claim are "
                    "approximate, and can miss a real difference."
                )
    tables = {key: pd.DataFrame(rows[key], columns=columns) for key, columns in COLUMNS.items()}
    return Result(tables, warnings.lines())


def deltas(curves: np.ndarray, window: int = WINDOW) -> np.ndarray:
    """For each row: the mean of the window that ends at its first maximum, minus its first window.

    A maximum too early for a whole window has the iterations up to it.
    """
    ends = curves.argmax(axis=1)[:, None]
    steps = np.arange(curves.shape[1])
    inside = (steps <= ends) & (steps > ends - window)
    return (curves * inside).sum(axis=1) / inside.sum(axis=1) - curves[:, :window].mean(axis=1)


def _curve(scores: pd.DataFrame, warnings: Warnings) -> list[tuple[int, int, float, float]]:
    points = scores.groupby("iteration")["score"].agg(["size", "mean", "std"]).reset_index()
    if (points["size"] == 1).any():
        warnings.add("A curve has no SD where only one of its generators was still going.")
    return [(int(step), int(n), mean, sd) for step, n, mean, sd in points.to_numpy()]


def _whole_curve(own: pd.DataFrame, claim: str, kpi: str) -> np.ndarray:
    own = own.sort_values("iteration")
    if own["iteration"].tolist() != list(range(1, len(own) + 1)) or own["score"].isna().any():
        raise ValueError(
            f"Claim {claim}, {kpi} needs one theme, and a score for each iteration from 1 on."
        )
    return own["score"].to_numpy()


def _top_scores(curve: np.ndarray, top: int, warnings: Warnings, **place: str) -> list[float]:
    if len(curve) < top:
        warnings.add(f"With under {top} iterations, a peak is the mean of them all.", **place)
    return sorted(curve.tolist(), reverse=True)[:top]


def _delta(
    curve: np.ndarray, window: int, seed: int, warnings: Warnings, **place: str
) -> tuple[int, float, float]:
    """The best iteration, the delta, and the mean delta of the same scores in random order."""
    best = int(curve.argmax()) + 1
    if len(curve) < window:
        warnings.add(f"A delta needs at least {window} iterations.", **place)
        return best, np.nan, np.nan
    if best < window:
        warnings.add(
            f"Where the maximum came before iteration {window}, its window is shorter, so a "
            "decline after it shows as a positive delta.",
            **place,
        )
    rng = random_stream(seed, "delta", *place.values())
    shuffled = rng.permuted(np.tile(curve, (SHUFFLES, 1)), axis=1)
    return best, float(deltas(curve[None], window)[0]), float(deltas(shuffled, window).mean())
