"""Check a rating study's intervals against simulated truth, and time a large report.

python -m benchmarks.ratings_coverage [--studies N] [--ratings N]
"""

import argparse
import sys
import time

import numpy as np
import pandas as pd
from tqdm import tqdm

from analysis.conventions import SIGNIFICANCE
from analysis.ratings.agreement import rating_agreement
from analysis.ratings.means import mean_ratings
from analysis.ratings.rows import prepare
from analysis.ratings.simulated import World, simulated
from analysis.ratings.texts import text_means
from analysis.scale_report import build_ratings_report
from analysis.threads import one_thread
from benchmarks.effects_coverage import verdict
from benchmarks.scratch import MISSED

TARGETED = {
    "12 annotators, 20 claims": World(),
    "a crowd, 60 claims": World(annotators=90, claims=60),
    "one rating a text": World(ratings_per_text=1, claims=40),
    "two texts each": World(annotators=90),
    "uneven shares": World(annotators=30, claims=40, uneven=1),
    "strong tastes": World(taste_sd=0.6, texts=3),
    "claims differ much": World(claim_sd=0.8, fit_sd=0.6, claims=10, texts=3),
    "near the ceiling": World(means=(4.2, 4.6, 5.0)),
    "one condition each": World(annotators=30, between=True),
}
# With this few, an interval should be too wide sooner than too narrow.
FEW = {
    "2 annotators": World(annotators=2, ratings_per_text=2),
    "3 annotators": World(annotators=3),
    "3 annotators, strong tastes": World(annotators=3, taste_sd=0.6, claims=50),
    "5 annotators": World(annotators=5),
    "3 claims": World(claims=3, texts=4),
    "3 claims that differ much": World(claims=3, texts=8, claim_sd=0.8, fit_sd=0.6),
    "4 annotators, 4 claims": World(annotators=4, claims=4, texts=2),
}
# Here chance did not decide who rates what, which the intervals do not promise to survive.
OTHERS = {"the generous rate one condition": World(sorting=1, offset_sd=0.7, claims=40)}
SECONDS = 10


def checked(world: World, seed: int) -> dict[str, float]:
    ratings, truth = simulated(world, np.random.default_rng(seed))
    rows, _ = prepare(ratings)
    tables = {**mean_ratings(rows).tables, **text_means(rows).tables}
    means, gaps, texts = (tables[key] for key in ("ratings", "rating_differences", "text_ratings"))
    true_gaps = gaps["condition"].map(truth) - gaps["other"].map(truth)
    true_texts = texts["text"].astype(int).map(ratings.groupby("text")["true_mean"].first())
    return {
        "means": _covered(means["condition"].map(truth), means),
        "differences": _covered(true_gaps, gaps),
        "texts": _covered(true_texts, texts),
        "no_interval": means["low"].isna().mean(),
    }


def false_difference(world: World, seed: int) -> bool:
    equal = world._replace(means=(world.means[1],) * len(world.means))
    rows, _ = prepare(simulated(equal, np.random.default_rng(seed))[0])
    return bool((mean_ratings(rows).tables["rating_differences"].p_adjusted < SIGNIFICANCE).any())


def agreement_covered(world: World, studies: int) -> dict[str, float]:
    """The truth is the figure of one very large study."""

    def figures(of: World, seed: int) -> pd.DataFrame:
        rows, _ = prepare(simulated(of, np.random.default_rng(seed))[0])
        return rating_agreement(rows).tables["rating_agreement"]

    truth = figures(world._replace(claims=10_000, texts=1, annotators=3000), studies).iloc[0]
    found = pd.concat(figures(world, seed) for seed in range(studies))
    return {
        name: (
            (found[f"{name}_low"] <= truth[name]) & (truth[name] <= found[f"{name}_high"])
        ).mean()
        for name in ("alpha", "icc")
    }


def _covered(truth: pd.Series, table: pd.DataFrame) -> float:
    return truth.between(table["low"], table["high"])[table["low"].notna()].mean()


def seconds_for(ratings: int) -> float:
    world = World(means=(3, 3.2, 3.4, 3.6), claims=ratings // 20, ratings_per_text=5)
    frame, _ = simulated(world._replace(annotators=ratings // 50), np.random.default_rng())
    start = time.perf_counter()
    build_ratings_report(frame).to_document()
    return time.perf_counter() - start


@one_thread()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--ratings", type=int, default=100_000)
    options = parser.parse_args()
    seconds = seconds_for(options.ratings)
    print(f"SIMULATED ratings. The report of {options.ratings:,} took {seconds:.1f} s.")
    rows = {}
    for name, world in (TARGETED | FEW | OTHERS).items():
        seeds = tqdm(range(options.studies), name, disable=None, leave=False)
        rows[name] = pd.DataFrame(
            checked(world, seed) | {"false_difference": false_difference(world, seed)}
            for seed in seeds
        ).mean()
    found = pd.DataFrame(rows).T
    print(f"Coverage in {options.studies} studies a row.\n{found.round(3).to_string()}", flush=True)
    worlds = {name: TARGETED[name] for name in list(TARGETED)[:2]} | {
        "3 annotators": FEW["3 annotators"]
    }
    agreement = {name: agreement_covered(world, options.studies) for name, world in worlds.items()}
    print("Agreement's intervals take the annotators as given. Coverage of all people's figure:")
    print(pd.DataFrame(agreement).T.round(3).to_string())
    usual, few = (found.loc[list(group), ["means", "differences"]] for group in (TARGETED, FEW))
    met = [
        verdict(f"the report takes under {SECONDS} s", seconds < SECONDS),
        verdict("intervals cover 92% to 98%", usual.stack().between(0.92, 0.98).all()),
        verdict("with few annotators or claims, at least 92%", (few >= 0.92).all(axis=None)),
    ]
    return 0 if all(met) else MISSED


if __name__ == "__main__":
    sys.exit(main())
