"""Check the leaderboard's intervals, rank ranges and winners against simulated truth.

python -m benchmarks.leaderboard_coverage [--studies N]
"""

import argparse
import sys

import numpy as np
import pandas as pd
from tqdm import tqdm

from analysis.conventions import SIGNIFICANCE
from analysis.judgments import prepare
from analysis.ranking.systems.leaderboard import leaderboard
from benchmarks.effects_coverage import verdict
from benchmarks.scratch import MISSED
from benchmarks.simulated_systems import Design, simulated

_WORLDS = {
    "even shares": Design(),
    "uneven shares": Design(uneven=0.7),
    "no ties, one taste": Design(tie_margin=0, taste_sd=0, side_sd=0),
    "strong tastes, 12 annotators": Design(taste_sd=0.7, annotators=12),
    "claims differ little": Design(claim_sd=0.3),
    "claims differ much, 10 votes": Design(claim_sd=1.5, votes=10),
    "three texts a system": Design(texts=3, text_sd=0.5),
    "12 systems, one vote": Design(systems=12, votes=1),
}
TARGETED = {
    f"{claims} claims, {name}": design._replace(claims=claims)
    for claims in (10, 100)
    for name, design in _WORLDS.items()
}
# Beyond what the intervals promise, or where the model's own interval is the wider.
OTHERS = {
    "3 claims": Design(claims=3),
    "10 claims, no variation at all": Design(claim_sd=0, taste_sd=0),
    "100 claims, 4 annotators who differ": Design(claims=100, annotators=4),
}
EQUAL = {
    f"{claims} claims, {systems} equal systems": Design(
        claims=claims, systems=systems, system_sd=0, claim_sd=1.5, votes=6
    )
    for claims in (2, 3, 5, 10, 100)
    for systems in (2, 4)
}


def checked(design: Design, seed: int) -> dict[str, float]:
    judgments, truth = simulated(design, np.random.default_rng(seed))
    tables = leaderboard(prepare(judgments)[0]).tables
    board = tables["leaderboard"].set_index("condition")
    truth = truth[board.index] - truth[board.index].mean()
    given = board["low"].notna()
    return {
        "coverage": truth.between(board["low"], board["high"])[given].mean(),
        "no_interval": 1 - given.mean(),
        "rank_covered": (-truth).rank().between(board["rank_low"], board["rank_high"]).mean(),
        "names_a_winner": board["rank_high"].iloc[0] == 1,
        "wrong_winner": board["rank_high"].iloc[0] == 1 and truth.iloc[0] < truth.max(),
        "any_head_to_head": (tables["head_to_head"]["p_adjusted"] < SIGNIFICANCE).any(),
    }


def measured(designs: dict[str, Design], studies: int) -> pd.DataFrame:
    rows = {}
    for name, design in designs.items():
        seeds = tqdm(range(studies), name, disable=None, leave=False)
        rows[name] = pd.DataFrame(checked(design, seed) for seed in seeds).mean()
    return pd.DataFrame(rows).T


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    studies = parser.parse_args().studies
    print(f"SIMULATED judgments, {studies} studies a row.")
    found = measured(TARGETED | OTHERS, studies).drop(columns="any_head_to_head")
    print(found.round(3).to_string(), flush=True)
    equal = measured(EQUAL, studies)[["names_a_winner", "any_head_to_head"]]
    print(equal.round(3).to_string())
    covered = found.loc[list(TARGETED), "coverage"].between(0.92, 0.98)
    return 0 if verdict("intervals cover 92% to 98%", covered.all()) else MISSED


if __name__ == "__main__":
    sys.exit(main())
