"""Check the effects model, the planner and the "settled" verdict against simulated truth.

python -m benchmarks.effects_coverage [--seeds N] [--only coverage|settled]
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from tqdm import tqdm

from analysis.design.adaptive.evidence import Text, weigh_evidence
from analysis.design.adaptive.proposals import propose_pairs
from analysis.design.adaptive.verdict import leader_verdict
from analysis.design.planning import Spreads, plan_study
from analysis.design.simulated_studies import World, recovery
from analysis.ranking.effects.leaders import NEGLIGIBLE

# Claims, techniques, styles, annotators, pairs each a claim, and the true spreads.
STUDIES = {
    "the paper's design": (3, 13, 10, 5, 170, Spreads()),
    "no interaction": (3, 13, 10, 5, 170, Spreads(interaction=0)),
    "strong interaction": (3, 13, 10, 5, 170, Spreads(interaction=0.45)),
    "a quarter of the pairs": (3, 13, 10, 5, 40, Spreads()),
    "a crowd of 500": (3, 13, 10, 500, 10, Spreads()),
    "a small grid": (3, 4, 3, 4, 15, Spreads()),
    "one claim": (1, 13, 10, 5, 170, Spreads()),
    "one claim, strong interaction": (1, 13, 10, 5, 170, Spreads(interaction=0.45)),
    "no technique or style effects": (3, 13, 10, 5, 170, Spreads(0, 0, 0, 0.6)),
}
SIDE = 0.2
# The settling trial: texts, the most pairs, and how many are judged between looks.
TEXTS, BUDGET, BATCH = 20, 600, 40


def coverage(seeds: int) -> None:
    rows = {}
    for name, (claims, techniques, styles, annotators, pairs, spreads) in STUDIES.items():
        design = {"claims": claims, "techniques": techniques, "styles": styles}
        results = []
        for seed in tqdm(range(seeds), name, disable=None, leave=False):
            rng = np.random.default_rng(seed)
            world = World.drawn(rng, **design, spreads=spreads, side=SIDE)
            results.append(recovery(world, world.study(annotators, pairs, rng)))
        plan = plan_study(
            **design, texts=techniques * styles, annotators=annotators, pairs=pairs, spreads=spreads
        )
        planned = {
            key: getattr(plan, key) for key in ("effect_margin", "text_margin", "rank_correlation")
        }
        rows[name] = pd.concat(
            [pd.DataFrame(results).mean(), pd.Series(planned).add_prefix("planned_")]
        )
    print(f"SIMULATED judgments, {seeds} studies a row. Target: effect_coverage 0.92 to 0.98.")
    print(pd.DataFrame(rows).T.round(3).to_string())


def first_settled(spreads: Spreads, seeds: int) -> Iterator[tuple[int, bool]]:
    """For each study that settles: after how many pairs, and whether the verdict was wrong."""
    for seed in tqdm(range(seeds), disable=None, leave=False):
        rng = np.random.default_rng(seed)
        world = World.drawn(rng, claims=1, techniques=5, styles=4, spreads=spreads)
        texts = [Text(*row[:4]) for row in world.texts.itertuples(index=False)]
        truth, judged = world.texts.set_index("text")["strength"], world.study(1, BATCH, rng)
        while len(judged) <= BUDGET:
            evidence = weigh_evidence(texts, judged, ["simulated"])
            if (verdict := leader_verdict(evidence, "1", "simulated")).settled:
                yield len(judged), truth.max() - truth[verdict.leader] > NEGLIGIBLE
                break
            pairs = np.array(propose_pairs(evidence, "1", BATCH, aim="best"))
            left, right = (truth.index.get_indexer(side) for side in pairs.T)
            judged = pd.concat([judged, world.judge(left, right, rng)])


def settled(seeds: int) -> None:
    stops = pd.DataFrame(first_settled(Spreads(), seeds), columns=["pairs", "wrong"])
    print(
        f"SIMULATED judgments of {TEXTS} texts, stopping at the first verdict of settled: "
        f"{len(stops)} of {seeds} studies settle within {BUDGET} pairs, after a median of "
        f"{stops['pairs'].median():.0f}. In {stops['wrong'].sum()} of them another text is truly "
        f"stronger by over {NEGLIGIBLE}."
    )


def main() -> None:
    checks = {"coverage": coverage, "settled": settled}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--only", choices=checks)
    options = parser.parse_args()
    for name in [options.only] if options.only else checks:
        checks[name](options.seeds)


if __name__ == "__main__":
    main()
