"""Compare adaptive allocation with random pairs, on simulated judgments of 130 texts.

    python -m benchmarks.allocation [--seeds N] [--world effects|none]

Adaptive arms run as a study does: a balanced share first, then batches from `propose_pairs`, with
the last batch still out while the next is chosen. No pair is asked twice. Regret is the true best
strength minus that of the text ranked first.
"""

import argparse
import math
import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats
from tqdm import tqdm

from analysis.design.adaptive.evidence import Text, weigh_evidence
from analysis.design.adaptive.fixed_share import fixed_pairs
from analysis.design.adaptive.proposals import propose_pairs
from analysis.design.designs import disjoint_design
from analysis.design.planning import Spreads
from analysis.design.simulated_studies import World
from analysis.report import build_report
from benchmarks.scratch import MISSED

CLAIM, KPI = "1", "simulated"
BATCH = 20
BASELINE = "random, Bradley-Terry", 850
# The second world's texts differ as much as the first's, but not by technique or style.
WORLDS = {
    "effects": Spreads(0.45, 0.45, 0, 0.6),
    "none": Spreads(0, 0, 0, math.hypot(0.45, 0.45, 0.6)),
}
TARGETS = {"regret": ("adaptive for the best five", 280), "spearman": ("adaptive for ranking", 600)}


def texts_of(world: World) -> list[Text]:
    columns = world.texts[["claim", "text", "technique", "style"]]
    return [Text(*row) for row in columns.itertuples(index=False)]


def balanced(world: World, pairs: int, rng: np.random.Generator) -> pd.DataFrame:
    design = disjoint_design(len(world.texts), 1, pairs, int(rng.integers(2**32)), CLAIM)
    left, right = np.array([(showing.left, showing.right) for showing in design]).T
    return world.judge(left, right, rng)


def at_random(world: World, pairs: int, rng: np.random.Generator) -> pd.DataFrame:
    every = np.column_stack(np.triu_indices(len(world.texts), 1))
    left, right = rng.permuted(rng.choice(every, pairs, replace=False), axis=1).T
    return world.judge(left, right, rng)


def adaptive(world: World, pairs: int, aim: str, rng: np.random.Generator) -> pd.DataFrame:
    texts, ids = texts_of(world), pd.Index(world.texts["text"])
    judged = balanced(world, fixed_pairs(pairs), rng)
    asked = list(zip(judged["left"], judged["right"], strict=True))
    out: list[tuple[str, str]] = []
    while len(judged) < pairs:
        evidence = weigh_evidence(texts, judged, [KPI])
        size = min(BATCH, pairs - len(asked))
        batch = propose_pairs(evidence, CLAIM, size, aim=aim, pending=out, avoid=asked)
        if out:
            left, right = (ids.get_indexer(pd.Index(side)) for side in zip(*out, strict=True))
            judged = pd.concat([judged, world.judge(left, right, rng).assign(pair_type="adaptive")])
        asked += batch
        out = batch
    return judged


def by_effects_model(world: World, judged: pd.DataFrame) -> pd.Series:
    evidence = weigh_evidence(texts_of(world), judged, [KPI])
    return pd.Series(evidence.fits[KPI].strengths, evidence.layout.texts["text"])


def by_bradley_terry(judged: pd.DataFrame) -> pd.Series:
    rankings = build_report(judged, ["rankings"]).rankings
    assert rankings is not None
    return rankings.set_index("text")["strength"]


def trial(spreads: Spreads, seed: int) -> Iterator[tuple[str, int, int, float, float]]:
    rng = np.random.default_rng(seed)
    world = World.drawn(rng, claims=1, spreads=spreads)
    judged = at_random(world, BASELINE[1], rng)
    estimates = {BASELINE: by_bradley_terry(judged)}
    estimates["balanced, Bradley-Terry", 850] = by_bradley_terry(balanced(world, 850, rng))
    for pairs in (850, 600, 280):
        estimates["random, effects model", pairs] = by_effects_model(world, judged[:pairs])
    for (name, pairs), aim in zip(TARGETS.values(), ("best", "ranking"), strict=True):
        estimates[name, pairs] = by_effects_model(world, adaptive(world, pairs, aim, rng))
    truth = world.texts.set_index("text")["strength"]
    for (name, pairs), strengths in estimates.items():
        spearman = stats.spearmanr(strengths.reindex(truth.index, fill_value=0), truth).statistic
        yield name, pairs, seed, spearman, truth.max() - truth[strengths.idxmax()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--world", choices=WORLDS, help="default: both")
    options = parser.parse_args()
    missed = False
    for name in [options.world] if options.world else WORLDS:
        seeds = tqdm(range(options.seeds), name, disable=None, leave=False)
        rows = [row for seed in seeds for row in trial(WORLDS[name], seed)]
        results = pd.DataFrame(rows, columns=["design", "pairs", "seed", "spearman", "regret"])
        arms = results.set_index("seed").groupby(["design", "pairs"], sort=False)
        print(f"\nSIMULATED judgments, {options.seeds} seeds, {WORLDS[name]}")
        print(arms.agg(["mean", "sem"]).round(3).to_string())
        for measure, arm in TARGETS.items() if name == "effects" else ():
            gap = arms.get_group(arm)[measure] - arms.get_group(BASELINE)[measure]
            met = gap.mean() <= 0 if measure == "regret" else gap.mean() >= 0
            missed |= not met
            print(
                f"Target {'met' if met else 'MISSED'}: {measure} from {arm[1]} adaptive pairs less "
                f"that from {BASELINE[1]} random ones is {gap.mean():+.3f} (SE {gap.sem():.3f})."
            )
    return MISSED if missed else 0


if __name__ == "__main__":
    sys.exit(main())
