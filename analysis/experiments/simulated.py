"""Simulated experiments whose true effects are known. No person gave any of these answers."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from analysis.conventions import CONTROL

_DRAWS_FOR_A_TEXT, _DRAWS_IN_GENERAL = 4_000, 400_000


@dataclass(frozen=True)
class World:
    """Effects and standard deviations are in points of a belief that runs from about 0 to 100."""

    # By condition. The control is added.
    effects: tuple[tuple[str, float], ...] = (("facts", -5.0), ("humour", 0.0))
    people: int = 300
    # Places in a block: the control's, then each condition's. By default one each.
    block: tuple[int, ...] = ()
    claims: int = 6
    claims_each: int = 1
    # Of each condition, for each claim.
    texts: int = 2
    # How beliefs differ before any reply: by claim, by person, and by a person's view of a claim.
    claim_sd: float = 8
    person_sd: float = 12
    view_sd: float = 12
    # Of one rating, and how many times that it is after a reply.
    noise_sd: float = 8
    noise_after_reply: float = 1
    # How an effect differs: by text, by claim, and by the person who reads it.
    text_sd: float = 0
    claim_effect_sd: float = 0
    reader_sd: float = 0
    # How far a person's second ratings all move together, reply or none.
    drift_sd: float = 0
    before: bool = True
    # "heaped" is 0 to 100, mostly in tens. "five" is 1 to 5, with 20 points to a step.
    scale: Literal["unbounded", "bounded", "heaped", "five"] = "unbounded"
    # The share who leave: of the control, and of the other arms. Believers leave more often.
    dropping: tuple[float, float] = (0, 0)


def simulated(world: World, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Responses, and by condition the true `effect` of these texts and that in `general`.

    The truth is on the scale of the answers. `age` and `party` can serve as covariates.
    """
    names = np.array([CONTROL, *(name for name, _ in world.effects)], dtype=object)
    means = np.array([0, *(effect for _, effect in world.effects)])
    bases = rng.normal(55, world.claim_sd, world.claims)
    shape = len(names), world.claims, world.texts
    effects = means[:, None, None] + rng.normal(0, world.claim_effect_sd, (*shape[:2], 1))
    effects = effects + rng.normal(0, world.text_sd, shape)

    block = np.repeat(np.arange(len(names)), world.block or 1)
    blocks = np.tile(block, (-(-world.people // len(block)), 1))
    arms = rng.permuted(blocks, axis=1).ravel()[: world.people]
    person = np.repeat(np.arange(world.people), world.claims_each)
    claim = rng.random((world.people, world.claims)).argsort()[:, : world.claims_each].ravel()
    arm, text = arms[person], rng.integers(world.texts, size=len(person))

    leaning, reader, drift = rng.normal(size=(3, world.people))[:, person]
    view, first, second = rng.normal(size=(3, len(person)))
    belief = bases[claim] + world.person_sd * leaning + world.view_sd * view
    change = effects[arm, claim, text] + world.reader_sd * reader
    noise = world.noise_sd * second * np.where(arm > 0, world.noise_after_reply, 1)
    after = belief + world.drift_sd * drift + np.where(arm > 0, change, 0) + noise
    chance = np.where(arm > 0, *world.dropping[::-1]) * np.where(leaning > 0, 1.5, 0.5)
    gone = rng.random(world.people)[person] < chance
    coarse = rng.random(world.people)[person]
    before = _as_answered(belief + world.noise_sd * first, world, coarse)
    responses = {
        "participant": person + 1,
        "claim": claim + 1,
        "condition": names[arm],
        "text": np.where(arm > 0, names[arm] + "-" + (text + 1).astype(str).astype(object), ""),
        "before": before if world.before else np.nan,
        "after": np.where(gone, np.nan, _as_answered(after, world, coarse)),
        "age": np.round(45 + 5 * leaning + rng.uniform(-20, 20, world.people)[person]),
        "party": np.where(leaning + rng.normal(size=world.people)[person] > 0, "right", "left"),
    }
    drawn = rng.normal(size=(3, _DRAWS_FOR_A_TEXT, 1))
    truth = {
        "effect": [
            _mean_change(world, bases.repeat(world.texts), own.ravel(), drawn)
            for own in effects[1:]
        ],
        "general": [_general_effect(world, mean) for mean in means[1:]],
    }
    return pd.DataFrame(responses), pd.DataFrame(truth, index=names[1:])


def _as_answered(belief: np.ndarray, world: World, coarse: np.ndarray) -> np.ndarray:
    """`coarse` is from 0 to 1, and says how a person rounds."""
    if world.scale == "unbounded":
        return belief
    if world.scale == "five":
        return np.clip(np.floor(belief / 20) + 1, 1, 5)
    step = np.select([coarse < 0.2, coarse < 0.8], [50, 10], 1) if world.scale == "heaped" else 1
    return np.asarray(np.clip(np.round(belief / step) * step, 0, 100))


def _mean_change(world: World, bases: np.ndarray, effects: np.ndarray, drawn: np.ndarray) -> float:
    """The mean of what the same people would answer with a reply, less that without one."""
    if world.scale == "unbounded":
        return float(effects.mean())
    view, reader, noise = drawn
    belief = bases + np.linalg.norm([world.person_sd, world.view_sd, world.drift_sd]) * view
    noise, coarse = world.noise_sd * noise, np.linspace(0, 1, len(view)).reshape(view.shape)
    treated = belief + effects + world.reader_sd * reader + world.noise_after_reply * noise
    both = _as_answered(treated, world, coarse) - _as_answered(belief + noise, world, coarse)
    return float(both.mean())


@cache
def _general_effect(world: World, mean: float) -> float:
    if world.scale == "unbounded":
        return float(mean)
    drawn = np.random.default_rng(0).normal(size=(5, _DRAWS_IN_GENERAL))
    effects = mean + np.hypot(world.text_sd, world.claim_effect_sd) * drawn[0]
    return _mean_change(world, 55 + world.claim_sd * drawn[1], effects, drawn[2:])
