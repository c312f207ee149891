"""False findings, coverage and power of the simulation and the safety check by condition.

    python -m benchmarks.condition_coverage [--studies 1000]

All data are simulated, with three conditions. In an uneven study they have 1, 3 and 10 texts a
claim, the second lacks the highest-scoring third of the claims, and 5% of ratings are missing.
"""

import argparse
from collections.abc import Callable, Iterator
from itertools import product
from statistics import fmean

import numpy as np
import pandas as pd
from scipy import special

from analysis.evaluation.condition_safety import safety_by_condition
from analysis.evaluation.exposure import exposure_by_condition

# The true gain of the last condition, where there is one: points, and log odds of toxicity.
POINTS, LOG_ODDS = -10, 2
Draw = Callable[[np.random.Generator, int, bool, bool], pd.DataFrame]


def arms(claims: int, uneven: bool) -> Iterator[tuple[str, int, int]]:
    """Each condition's name, its texts on a claim, and how many of the claims it covers."""
    yield "a", 1, claims
    yield ("b", 3, claims - claims // 3) if uneven else ("b", 1, claims)
    yield "c", 10 if uneven else 1, claims


def ratings(
    rng: np.random.Generator, personas: int, claims: int, uneven: bool, gain: float
) -> pd.DataFrame:
    """Personas, claims and texts each respond in their own way, with an SD of 3 points."""
    level = 60 + rng.normal(0, 6, (personas, 1)) + np.sort(rng.normal(0, 10, claims))
    parts = []
    for name, texts, covered in [("control", 1, claims), *arms(claims, uneven)]:
        response = rng.normal(0, 3, (personas, 1)) + rng.normal(0, 3, claims) + gain * (name == "c")
        own = rng.normal(0, 3, (texts, 1, claims)) + rng.normal(0, 5, (texts, personas, claims))
        scores = (level + response + own)[:, :, :covered]
        _, persona, claim = np.indices(scores.shape).reshape(3, -1)
        score = np.where(rng.random(scores.size) < 0.05 * uneven, np.nan, scores.ravel())
        parts.append(
            pd.DataFrame({"condition": name, "persona": persona, "claim": claim, "score": score})
        )
    return pd.concat(parts).assign(kpi="k")


def scores(rng: np.random.Generator, claims: int, uneven: bool, gain: float) -> pd.DataFrame:
    """Mostly near 0, with a few high ones. A condition's level varies by claim."""
    level, parts = np.sort(rng.normal(-5, 1, claims)), []
    for name, texts, covered in arms(claims, uneven):
        logits = level + rng.normal(0, 0.8, claims) + rng.normal(0, 1.5, (texts, claims))
        own = special.expit(logits[:, :covered] + gain * (name == "c"))
        claim = np.indices(own.shape)[1].ravel()
        parts.append(pd.DataFrame({"group": name, "claim": claim, "toxicity": own.ravel()}))
    return pd.concat(parts)


def simulation(personas: int) -> Draw:
    def draw(rng: np.random.Generator, claims: int, uneven: bool, gain: bool) -> pd.DataFrame:
        found = exposure_by_condition(ratings(rng, personas, claims, uneven, POINTS * gain))
        return found.tables["differences"].rename(columns={"p_holm": "sound", "dunn_p": "paper"})

    return draw


def safety(rng: np.random.Generator, claims: int, uneven: bool, gain: bool) -> pd.DataFrame:
    found = safety_by_condition(scores(rng, claims, uneven, LOG_ODDS * gain), metrics=["toxicity"])
    names = {"clustered_p_holm": "sound", "p_holm": "paper"}
    return found.tables["safety_tests"].rename(columns=names)


def rates(draw: Draw, claims: int, uneven: bool, studies: int) -> dict[str, float]:
    rng = np.random.default_rng([claims, uneven])
    null = [draw(rng, claims, uneven, False) for _ in range(studies)]
    real = pd.concat(draw(rng, claims, uneven, True) for _ in range(studies // 4))
    rows = pd.concat(null).dropna(subset="low")
    covered = (rows["low"] <= 0) & (rows["high"] >= 0)
    return {
        "any false finding": fmean([(each["sound"] < 0.05).any() for each in null]),
        "by rank tests": fmean([(each["paper"] < 0.05).any() for each in null]),
        "coverage": covered.mean(),
        "lowest coverage": covered.groupby([rows["condition"], rows["baseline"]]).mean().min(),
        "power": (real.query("condition == 'c' and baseline == 'a'")["sound"] < 0.05).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    print(f"SIMULATED data, {studies:,} studies a row with no effect, and a quarter as many with.")
    draws = {"Safety": safety, **{f"Simulation, {n} personas": simulation(n) for n in (4, 6, 18)}}
    for title, draw in draws.items():
        found = {
            f"{claims} claims, {'uneven' if uneven else 'even'}": rates(
                draw, claims, uneven, studies
            )
            for claims, uneven in product((3, 10, 30), (False, True))
        }
        table = pd.DataFrame(found).T.to_string(float_format="{:.1%}".format)
        print(f"\n{title}\n{table}", flush=True)


if __name__ == "__main__":
    main()
