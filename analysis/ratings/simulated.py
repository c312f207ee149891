"""Rating studies with a known truth, for checking the statistics."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.ratings.shares import share


class World(NamedTuple):
    """Spreads are on a hidden scale, on which the five labelled points lie 1 apart."""

    means: tuple[float, ...] = (3.0, 3.3, 3.6)
    claims: int = 20
    # Of each condition, for each claim.
    texts: int = 1
    annotators: int = 12
    ratings_per_text: int = 3
    offset_sd: float = 0.5
    claim_sd: float = 0.3
    text_sd: float = 0.4
    noise_sd: float = 0.7
    # What the model of offsets leaves out: an annotator's liking for a condition, a condition's
    # luck with a claim, and annotators who are noisier than others.
    taste_sd: float = 0.2
    fit_sd: float = 0.2
    noise_spread: float = 0.3
    # Rounded to the points 1 to 5.
    labelled: bool = True
    # Above 0, texts are not dealt evenly: this is the spread of the logs of annotators' loads,
    # and of how often texts are rated.
    uneven: float = 0
    # How far the generous annotators get the first condition, and the strict ones the last.
    sorting: float = 0
    # Each annotator rates one condition alone.
    between: bool = False


def simulated(world: World, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """Ratings, and each condition's true mean over all claims and annotators there could be.

    The column `true_mean` is that of the row's text, and `true_offset` its annotator's.
    """
    k, means = len(world.means), np.array(world.means)
    claim, condition, _ = np.indices((world.claims, k, world.texts)).reshape(3, -1)
    quality = (
        means[condition]
        + rng.normal(0, world.claim_sd, world.claims)[claim]
        + rng.normal(0, world.fit_sd, (world.claims, k))[claim, condition]
        + rng.normal(0, world.text_sd, len(claim))
    )
    generosity = rng.normal(size=world.annotators)
    who, text = _dealt(world, claim, condition, generosity, rng)
    noise = world.noise_sd * np.exp(rng.normal(0, world.noise_spread, world.annotators))
    rating = (
        quality[text]
        + world.offset_sd * generosity[who]
        + rng.normal(0, world.taste_sd, (world.annotators, k))[who, condition[text]]
        + rng.normal(0, noise[who])
    )
    of_people = world.offset_sd**2 + world.taste_sd**2
    of_texts = world.claim_sd**2 + world.fit_sd**2 + world.text_sd**2
    names = np.array([f"system {n + 1}" for n in range(k)])
    ratings = pd.DataFrame(
        {
            "annotator": who + 1,
            "claim": claim[text] + 1,
            "text": text + 1,
            "kpi": "quality",
            "rating": np.clip(rating.round(), 1, 5) if world.labelled else rating,
            "condition": names[condition[text]],
            "true_mean": _expected(world, quality, of_people)[text],
            "true_offset": world.offset_sd * generosity[who],
        }
    )
    if world.labelled:
        ratings = ratings.assign(scale_min=1, scale_max=5, aim="higher")
    return ratings, pd.Series(_expected(world, means, of_people + of_texts), names)


def _dealt(
    world: World,
    claim: np.ndarray,
    condition: np.ndarray,
    generosity: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The annotator and the text of each rating."""
    people, k = np.arange(world.annotators), len(world.means)
    if not (world.uneven or world.sorting or world.between):
        texts, seed = list(zip(claim, condition, strict=True)), int(rng.integers(2**32))
        own = [
            share(texts, len(people), world.ratings_per_text, n, seed) for n in range(len(people))
        ]
        return np.repeat(people, list(map(len, own))), np.concatenate(own)
    leaning = np.outer(np.linspace(1, -1, k)[condition], world.sorting * generosity)
    keenness = leaning + rng.normal(0, world.uneven, len(people)) + rng.gumbel(size=leaning.shape)
    if world.between:
        keenness[people % k != condition[:, None]] = -np.inf
    wanted = world.ratings_per_text * np.exp(rng.normal(0, world.uneven / 2, len(claim)))
    places = (-keenness).argsort(axis=1).argsort(axis=1)
    text, who = np.nonzero((places < np.maximum(wanted.round(), 1)[:, None]) & (keenness > -np.inf))
    return who, text


def _expected(world: World, hidden: np.ndarray, variance: float) -> np.ndarray:
    """The mean rating where the hidden one has this mean, and this variance besides noise."""
    if not world.labelled:
        return hidden
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    sd = np.sqrt(variance + (world.noise_sd * np.exp(world.noise_spread * nodes)) ** 2)
    above = special.ndtr((hidden[:, None, None] - np.arange(1.5, 5)[:, None]) / sd)
    return 1 + above.sum(axis=1) @ weights / weights.sum()
