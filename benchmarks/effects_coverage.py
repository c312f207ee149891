"""Check the effects model, the planner and the "settled" verdict against simulated truth.

python -m benchmarks.effects_coverage [--seeds N] [--only coverage|library|settled]
"""

import argparse
import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from analysis.conventions import Z_95
from analysis.design.adaptive.evidence import Text, weigh_evidence
from analysis.design.adaptive.proposals import propose_pairs
from analysis.design.adaptive.verdict import leader_verdict
from analysis.design.planning import ONE_TASTE, TYPICAL, TYPICAL_TASTES, Spreads, Tastes, plan_study
from analysis.design.simulated_studies import World, recovery
from analysis.judgments import prepare
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.leaders import NEGLIGIBLE
from analysis.ranking.effects.model import fit_effects
from benchmarks.scratch import MISSED

NO_EFFECTS = Spreads(0, 0, 0, 0.6)
# Annotators differ in technique, style and side, and claims in technique, but in nothing else.
PLAIN_TASTES = Tastes(0.37, 0.28, 0.3, text=0, claim_technique=0.25, claim_style=0)


class Design(NamedTuple):
    claims: int = 3
    techniques: int = 13
    styles: int = 10
    annotators: int = 5
    # For each annotator and claim.
    pairs: int = 170
    spreads: Spreads = TYPICAL
    tastes: Tastes = TYPICAL_TASTES
    # Added to the first technique and to the first style.
    planted: float = 0
    # Of the seeds, since a crowd's fit takes long.
    share: float = 1


STUDIES = {
    "no effects": Design(spreads=NO_EFFECTS),
    "no effects, plain tastes": Design(spreads=NO_EFFECTS, tastes=PLAIN_TASTES),
    "the paper's design": Design(),
    "plain tastes": Design(tastes=PLAIN_TASTES),
    "one taste": Design(tastes=ONE_TASTE),
    "a planted winner": Design(planted=1.5),
    "strong interaction": Design(spreads=Spreads(interaction=0.45)),
    "a quarter of the pairs": Design(pairs=40),
    "a small grid": Design(techniques=4, styles=3, annotators=4, pairs=15),
    "a crowd of 2,000": Design(annotators=2000, pairs=2, share=0.25),
    "one claim": Design(claims=1),
}
SIDE = 0.2
# The settling trial: texts, the most pairs, and how many are judged between looks.
TEXTS, BUDGET, BATCH, ANNOTATORS = 20, 600, 40, 20
PILOT_TEXTS, REFINED_TEXTS, LINKS = 130, 8, 20
PLANNED = ("effect_margin", "text_margin", "rank_correlation")


def simulated(design: Design, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    grid = {name: getattr(design, name) for name in ("claims", "techniques", "styles")}
    # With one claim, a finding describes that claim.
    tastes = design.tastes
    tastes = tastes if design.claims > 1 else replace(tastes, claim_technique=0, claim_style=0)
    world = World.drawn(rng, **grid, spreads=design.spreads, side=SIDE, tastes=tastes)
    lift = design.planted * (world.texts[["technique", "style"]] == "1").sum(axis=1)
    world.texts[["effect", "strength"]] += lift.to_numpy()[:, None]
    plan = plan_study(
        **grid,
        texts=design.techniques * design.styles,
        annotators=design.annotators,
        pairs=design.pairs,
        spreads=design.spreads,
        tastes=tastes,
    )
    planned = {f"planned_{key}": getattr(plan, key) for key in PLANNED}
    return recovery(world, world.study(design.annotators, design.pairs, rng)) | planned


def coverage(seeds: int) -> bool:
    rows = {}
    for name, design in STUDIES.items():
        some = tqdm(range(math.ceil(seeds * design.share)), name, disable=None, leave=False)
        rows[name] = pd.DataFrame(simulated(design, seed) for seed in some).mean()
    found = pd.DataFrame(rows).T
    print(f"SIMULATED judgments, {seeds} studies a row, and a quarter as many of the crowd.")
    print(found.round(3).to_string())
    null, real = found.iloc[:2], found.loc[["the paper's design", "plain tastes"]]
    targets = {
        "with no effects, at most 10% name a leader": null["leader_above_chance"] <= 0.1,
        "intervals cover 92% to 98%": real["effect_coverage"].between(0.92, 0.98),
        "the leader's covers at least 90%": real["leader_coverage"] >= 0.9,
    }
    met = [verdict(target, rows.all()) for target, rows in targets.items()]
    return all(met)


def linked_sources(rng: np.random.Generator, gap: float, sd: float) -> dict[str, float]:
    """A pilot, then refined texts among themselves, then a few links: as the library fits them."""
    source = np.repeat([0, 1], [PILOT_TEXTS, REFINED_TEXTS])
    texts = pd.DataFrame({"claim": "1", "text": np.arange(len(source)).astype(str)})
    texts = texts.assign(technique="", style="", source=source.astype(str))
    truth = gap * source + rng.normal(0, sd, len(source))
    pilot, refined = np.flatnonzero(source == 0), np.flatnonzero(source == 1)
    pairs = [rng.choice(pilot, 2, replace=False) for _ in range(6 * PILOT_TEXTS)]
    pairs += [rng.choice(refined, 2, replace=False) for _ in range(6 * REFINED_TEXTS)]
    pairs += [rng.permutation([rng.choice(pilot), rng.choice(refined)]) for _ in range(LINKS)]
    world = World(texts.assign(strength=truth), SIDE, TYPICAL_TASTES, int(rng.integers(2**32)))
    left, right = np.array(pairs).T
    judged = world.judge(left, right, rng, annotators=rng.integers(5, size=len(left)))
    layout = Layout(texts)
    fit = fit_effects(layout, layout.comparisons(prepare(judged)[0]))
    strengths, variances = fit.centred(np.zeros(len(texts), dtype=int))
    covered = abs(strengths - (truth - truth.mean())) <= Z_95 * np.sqrt(variances)
    leader = strengths.argmax()
    return {
        "coverage": covered.mean(),
        "refined_coverage": covered[refined].mean(),
        "gap": strengths[refined].mean() - strengths[pilot].mean(),
        "leader": strengths[leader],
        "true_leader": truth[leader] - truth.mean(),
    }


def library(seeds: int) -> bool:
    rows = {}
    for gap, sd in (1.0, 0.6), (1.0, 0.2), (0.0, 0.6):
        studies = (linked_sources(np.random.default_rng(seed), gap, sd) for seed in range(seeds))
        rows[f"true gap {gap}, text SD {sd}"] = pd.DataFrame(studies).mean()
    found = pd.DataFrame(rows).T
    print(f"SIMULATED judgments, {seeds} libraries a row, with {LINKS} links between sources.")
    print(found.round(3).to_string())
    covered = found[["coverage", "refined_coverage"]] >= 0.9
    return verdict("the library's intervals cover at least 90%", covered.all(axis=None))


def verdict(target: str, met: bool) -> bool:
    print(f"Target {'met' if met else 'MISSED'}: {target}.")
    return bool(met)


def first_settled(spreads: Spreads, seeds: int) -> Iterator[tuple[int, bool]]:
    """For each study that settles: after how many pairs, and whether the verdict was wrong."""
    for seed in tqdm(range(seeds), disable=None, leave=False):
        rng = np.random.default_rng(seed)
        world = World.drawn(
            rng, claims=1, techniques=5, styles=4, spreads=spreads, tastes=TYPICAL_TASTES
        )
        texts = [Text(*row[:4]) for row in world.texts.itertuples(index=False)]
        truth = world.texts.set_index("text")["strength"]
        judged = world.study(ANNOTATORS, BATCH // ANNOTATORS, rng)
        while len(judged) <= BUDGET:
            evidence = weigh_evidence(texts, judged, ["simulated"])
            if (verdict := leader_verdict(evidence, "1", "simulated")).settled:
                yield len(judged), truth.max() - truth[verdict.leader] > NEGLIGIBLE
                break
            pairs = np.array(propose_pairs(evidence, "1", BATCH, aim="best"))
            left, right = (truth.index.get_indexer(side) for side in pairs.T)
            who = np.arange(len(left)) % ANNOTATORS + 1
            judged = pd.concat([judged, world.judge(left, right, rng, annotators=who)])


def settled(seeds: int) -> bool:
    stops = pd.DataFrame(first_settled(Spreads(), seeds), columns=["pairs", "wrong"])
    print(
        f"SIMULATED judgments of {TEXTS} texts by {ANNOTATORS} annotators, stopping once settled: "
        f"{len(stops)} of {seeds} studies settle within {BUDGET} pairs, after a median of "
        f"{stops['pairs'].median():.0f}. In {stops['wrong'].sum()} of them another text is truly "
        f"stronger by over {NEGLIGIBLE}."
    )
    return True


def main() -> int:
    checks = {"coverage": coverage, "library": library, "settled": settled}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--only", choices=checks)
    options = parser.parse_args()
    met = [checks[name](options.seeds) for name in ([options.only] if options.only else checks)]
    return 0 if all(met) else MISSED


if __name__ == "__main__":
    sys.exit(main())
