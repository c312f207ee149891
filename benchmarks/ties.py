"""Whether verdicts and intervals keep their level where annotators may answer with a tie.

    python -m benchmarks.ties [--studies 300]

Coverage comes from simulated studies whose ties leave each text's expected share as it was. False
verdicts come from another mechanism: a tie wherever the felt difference is under a threshold.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import special

from analysis.design.planning import TYPICAL_TASTES
from analysis.design.simulated_studies import World, recovery
from analysis.evaluation.validation import validation
from analysis.judgments import prepare
from analysis.reliability.copies import copied_annotators
from analysis.report import build_report

# Each annotator's chance of a tie between equal texts: for coverage, and for false verdicts.
# Texts that differ tie less often, so the first are higher.
RATES = {
    "no ties": ((0.0,), (0.0,)),
    "13%": ((0.2,), (0.13,)),
    "39%": ((0.64,), (0.39,)),
    "annotators differ": ((0.0, 0.2, 0.5, 0.8, 1.0), (0.0, 0.1, 0.3, 0.5, 0.8)),
}

ANNOTATORS, CLAIMS, PAIRS = 5, 12, 4
Figures = dict[str, float]


def effects(rng: np.random.Generator, rates: tuple[float, ...]) -> Figures:
    world = World.drawn(rng, techniques=6, styles=5, side=0.1, tastes=TYPICAL_TASTES, ties=rates)
    judgments = world.study(ANNOTATORS, 50, rng)
    found = recovery(world, judgments)
    return {"ties": (judgments["left_chosen"] == 0.5).mean()} | {
        name: found[f"{name}_coverage"] for name in ("effect", "text", "side")
    }


def no_differences(rng: np.random.Generator, rates: tuple[float, ...]) -> Figures:
    """All annotators judge the same pairs of equal texts."""
    world = World.drawn(rng, claims=1, techniques=4, styles=3)
    pairs = world.study(1, 66, rng).drop_duplicates(["left", "right"])
    judgments = pd.concat(
        pairs.assign(annotator=who, left_chosen=_answers(rng, np.zeros(len(pairs)), who, rates))
        for who in range(ANNOTATORS)
    )
    sections = ["consistency", "concordance", "agreement", "position", "effects"]
    report = build_report(judgments, sections, consistency_permutations=199).tables
    position = report["position"].iloc[0]
    return {
        "consistency": (report["consistency"]["p"] < 0.05).mean(),
        "concordance": report["concordance"]["p"][0] < 0.05,
        "agreement": report["agreement"]["p"][0] < 0.05,
        "kappa's interval": not report["agreement"]["low"][1]
        <= 0
        <= report["agreement"]["high"][1],
        "side, an annotator": (report["position_by_annotator"]["p"] < 0.05).mean(),
        "side, all": not position["adjusted_low"] <= 0.5 <= position["adjusted_high"],
        "a leader": report["effects"]["low"][0] > 0,
        "copies": bool(copied_annotators(prepare(judgments)[0])),
    }


def gold_pairs(rng: np.random.Generator, rates: tuple[float, ...]) -> Figures:
    """Pairs differ with an SD of 1 in log odds, and on average the gold text has no pull."""
    pair, who = np.indices((CLAIMS * PAIRS, ANNOTATORS)).reshape(2, -1)
    gold_left = rng.random(len(pair)) < 0.5
    pull = rng.normal(size=CLAIMS * PAIRS)[pair] * np.where(gold_left, 1, -1)
    gold, other = (np.char.add(name, pair.astype(str)) for name in "go")
    judgments = pd.DataFrame({"kpi": "k", "claim": pair // PAIRS, "annotator": who}).assign(
        gold=gold,
        left=np.where(gold_left, gold, other),
        right=np.where(gold_left, other, gold),
        left_chosen=_answers(rng, pull, who, rates),
    )
    row = validation(prepare(judgments)[0]).tables["validation"].iloc[0]
    return {
        "verdict": row["verdict"] != "undecided",
        "interval by claim": not row["clustered_low"] <= 0.5 <= row["clustered_high"],
    }


def _answers(
    rng: np.random.Generator, pull: np.ndarray, who: np.ndarray | int, rates: tuple[float, ...]
) -> np.ndarray:
    threshold = special.logit((1 + np.array(rates)) / 2)[who % len(rates)]
    felt = pull + rng.logistic(size=len(pull))
    return np.where(np.abs(felt) < threshold, 0.5, felt > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    studies = parser.parse_args().studies
    for title, study, which in (
        ("Coverage of the effects model's 95% intervals", effects, 0),
        ("False findings among equal texts", no_differences, 1),
        ("False findings on gold pairs", gold_pairs, 1),
    ):
        found = {}
        for name, rates in RATES.items():
            rng = np.random.default_rng(0)
            found[name] = pd.DataFrame(study(rng, rates[which]) for _ in range(studies)).mean()
        print(f"\n{title}, in {studies:,} simulated studies")
        print(pd.DataFrame(found).to_string(float_format="{:.1%}".format), flush=True)


if __name__ == "__main__":
    main()
