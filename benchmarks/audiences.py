"""How often the audiences' test finds a difference between groups, and how long a split takes.

    python -m benchmarks.audiences [--studies N] [--people N]

The studies are simulated: see simulated_audiences.py. Where the groups' true results are the same,
the test should find a difference in 5% of them.
"""

import argparse
import sys
import time

import numpy as np
import pandas as pd

from analysis.audiences.splitting import audience_tests
from analysis.conventions import SIGNIFICANCE
from analysis.inference.resampling import random_stream
from analysis.sections.audiences.audiences import SECTION, main_split
from analysis.sections.audiences.people import numbered
from analysis.threads import one_thread
from benchmarks.scratch import MISSED
from benchmarks.simulated_audiences import KINDS, Crowd, Study

MOST_FALSE = 0.08
MOST_SECONDS = 15
ALIKE = {
    "60 people": Crowd(60),
    "200 people": Crowd(200),
    "noisy few": Crowd(200, noisy=2),
    "busy few": Crowd(200, busy=4),
}
DIFFERENT = {"a real gap": Crowd(200, gap=1)}


def finds_a_difference(study: Study, seed: int = 0) -> bool:
    """As the section does, but without each group's figures."""
    data = study.builder(study.rows, (), background=study.background)._data_for(SECTION)
    rows, found = numbered(data)
    tests = audience_tests(main_split(data, rows), found, seed)
    return bool((tests["p_adjusted"] < SIGNIFICANCE).any())


def share_found(kind: str, crowd: Crowd, studies: int) -> float:
    rng = random_stream(0, kind, repr(crowd))
    return float(np.mean([finds_a_difference(KINDS[kind](crowd, rng), n) for n in range(studies)]))


def seconds(kind: str, people: int) -> float:
    """For three questions. One has a real gap, so its shuffles cannot stop early."""
    rng = random_stream(0, kind)
    study = KINDS[kind](Crowd(people, gap=1), rng)
    others = {"Age": rng.integers(5, size=people), "Voter": rng.integers(2, size=people)}
    builder = study.builder(study.rows, (), background=study.background.assign(**others))
    if kind in ("leaderboard", "effects", "strengths"):
        # Other sections have made this fit by then.
        builder._data_for(SECTION).fits()
    start = time.process_time()
    builder.compute("participants")
    builder.compute("audiences")
    return time.process_time() - start


@one_thread()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"by default all: {'; '.join(KINDS)}")
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--people", type=int, default=26_000)
    options = parser.parse_args()
    print(f"Share of {options.studies:,} simulated studies with a difference found")
    print(f"(target: at most {MOST_FALSE:.0%} without a real gap), and processor seconds for")
    print(f"{options.people:,} people (target: at most {MOST_SECONDS})")
    rows = {}
    for kind in options.kinds or KINDS:
        crowds = (ALIKE | DIFFERENT).items()
        rows[kind] = {name: share_found(kind, crowd, options.studies) for name, crowd in crowds}
        rows[kind]["seconds"] = seconds(kind, options.people)
    table = pd.DataFrame(rows).T
    print(table.to_string(formatters={"seconds": "{:.1f}".format}, float_format="{:.1%}".format))
    missed = (table[list(ALIKE)] > MOST_FALSE).any(axis=1) | (table["seconds"] > MOST_SECONDS)
    for kind in table.index[missed]:
        print(f"MISSED: {kind}")
    return MISSED if missed.any() else 0


if __name__ == "__main__":
    sys.exit(main())
