"""Check that the planner's 80% power comes true in simulated experiments.

python -m benchmarks.planner_power [--studies N] [--only WORDS]

The planner is told what a researcher would learn from a large pilot: the spread and correlations of
the answers, the drop-out, and the true effect on the scale as people use it.
"""

import argparse
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from tqdm import tqdm

from analysis.conventions import CONTROL, SIGNIFICANCE
from analysis.experiments.effects import condition_effects
from analysis.experiments.planning import POWER, Assumptions, people_needed
from analysis.experiments.responses import prepare
from analysis.experiments.simulated import World, simulated
from analysis.threads import one_thread
from benchmarks.effects_coverage import verdict
from benchmarks.scratch import MISSED

WITHIN = 0.05
_PILOT = 40_000


def _arms(effect: float, idle: int = 0) -> tuple[tuple[str, float], ...]:
    return ("works", effect), *((f"idle {n + 1}", 0.0) for n in range(idle))


TARGETED = {
    "one arm": World(_arms(-3)),
    "no rating before": World(_arms(-6), before=False),
    "four arms": World(_arms(-4, 3)),
    "three claims each": World(_arms(-3, 1), claims_each=3, drift_sd=5),
    "all claims, no rating before": World(_arms(-6), claims_each=6, before=False),
    "a quarter drop out": World(_arms(-4, 1), dropping=(0.25, 0.25)),
    "heaped on 0 to 100": World(_arms(-5, 1), scale="heaped", person_sd=20, view_sd=20),
    "five points, two claims each": World(_arms(-4, 2), scale="five", claims_each=2),
    "texts and readers differ": World(_arms(-4, 1), text_sd=2, reader_sd=5, texts=10),
    "small": World(_arms(-9), claims=2),
    "small, many claims": World(_arms(-7), claims=20),
    "small, many claims, three each": World(_arms(-5), claims=20, claims_each=3),
}
# Holm's method is then kinder than the planner assumes.
OTHERS = {"three arms that all work": World((("works", -4), ("too", -4), ("also", -4)))}


def piloted(world: World) -> tuple[float, Assumptions]:
    """The first arm's effect, and the assumptions as they hold in it and in the control."""
    pilot, _ = simulated(replace(world, people=_PILOT), np.random.default_rng(1))
    dropout = pilot["after"].isna().mean()
    pilot = pilot[pilot["condition"].isin([CONTROL, "works"])].dropna(subset="after")
    ratings = pilot[["before", "after"]].fillna(0)
    within = ratings - ratings.groupby([pilot["claim"], pilot["condition"]]).transform("mean")
    before, after = within["before"], within["after"]
    rest = after - before * (before.cov(after) / before.var() if world.before else 0)
    each = world.claims_each
    of_sums = rest.groupby(pilot["participant"]).sum().var() / rest.var()
    assumed = Assumptions(
        arms=len(world.effects),
        sd=after.std(),
        asks_before=world.before,
        before_correlation=before.corr(after) if world.before else 0,
        claims=world.claims,
        claims_each=each,
        claim_correlation=(of_sums / each - 1) / (each - 1) if each > 1 else 0,
        dropout=dropout,
    )
    truth = simulated(replace(world, people=10), np.random.default_rng(1))[1]
    return truth["general"]["works"], assumed


def detected(world: World, seed: int) -> bool:
    responses, _ = simulated(world, np.random.default_rng(seed))
    found = condition_effects(prepare(responses)[0]).set_index("condition").loc["works"]
    return bool(found["p_adjusted"] < SIGNIFICANCE and found["effect"] < 0)


def checked(world: World, studies: int, name: str = "") -> dict[str, float]:
    effect, assumed = piloted(world)
    sized = replace(world, people=people_needed(effect, assumed))
    seeds = tqdm(range(studies), name, disable=None, leave=False)
    power = np.mean([detected(sized, seed) for seed in seeds])
    return {"effect": effect, "sd": assumed.sd, "people": sized.people, "power": float(power)}


@one_thread()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--only", default="", help="the designs with these words in their name")
    options = parser.parse_args()
    worlds = {name: one for name, one in (TARGETED | OTHERS).items() if options.only in name}
    found = pd.DataFrame(
        {name: checked(one, options.studies, name) for name, one in worlds.items()}
    )
    print(f"SIMULATED experiments, {options.studies} a row, each planned for {POWER:.0%} power.")
    print(found.T.round(3).to_string())
    gaps = (found.loc["power", found.columns.isin(TARGETED)] - POWER).abs().round(9)
    return 0 if verdict("power comes true within 5 points", (gaps <= WITHIN).all()) else MISSED


if __name__ == "__main__":
    sys.exit(main())
