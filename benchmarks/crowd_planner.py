"""Check the planner's margins for crowds against the reports of simulated studies.

python -m benchmarks.crowd_planner [--studies N]
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd

from analysis.design.crowds.precision import system_margins
from analysis.design.crowds.seating import seat_evenly
from analysis.design.crowds.simulated import dealt_systems, simulated_votes
from analysis.design.planning import TYPICAL_TASTES, plan_study
from analysis.design.simulated_studies import World, recovery
from analysis.judgments import prepare
from analysis.ranking.systems.leaderboard import leaderboard

# Systems, claims, annotators, annotators a pair, claims for each, and the SD of the strengths.
SYSTEMS = [
    (4, 100, 60, 3, 5, 0),
    (4, 100, 60, 3, 5, 0.7),
    (4, 100, 60, 3, 30, 0),
    (4, 100, 10, 1, 10, 0),
    (4, 10, 6, 3, 5, 0),
    (3, 5, 3, 3, 5, 0),
    (2, 200, 30, 3, 20, 0),
    (10, 20, 40, 2, 2, 0),
]
# Claims, annotators, claims for each, and pairs per claim, on a grid of 4 x 3 texts.
PILOTS = [(20, 40, 2, 6), (20, 10, 4, 12), (6, 30, 1, 10)]
GRID: dict[str, Any] = {"techniques": 4, "styles": 3}


def check_systems(design: tuple[int, int, int, int, int, float], studies: int) -> str:
    systems, claims, annotators, judges, claims_each, sd = design
    dealt, rng = dealt_systems(*design[:5]), np.random.default_rng(0)
    found = []
    for _ in range(studies):
        votes = simulated_votes(dealt, rng.normal(0, sd, systems), rng)
        tables = leaderboard(prepare(votes)[0]).tables
        both = tables["leaderboard"], tables["head_to_head"]
        found.append([(table["high"] - table["low"]).mean() / 2 for table in both])
    strength, head_to_head = np.mean(found, axis=0)
    readers = min(annotators * claims_each / claims, judges * (systems - 1))
    plan = system_margins(
        systems=systems, claims=claims, votes=len(dealt), annotators=annotators, readers=readers
    )
    return (
        f"{design}: a strength {strength:.3f} ({plan.strength:.3f}), "
        f"head to head {head_to_head:.3f} ({plan.head_to_head:.3f})"
    )


def check_pilot(design: tuple[int, int, int, int], studies: int) -> str:
    claims, annotators, claims_each, pairs = design
    seating, found = seat_evenly(claims, annotators, claims_each, "0"), []
    for seed in range(studies):
        rng = np.random.default_rng(seed)
        world = World.drawn(rng, claims=claims, tastes=TYPICAL_TASTES, **GRID)
        drawn = world.study(len(seating[0]), pairs, rng)
        claim, seat, left, right = (
            drawn[name].astype(int).to_numpy() - 1
            for name in ("claim", "annotator", "left", "right")
        )
        who, first = np.array(seating)[claim, seat], claim * len(world.texts) // claims
        judged = world.judge(first + left, first + right, rng, annotators=who)
        found.append(recovery(world, judged))
    mean = pd.DataFrame(found).mean()
    plan = plan_study(
        texts=12, annotators=annotators, pairs=pairs, claims=claims, claims_each=claims_each, **GRID
    )
    figures = ("effect_margin", "text_margin", "rank_correlation")
    return f"{design}: " + ", ".join(
        f"{name} {mean[name]:.2f} ({getattr(plan, name):.2f})" for name in figures
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    studies = parser.parse_args().studies
    print("Mean half-widths of the reports' intervals, with the planner's forecast in brackets.")
    for design in SYSTEMS:
        print(check_systems(design, studies), flush=True)
    for pilot in PILOTS:
        print(check_pilot(pilot, studies), flush=True)


if __name__ == "__main__":
    main()
