"""How often calibration trusts simulated panels whose quality is known.

python -m benchmarks.panel_verdicts [--seeds N]
"""

import argparse
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.design.simulated_studies import World
from analysis.evaluation.calibration.measures import verdicts
from analysis.evaluation.calibration.pairs import pair_table
from analysis.evaluation.calibration.terms import CHANCE, NOT_TRUSTED, TOO_LITTLE, TRUSTED
from analysis.judgments import REQUIRED_COLUMNS

PERSONAS = 4
# In points out of 100.
POINTS_A_LOGIT, RATING_NOISE = 12, 10


class Design(NamedTuple):
    claims: int
    texts_each: int
    pairs: int
    annotators_a_pair: int


DESIGNS = {
    "200 pairs, 3 annotators each": Design(3, 130, 200, 3),
    "200 pairs, disjoint": Design(3, 130, 200, 1),
    "60 pairs, 3 annotators each": Design(3, 130, 60, 3),
    "190 pairs of only 20 texts, 3 each": Design(1, 20, 190, 3),
}
# From the texts' true strengths, what the panel thinks of each.
Taste = Callable[[np.ndarray, np.random.Generator], np.ndarray]
PANELS: dict[str, Taste] = {
    "shares people's preferences": lambda strengths, rng: strengths,
    "random": lambda strengths, rng: np.zeros(len(strengths)),
    "always first": lambda strengths, rng: np.zeros(len(strengths)),
    "firm but unrelated tastes": lambda strengths, rng: rng.normal(size=len(strengths)),
}


def trial(design: Design, panel: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """People's judgments and the panel's ratings, under a KPI named for the seed."""
    rng = np.random.default_rng(seed)
    world = World.drawn(rng, claims=design.claims, texts=design.texts_each)
    within = np.array(list(combinations(range(design.texts_each), 2)))
    every = np.concatenate([within + claim * design.texts_each for claim in range(design.claims)])
    pairs = rng.permuted(rng.choice(every, design.pairs, replace=False), axis=1)
    asked = np.tile(pairs, (design.annotators_a_pair, 1))
    people = world.judge(asked[:, 0], asked[:, 1], rng, str(seed))
    people["annotator"] = (np.arange(len(asked)) // design.pairs).astype(str)

    shown = np.tile(np.concatenate([pairs, pairs[:, ::-1]]), (PERSONAS, 1))
    taste = PANELS[panel](world.texts["strength"].to_numpy(), rng)
    scores = 50 + POINTS_A_LOGIT * taste[shown] + rng.normal(0, RATING_NOISE, shown.shape)
    scores = scores.clip(0, 100).round()
    if panel == "always first":
        scores = np.sort(scores)[:, ::-1]
    claims, texts = (world.texts[name].to_numpy() for name in ("claim", "text"))
    ratings = {
        "persona": (np.arange(len(shown)) // (2 * design.pairs)).astype(str),
        "claim": claims[shown[:, 0]],
        "kpi": str(seed),
        "left": texts[shown[:, 0]],
        "right": texts[shown[:, 1]],
        "left_score": scores[:, 0],
        "right_score": scores[:, 1],
        "left_chosen": scores[:, 0] >= scores[:, 1],
    }
    return people[list(REQUIRED_COLUMNS)], pd.DataFrame(ratings)


def outcomes(design: Design, panel: str, seeds: int) -> pd.DataFrame:
    """A row of `verdicts` for each seed."""
    people, ratings = zip(*(trial(design, panel, seed) for seed in range(seeds)), strict=True)
    pairs = pair_table(pd.concat(people), pd.concat(ratings), {})
    return verdicts(pairs, [str(seed) for seed in range(seeds)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=400)
    seeds = parser.parse_args().seeds
    print("design | panel | agreement | trusted | not trusted | too little | coverage")
    for name, design in DESIGNS.items():
        for panel in PANELS:
            found = outcomes(design, panel, seeds)
            mean = found["agreement"].mean()
            truth = mean if panel == "shares people's preferences" else CHANCE
            rates = [(found["verdict"] == v).mean() for v in (TRUSTED, NOT_TRUSTED, TOO_LITTLE)]
            covered = (found["low"].le(truth) & found["high"].ge(truth)).mean()
            print(name, panel, *(f"{x:.1%}" for x in (mean, *rates, covered)), sep=" | ")


if __name__ == "__main__":
    main()
