"""Check an experiment's false effects and both kinds of interval against simulated truth.

    python -m benchmarks.experiment_coverage [WORLD ...] [--studies N]

`any_false` is how often a report would name an effect, in the same world with no effect at all.
"""

import argparse
import sys
from dataclasses import replace

import pandas as pd
from tqdm import tqdm

from analysis.conventions import SIGNIFICANCE
from analysis.experiments.effects import condition_effects
from analysis.experiments.responses import prepare
from analysis.experiments.simulated import World, simulated
from analysis.inference.resampling import random_stream
from analysis.threads import one_thread
from benchmarks.effects_coverage import verdict
from benchmarks.scratch import MISSED

COVERAGE, FALSE_EFFECTS = (0.92, 0.98), (0.03, 0.07)
_USUAL = World(text_sd=3)
_PEOPLE = {"reader_sd": 10, "drift_sd": 6}
_CHANGES: dict[str, dict[str, object]] = {
    "usual": {},
    "texts_alike": {"text_sd": 0},
    "texts_differ_much": {"text_sd": 10},
    "people_differ": _PEOPLE,
    "several_claims_each": _PEOPLE | {"claims_each": 4, "people": 150},
    "every_claim_each": _PEOPLE | {"claims_each": 6, "texts": 1, "people": 90},
    "no_rating_before": {"before": False, "claims_each": 3},
    "many_claims": {"claims": 30, "texts": 1},
    "two_texts": {"claims": 1, "texts": 2},
    "two_texts_alike": {"claims": 1, "texts": 2, "text_sd": 0},
    "two_texts_differ_much": {"claims": 1, "texts": 2, "text_sd": 10},
    "three_texts": {"claims": 1, "texts": 3, "text_sd": 5},
    "two_claims_a_text_each": {"claims": 2, "texts": 1, "text_sd": 5},
    "two_claims": {"claims": 2, "texts": 4},
    "two_claims_that_differ": {"claims": 2, "texts": 4, "claim_effect_sd": 5},
    "three_claims_that_differ": {"claims": 3, "texts": 3, "claim_effect_sd": 5},
    "small_noisy_arms": {"block": (6, 1, 1), "noise_after_reply": 3, "people": 200},
    "small_control": {"block": (1, 4, 4), "noise_after_reply": 0.4, "people": 180},
    "heaped": {"scale": "heaped", "person_sd": 25, "view_sd": 20},
    "five_points": {"scale": "five", "claims_each": 2},
    "twenty_an_arm": {"people": 60, "claims": 3},
    "twenty_an_arm_heaped": {"people": 60, "claims": 3, "scale": "heaped", "person_sd": 25},
    "twenty_an_arm_five_points": {"people": 60, "claims": 3, "scale": "five"},
    "twenty_an_arm_several_claims": _PEOPLE | {"people": 60, "claims_each": 3},
    "drop_outs": {"dropping": (0.1, 0.35), "claims_each": 2, "scale": "bounded"},
    "eight_arms": {"effects": tuple((f"arm {i}", -float(i)) for i in range(8)), "people": 450},
}
WORLDS = {name: replace(_USUAL, **changes) for name, changes in _CHANGES.items()}  # type: ignore[arg-type]
# These are analysed with the simulator's covariates too.
_ADJUSTED = ("people_differ", "no_rating_before", "twenty_an_arm")


def checked(name: str, seed: int) -> dict[str, float]:
    world, covariates = WORLDS[name], ["age", "party"] * (name in _ADJUSTED)
    responses, truth = simulated(world, random_stream(seed, name))
    found = condition_effects(prepare(responses, covariates)[0]).set_index("condition")
    truth = truth.loc[found.index]
    nothing = tuple((arm, 0.0) for arm, _ in world.effects)
    idle = replace(world, effects=nothing, text_sd=0, claim_effect_sd=0)
    responses = simulated(idle, random_stream(seed, name, "no effect"))[0]
    null = condition_effects(prepare(responses, covariates)[0])
    # An interval that is not given counts as a miss.
    return {
        "these_texts": truth["effect"].between(found["low"], found["high"]).mean(),
        "general": truth["general"].between(found["general_low"], found["general_high"]).mean(),
        "false_effects": (null["p"] < SIGNIFICANCE).mean(),
        "any_false": (null["p_adjusted"] < SIGNIFICANCE).any(),
    }


@one_thread()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", help=f"by default all: {', '.join(WORLDS)}")
    parser.add_argument("--studies", type=int, default=1000)
    options = parser.parse_args()
    if unknown := [name for name in options.worlds if name not in WORLDS]:
        parser.error(f"There is no world {unknown[0]!r}. Choose from: {', '.join(WORLDS)}.")
    print(f"SIMULATED responses, {options.studies} studies a row.")
    rows = {}
    for name in options.worlds or WORLDS:
        seeds = tqdm(range(options.studies), name, disable=None, leave=False)
        rows[name] = pd.DataFrame(checked(name, seed) for seed in seeds).mean()
    found = pd.DataFrame(rows).T
    print(found.round(3).to_string())
    targets = {
        "intervals for these texts cover 92% to 98%": found["these_texts"].between(*COVERAGE),
        "general intervals cover 92% to 98%": found["general"].between(*COVERAGE),
        "false effects are 3% to 7%": found["false_effects"].between(*FALSE_EFFECTS),
        "at most 7% of reports name a false effect": found["any_false"] <= FALSE_EFFECTS[1],
    }
    for target, met in targets.items():
        if not verdict(target, met.all()):
            print(f"  in: {', '.join(met.index[~met])}")
    return 0 if all(met.all() for met in targets.values()) else MISSED


if __name__ == "__main__":
    sys.exit(main())
