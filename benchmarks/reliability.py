"""Time a report: its reliability sections, and the whole of it.

    python -m benchmarks.reliability FILE [--only reliability|plain|full]

FILE is a CSV of judgments: a cnstudy export, or the paper's pilot data.
"""

import argparse
import os
import platform
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from analysis.report import build_report
from benchmarks.scratch import MISSED

PILOT_COLUMNS = {
    "evaluator_id": "annotator",
    "baseclaim_id": "claim",
    "kpi_id": "kpi",
    "left_narrative_id": "left",
    "right_narrative_id": "right",
    "left_rhetorical_id": "left_technique",
    "right_rhetorical_id": "right_technique",
    "left_style_id": "left_style",
    "right_style_id": "right_style",
}
FLAGS = ("left_chosen", "excluded")
PAPERS = ["consistency", "concordance"]
RELIABILITY = [*PAPERS, "split_half", "agreement", "position"]


def read_judgments(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(path, dtype=str, keep_default_na=False).rename(columns=PILOT_COLUMNS)
    truth = {"1": True, "true": True, "0": False, "false": False}
    for column in frame.columns.intersection(list(FLAGS)):
        frame[column] = [truth.get(cell.lower(), cell) for cell in frame[column]]
    return frame


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def plain_r(rows: pd.DataFrame, left_chosen: np.ndarray) -> float:
    winners = rows["left"].where(left_chosen, rows["right"])
    losers = rows["right"].where(left_chosen, rows["left"])
    scores = winners.value_counts().sub(losers.value_counts(), fill_value=0)
    return float(np.sign(winners.map(scores) - losers.map(scores)).mean())


def plain_ranks(rows: pd.DataFrame) -> pd.DataFrame:
    strengths = {}
    for annotator, own in rows.groupby("annotator"):
        left, right = (pd.get_dummies(own[side], dtype=float) for side in ("left", "right"))
        coding = left.sub(right, fill_value=0)
        model = LogisticRegression(fit_intercept=False, tol=1e-8).fit(coding, own["left_chosen"])
        strengths[annotator] = pd.Series(model.coef_[0], coding.columns)
    return pd.DataFrame(strengths).dropna().rank()


def plain_w(ranks: pd.DataFrame) -> float:
    n, m = ranks.shape
    return float(12 * ranks.sum(axis=1).var(ddof=0) * n / (m**2 * (n**3 - n)))


def plain_loop(judgments: pd.DataFrame) -> pd.DataFrame:
    """The paper's two statistics and their tests, as a notebook would write them."""
    rng, results = np.random.default_rng(0), []
    for _, rows in judgments.groupby(["annotator", "claim", "kpi"]):
        chosen = rows["left_chosen"].to_numpy(dtype=bool)
        r = plain_r(rows, chosen)
        results.append(
            ("r", r, sum(plain_r(rows, rng.permutation(chosen)) >= r for _ in range(1000)))
        )
    for _, rows in judgments.groupby(["claim", "kpi"]):
        ranks = plain_ranks(rows)
        w = plain_w(ranks)
        results.append(
            ("w", w, sum(plain_w(ranks.apply(rng.permutation)) >= w for _ in range(500)))
        )
    return pd.DataFrame(results, columns=["statistic", "value", "shuffles_as_high"])


def reliability(judgments: pd.DataFrame) -> bool:
    met = True
    for sections in (PAPERS, RELIABILITY):
        seconds = median_seconds(partial(build_report, judgments, sections))
        print(f"{', '.join(sections)}: {seconds:.2f} s, the median of 5 (target: under 1 s)")
        met &= seconds < 1
    return met


def plain(judgments: pd.DataFrame) -> bool:
    ours = median_seconds(lambda: build_report(judgments, PAPERS))
    start = time.perf_counter()
    means = plain_loop(judgments).groupby("statistic")["value"].mean()
    seconds, report = time.perf_counter() - start, build_report(judgments, PAPERS)
    assert report.consistency is not None
    assert report.concordance is not None
    np.testing.assert_allclose(
        means, [report.consistency["r"].mean(), report.concordance["w"].mean()], atol=1e-3
    )
    print(
        f"A plain pandas loop: {seconds:.1f} s, or {seconds / ours:.0f} times as long (target: 20)"
    )
    return seconds / ours >= 20


def whole_report(judgments: pd.DataFrame) -> float:
    return median_seconds(lambda: build_report(judgments).to_document(), repeats=1)


def full(judgments: pd.DataFrame) -> bool:
    seconds = whole_report(judgments)
    print(f"The full report with its figures: {seconds:.1f} s (target: under 30 s)")
    return seconds < 30


def main() -> int:
    benchmarks = {run.__name__: run for run in (reliability, plain, full)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--only", choices=benchmarks)
    options = parser.parse_args()
    try:
        judgments = read_judgments(options.file)
        build_report(judgments, [])
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(f"{len(judgments):,} judgments; {os.cpu_count()} cores, {platform.machine()}")
    met = [benchmarks[name](judgments) for name in ([options.only] if options.only else benchmarks)]
    return 0 if all(met) else MISSED


if __name__ == "__main__":
    sys.exit(main())
