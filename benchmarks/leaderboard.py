"""Time the leaderboard with its intervals beside Evalica's Bradley-Terry with 1,000 resamples.

python -m benchmarks.leaderboard [--llmfao FILE] [--votes N] [--resamples N] [--turns N]

Both start from the votes in memory, and use one thread. Ours includes checking the rows, rank
ranges and the head-to-head table. Evalica has its quickest settings: its Rust solver, and
percentile intervals, since its default, BCa, adds a fit for every vote.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import evalica
import numpy as np
import pandas as pd

from analysis.judgments import prepare
from analysis.ranking.systems.leaderboard import leaderboard
from analysis.threads import one_thread
from benchmarks.effects_coverage import verdict
from benchmarks.scratch import MISSED
from benchmarks.simulated_systems import Design, simulated

RESAMPLES = 1000
_SYSTEMS = 50
_WINNERS = {1.0: evalica.Winner.X, 0.0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}


def llmfao(path: Path) -> pd.DataFrame:
    votes = pd.read_csv(path, dtype=str)
    return votes.rename(columns={"worker": "annotator", "prompt": "claim"}).assign(
        kpi="quality",
        left_condition=votes["left"],
        right_condition=votes["right"],
        left_chosen=votes["winner"].map({"left": 1, "right": 0, "tie": 0.5}),
    )


def crowd(n: int) -> pd.DataFrame:
    """500 votes a claim, and 100 an annotator."""
    votes = 500 / (_SYSTEMS * (_SYSTEMS - 1) / 2)
    design = Design(n // 500, _SYSTEMS, n // 100, votes, uneven=0.5)
    return simulated(design, np.random.default_rng(0))[0]


def timed(work: Callable[[], pd.Series]) -> tuple[float, pd.Series]:
    start = time.perf_counter()
    strengths = work()
    return time.perf_counter() - start, strengths


def compare(name: str, judgments: pd.DataFrame, resamples: int, turns: int) -> bool:
    xs, ys = (list(judgments[f"{side}_condition"]) for side in ("left", "right"))
    winners = [_WINNERS[share] for share in judgments["left_chosen"]]

    def ours() -> pd.Series:
        table = leaderboard(prepare(judgments)[0]).tables["leaderboard"]
        return table.set_index("condition")["strength"]

    def theirs(n: int) -> pd.Series:
        options = {"n_resamples": n, "bootstrap_method": "percentile", "random_state": 0}
        found = evalica.bootstrap(evalica.bradley_terry, xs, ys, winners, solver="pyo3", **options)
        return np.log(found.result.scores) - np.log(found.result.scores).mean()

    own, peer = [], []
    for _ in range(turns):
        seconds, strengths = timed(ours)
        own.append(seconds)
        seconds, expected = timed(lambda: theirs(resamples))
        if resamples < RESAMPLES:
            # Only the resamples are scaled up, and not what Evalica does once.
            each = (seconds - timed(lambda: theirs(2))[0]) / (resamples - 2)
            seconds += each * (RESAMPLES - resamples)
        peer.append(seconds)
    scaled = f", scaled up from {resamples} resamples" * (resamples < RESAMPLES)
    print(
        f"{name}, {len(judgments):,} votes: cnstudy {median(own):.2f} s; Evalica "
        f"{evalica.__version__} {median(peer):.2f} s{scaled}. Medians of {turns}. The strengths "
        f"differ by at most {(strengths - expected).abs().max():.4f}."
    )
    return verdict(f"no slower than Evalica on {name}", median(own) <= median(peer))


@one_thread()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llmfao", type=Path, help="crowd-comparisons.csv of LLMFAO")
    parser.add_argument("--votes", type=int, default=1_000_000)
    parser.add_argument("--resamples", type=int, default=12, help="on the simulated votes; from 3")
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    met = []
    if options.llmfao:
        met.append(compare("LLMFAO", llmfao(options.llmfao), RESAMPLES, options.turns))
    met.append(compare("a SIMULATED crowd", crowd(options.votes), options.resamples, options.turns))
    return 0 if all(met) else MISSED


if __name__ == "__main__":
    sys.exit(main())
