"""Simulated studies of each design, at a base size and with more annotators, claims or texts.

Every size is drawn afresh. Judgments grow in step with whatever grows, so that an annotator of a
study with ten times the claims or texts judges ten times the pairs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.design.planning import TYPICAL, TYPICAL_TASTES, Spreads
from analysis.design.simulated_studies import World
from benchmarks import simulated_systems

# Each text's strength owes nothing to its technique or style.
INDEPENDENT = Spreads(technique=0, style=0, interaction=0, text=1)
CROWD = 30


class Size(NamedTuple):
    annotators: int
    claims: int
    # Of each claim.
    texts: int


@dataclass(frozen=True)
class Design:
    base: Size
    simulate: Callable[[Size, np.random.Generator], pd.DataFrame]
    # For a design that is there to strain these sections, with no need of the shared fit.
    only: tuple[str, ...] = ()


def _world(size: Size, rng: np.random.Generator, spreads: Spreads = TYPICAL) -> World:
    """The paper's 13 techniques and 10 styles, judged by people who differ as its did."""
    return World.drawn(
        rng, claims=size.claims, texts=size.texts, spreads=spreads, side=0.1, tastes=TYPICAL_TASTES
    )


def _pairs(size: Size, claim: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Two random texts of each of these claims, as (left, right) x pairs."""
    first = rng.integers(size.texts, size=len(claim))
    second = (first + rng.integers(1, size.texts, size=len(claim))) % size.texts
    return claim * size.texts + np.array([first, second])


def _shown_to_all(
    world: World, pairs: np.ndarray, annotators: int, rng: np.random.Generator
) -> pd.DataFrame:
    left, right = rng.permuted(np.tile(pairs, annotators), axis=0)
    return world.judge(left, right, rng, annotators=np.arange(len(left)) // pairs.shape[1])


def disjoint_pilot(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """As the paper's: everyone has pairs of their own, 170 for each 130 texts."""
    return _world(size, rng).study(size.annotators, size.texts * 17 // 13, rng)


def overlapping_pilot(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """Everyone judges the same pairs, two for each text."""
    claim = np.repeat(np.arange(size.claims), 2 * size.texts)
    pairs = np.unique(np.sort(_pairs(size, claim, rng), axis=0), axis=1)
    return _shown_to_all(_world(size, rng), pairs, size.annotators, rng)


def crowd(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """Everyone judges 10 pairs for each 130 texts, whose strengths are independent."""
    return _world(size, rng, INDEPENDENT).study(size.annotators, size.texts // 13, rng)


def wide_grid(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """A crowd, on three times the paper's combinations of technique and style."""
    world = World.drawn(
        rng, claims=size.claims, techniques=26, styles=15, texts=size.texts, spreads=INDEPENDENT
    )
    return world.study(size.annotators, size.texts // 13, rng)


def shared_pairs(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """A crowd that all judge the same pairs, but for one in ten who stop early."""
    judgments = overlapping_pilot(size, rng)
    who = judgments.groupby("annotator")
    done = np.where(rng.random(size.annotators) < 0.1, rng.random(size.annotators), 1)
    return judgments[who.cumcount() < done[who.ngroup()] * len(judgments) / size.annotators]


def uneven_crowd(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """Everyone gets a tenth of the claims. Some judge far more pairs than others, and some tie."""
    seats = np.array(
        [rng.permutation(size.claims)[: -(-size.claims // 10)] for _ in range(size.annotators)]
    )
    shares = np.repeat(rng.lognormal(0, 0.7, size.annotators), seats.shape[1])
    seat = rng.choice(seats.size, seats.size * size.texts * 3 // 4, p=shares / shares.sum())
    left, right = _pairs(size, seats.ravel()[seat], rng)
    world = replace(_world(size, rng), ties=(0, 0.1, 0.3))
    return world.judge(left, right, rng, annotators=seat // seats.shape[1])


def validation(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """Everyone judges each text once: in a pair far apart in strength, or in a close one."""
    world = _world(size, rng)
    strengths, quarter = world.texts["strength"].to_numpy(), size.texts // 4
    starts = np.arange(size.claims)[:, None] * size.texts
    ranked = starts + strengths.reshape(size.claims, -1).argsort(axis=1)
    best, middle = ranked[:, -quarter:].ravel(), ranked[:, quarter : 3 * quarter]
    far = np.array([best, ranked[:, :quarter].ravel()])
    high = _shown_to_all(world, far, size.annotators, rng)
    low = _shown_to_all(world, middle.reshape(-1, 2).T, size.annotators, rng)
    gold = np.tile(world.texts["text"].to_numpy()[best], size.annotators)
    return pd.concat([high.assign(pair_type="high", gold=gold), low.assign(pair_type="low")])


def systems(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """Six systems share each claim's texts. Lengths vary, and claims have one of four themes."""
    each = size.texts // 6
    design = simulated_systems.Design(
        size.claims, 6, size.annotators, votes=size.annotators * each / 10, texts=each, text_sd=0.3
    )
    judgments, _ = simulated_systems.simulated(design, rng)
    wording = np.array(["x" * length for length in range(400)], dtype=object)
    texts = wording[rng.integers(40, 400, (size.claims, size.texts))]
    return judgments.assign(
        theme=judgments["claim"] % 4,
        left_text=texts[judgments["claim"], judgments["left"]],
        right_text=texts[judgments["claim"], judgments["right"]],
    )


def background_of(judgments: pd.DataFrame) -> pd.DataFrame | None:
    """A crowd answers two questions. A few annotators would make no groups until they grew."""
    people = judgments["annotator"].unique()
    if len(people) < CROWD:
        return None
    number = np.arange(len(people))
    return pd.DataFrame({"Age": number % 3, "Voter": number % 5 < 2}, index=people)


DESIGNS = {
    "disjoint_pilot": Design(Size(5, 3, 130), disjoint_pilot),
    "overlapping_pilot": Design(Size(5, 3, 60), overlapping_pilot),
    "crowd": Design(Size(200, 3, 130), crowd),
    "uneven_crowd": Design(Size(100, 20, 20), uneven_crowd),
    "validation": Design(Size(10, 10, 20), validation),
    "systems": Design(Size(30, 40, 6), systems),
    "one_claim": Design(Size(5, 1, 500), disjoint_pilot, only=("rankings",)),
    "shared_pairs": Design(Size(200, 1, 50), shared_pairs, only=("rankings",)),
    "wide_grid": Design(Size(200, 1, 390), wide_grid, only=("lasso",)),
}
