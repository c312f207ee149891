"""Simulated studies of each kind, whose people differ from each other and fall into uneven groups.

With `gap` 0 the groups' true results are the same. Otherwise the second group's differ by that
much, in units that make 1 a large difference.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.report import ReportBuilder, SectionBuilder
from analysis.scale_report import ExperimentBuilder, RatingsBuilder

ANSWERS = np.array(["most", "some", "few"], dtype=object)
SHARES = (0.65, 0.25, 0.1)
CLAIMS, CONDITIONS = 4, 4


class Crowd(NamedTuple):
    people: int
    gap: float = 0
    # How many times as much the people of the smallest group vary, and how many more answers
    # they give. Neither changes a true result.
    noisy: float = 1
    busy: int = 1


class Study(NamedTuple):
    rows: pd.DataFrame
    background: pd.DataFrame
    # Takes rows, sections and background.
    builder: Callable[..., SectionBuilder]


def experiment(crowd: Crowd, rng: np.random.Generator, claims_each: int = 1) -> Study:
    """Groups start from different beliefs about each claim. The control is twice an arm's size."""
    group, background = _groups(crowd, rng)
    person = np.repeat(np.arange(crowd.people), claims_each)
    claim = rng.random((crowd.people, CLAIMS)).argsort()[:, :claims_each].ravel()
    arm = rng.integers(-1, CONDITIONS, crowd.people).clip(0)[person]
    own = group[person]
    belief = rng.normal(55, 8, (len(ANSWERS), CLAIMS))[own, claim] + rng.normal(0, 15, len(arm))
    effect = -2.0 * arm - 15 * crowd.gap * (own == 1) * (arm == 1)
    noise = (rng.normal(0, 6, crowd.people)[person] * (arm > 0)) + 6 * rng.standard_t(4, len(arm))
    rows = {
        "participant": person,
        "claim": claim,
        "condition": np.where(arm > 0, "arm " + arm.astype(str).astype(object), "control"),
        "before": belief + rng.normal(0, 6, len(arm)),
        "after": belief + effect + noise * np.where(own == 2, crowd.noisy, 1),
    }
    return Study(pd.DataFrame(rows), background, ExperimentBuilder)


def ratings(crowd: Crowd, rng: np.random.Generator, one_condition_each: bool = False) -> Study:
    """Each person has an offset, and a taste for each condition."""
    group, background = _groups(crowd, rng)
    n_texts = 3 * CLAIMS * CONDITIONS
    person = _workloads(crowd, group, 6, rng)
    text = rng.integers(n_texts, size=len(person))
    if one_condition_each:
        text += person % CONDITIONS - text % CONDITIONS
    condition, own = text % CONDITIONS, group[person]
    offset, taste = rng.normal(0, 0.6, crowd.people), rng.normal(0, 0.4, (crowd.people, CONDITIONS))
    noise = offset[person] + taste[person, condition] + rng.normal(0, 0.7, len(text))
    rating = 4 + rng.normal(0, 0.5, n_texts)[text] + crowd.gap * (own == 1) * (condition == 1)
    rows = {
        "annotator": person,
        "claim": text // (3 * CONDITIONS),
        "text": text,
        "kpi": "simulated",
        "condition": "condition " + condition.astype(str).astype(object),
        "rating": np.round(rating + noise * np.where(own == 2, crowd.noisy, 1)),
    }
    frame = pd.DataFrame(rows).drop_duplicates(["annotator", "text"])
    return Study(frame, background, RatingsBuilder)


def pairs(crowd: Crowd, rng: np.random.Generator, main: str) -> Study:
    """`main` is the table that its report opens with. Each person has tastes and a side."""
    group, background = _groups(crowd, rng)
    size = 2 * CONDITIONS
    person = _workloads(crowd, group, 12, rng)
    claim, first = rng.integers(CLAIMS, size=len(person)), rng.integers(size, size=len(person))
    ends = np.array([first, (first + rng.integers(1, size, len(person))) % size])
    kind = ends % CONDITIONS
    worth = rng.normal(0, 0.5, (CLAIMS, size))[claim, ends]
    worth += rng.normal(0, 0.6, (crowd.people, CONDITIONS))[person, kind]
    worth += 1.5 * crowd.gap * (group[person] == 1) * (kind == 0)
    margin = worth[0] - worth[1] + rng.normal(0.1, 0.3, crowd.people)[person]
    rows = pd.DataFrame({"annotator": person, "claim": claim, "kpi": "simulated"})
    rows["left_chosen"] = rng.random(len(person)) < special.expit(margin)
    for side, text in zip(("left", "right"), ends, strict=True):
        rows[side] = text
        if main == "leaderboard":
            rows[f"{side}_condition"] = text % CONDITIONS
        if main == "effects":
            rows[f"{side}_technique"], rows[f"{side}_style"] = text % CONDITIONS, text // CONDITIONS
    if main == "validation":
        gold = np.where(kind[0] == 0, *ends)
        rows = rows.assign(pair_type="high", gold=gold)[(kind == 0).sum(axis=0) == 1]
    compares = {"leaderboard": "systems", "strengths": "replies"}.get(main, "")
    return Study(rows, background, partial(ReportBuilder, compares=compares))


def _groups(crowd: Crowd, rng: np.random.Generator) -> tuple[np.ndarray, pd.DataFrame]:
    group = rng.permutation(np.searchsorted(np.cumsum(SHARES), np.linspace(0, 0.999, crowd.people)))
    return group, pd.DataFrame({"Kind": pd.Categorical(ANSWERS[group], categories=ANSWERS)})


def _workloads(crowd: Crowd, group: np.ndarray, usual: int, rng: np.random.Generator) -> np.ndarray:
    """Whose each answer is."""
    each = np.ceil(usual * rng.lognormal(0, 0.5, crowd.people)).astype(int)
    return np.repeat(np.arange(crowd.people), each * np.where(group == 2, crowd.busy, 1))


KINDS: dict[str, Callable[[Crowd, np.random.Generator], Study]] = {
    "experiment": experiment,
    "experiment, 3 claims each": partial(experiment, claims_each=3),
    "ratings": ratings,
    "ratings, a condition each": partial(ratings, one_condition_each=True),
    **{
        main: partial(pairs, main=main)
        for main in ("leaderboard", "validation", "effects", "strengths")
    },
}
