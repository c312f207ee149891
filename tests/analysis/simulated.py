"""Simulated judgments for the statistics' tests."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.design.designs import disjoint_design
from analysis.design.simulated_studies import World

COLUMNS = ["annotator", "claim", "kpi", "left", "right", "left_chosen"]

_design = cache(disjoint_design)


def case(name):
    """A file of simulated judgments from `cases/`."""
    return pd.read_csv(Path(__file__).parent / "cases" / f"{name}.csv", dtype=str)


def choices(*results, annotator="a", claim="1", kpi="k", **columns):
    """From results such as "x>y" (the left text won) and "x<y" (the right text won)."""
    rows = [(annotator, claim, kpi, *r.replace("<", ">").split(">"), ">" in r) for r in results]
    return pd.DataFrame(rows, columns=COLUMNS).assign(**columns)


def study(n_texts, annotators, pairs_each, *, sd=1.0, left_bias=0.0, seed=0, claim="1", kpi="k"):
    """Choices on the real design, and the true strengths. sd=0 is random clicking."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, sd, n_texts)
    design = _design(n_texts, annotators, pairs_each, seed, "claim")
    annotator, left, right = np.array([(s.annotator, s.left, s.right) for s in design]).T
    left_chosen = rng.random(len(left)) < expit(truth[left] - truth[right] + left_bias)
    columns = annotator.astype(str), claim, kpi, left.astype(str), right.astype(str), left_chosen
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))), truth


def high_pairs(table, **columns):
    """From counts by gold side (rows: left, right) and chosen side (columns: left, right)."""
    sides = [(g, c) for g in (0, 1) for c in (0, 1) for _ in range(table[g][c])]
    results = [f"l{i}{'><'[chosen]}r{i}" for i, (_, chosen) in enumerate(sides)]
    gold = [f"{'lr'[side]}{i}" for i, (side, _) in enumerate(sides)]
    return choices(*results, pair_type="high", gold=gold, **columns)


def low_pairs(left_chosen, **columns):
    results = [f"x{i}{'>' if left else '<'}y{i}" for i, left in enumerate(left_chosen)]
    return choices(*results, pair_type="low", **columns)


def grid_study(annotators=3, pairs_each=30, seed=0, **world):
    """Judgments of texts with techniques and styles, and the world that they came from."""
    rng = np.random.default_rng(seed)
    drawn = World.drawn(rng, **{"claims": 2, "techniques": 4, "styles": 3} | world)
    return drawn.study(annotators, pairs_each, rng), drawn


def swapped(frame):
    """The same choices with every pair's sides exchanged."""
    other = {"left": "right", "right": "left"}
    names = {
        f"{side}{end}": f"{other[side]}{end}"
        for side in other
        for end in ("", "_technique", "_style")
    }
    return frame.rename(columns=names).assign(left_chosen=~frame["left_chosen"].astype(bool))


def labelled(frame):
    """For `choices`: a text's id is its technique and then its style, as in "Ax"."""
    return frame.assign(
        **{
            f"{side}_{factor}": frame[side].str[place]
            for side in ("left", "right")
            for place, factor in enumerate(("technique", "style"))
        }
    )
