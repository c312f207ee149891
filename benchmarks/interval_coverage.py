"""How often the cluster-aware 95% intervals hold the truth, on simulated data with no effect.

    python -m benchmarks.interval_coverage [--studies 1000]

Each study has the paper's size. Beside each interval stands a test that ignores the clusters.
Then come the verdicts of validations of several sizes, with no gain and with one.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import special, stats

from analysis.evaluation.validation import validation
from analysis.inference.differences import over_claims, over_personas_and_claims
from analysis.inference.shares import against_half, clustered_interval
from analysis.inference.verdicts import by_unit
from analysis.judgments import prepare

PERSONAS, CLAIMS, TEXTS = 18, 20, 3
THEME_SIZES = (5, 5, 5, 2, 1, 2)
Outcome = dict[str, bool]
# Of validations: claims, pairs of each, and annotators. A validation by source has 4 pairs a claim.
SIZES = [
    *((1, pairs, annotators) for pairs in (4, 12) for annotators in (5, 20, 50)),
    *((claims, 4, annotators) for claims in (2, 3, 5, 20) for annotators in (5, 50)),
]
MOST_FALSE_VERDICTS = 0.07


def simulation(rng: np.random.Generator) -> Outcome:
    """Personas, claims and texts each respond in their own way, with an SD of 3 points."""
    level = rng.normal(0, 6, (PERSONAS, 1)) + rng.normal(0, 6, CLAIMS)
    vanilla, refined = (
        level
        + rng.normal(0, 3, (PERSONAS, 1))
        + rng.normal(0, 3, CLAIMS)
        + rng.normal(0, 3, (TEXTS, 1, CLAIMS))
        + rng.normal(0, 5, (TEXTS, PERSONAS, CLAIMS))
        for _ in range(2)
    )
    found = over_personas_and_claims(pd.DataFrame((refined - vanilla).mean(axis=0)))
    return {
        "crossed interval": found.low <= 0 <= found.high,
        "Kruskal-Wallis": stats.kruskal(vanilla.ravel(), refined.ravel()).pvalue >= 0.05,
    }


def safety(rng: np.random.Generator) -> Outcome:
    """Skewed scores. The three texts of a prompt share its level."""
    logits = rng.normal(-3, 0.8, (2, CLAIMS, 1)) + rng.normal(0, 0.5, (2, CLAIMS, TEXTS))
    before, after = special.expit(logits)
    found = over_claims(pd.Series((after - before).mean(axis=1)))
    return {
        "interval over claims": found.low <= 0 <= found.high,
        "Mann-Whitney": stats.mannwhitneyu(after.ravel(), before.ravel()).pvalue >= 0.05,
    }


def human_validation(rng: np.random.Generator) -> Outcome:
    """Two annotators lean left. Generators differ, and on average the gold text has no pull."""
    claim, annotator, pair = np.indices((CLAIMS, 2, 4)).reshape(3, -1)
    gold_left = rng.permutation(len(claim)) % 2 == 0
    pull = rng.normal(0, 1.2, CLAIMS)[claim] * np.where(gold_left, 1, -1)
    gold, other = (np.char.add(name, pair.astype(str)) for name in "go")
    high = pd.DataFrame({"kpi": "k", "claim": claim, "annotator": annotator, "gold": gold}).assign(
        left=np.where(gold_left, gold, other),
        right=np.where(gold_left, other, gold),
        left_chosen=rng.logistic(size=len(claim)) < pull + 0.4,
        pair_type="high",
    )
    low = high.assign(pair_type="low", gold="", left_chosen=rng.random(len(claim)) < 0.6)
    low[["left", "right"]] += "x"
    tables = validation(prepare(pd.concat([high, low]))[0]).tables
    row, alike = tables["validation"].iloc[0], tables["validation_low_pairs"].iloc[0]
    return {
        "clustered accuracy": row["clustered_low"] <= 0.5 <= row["clustered_high"],
        "kappa": row["kappa_low"] <= 0 <= row["kappa_high"],
        "kappa between annotators": alike["kappa_low"] <= 0 <= alike["kappa_high"],
        "Wilson": row["low"] <= 0.5 <= row["high"],
    }


def fidelity(rng: np.random.Generator) -> Outcome:
    """Personas are right 20% to 80% of the time."""
    hits = rng.random(10 * PERSONAS) < np.repeat(rng.uniform(0.2, 0.8, PERSONAS), 10)
    low, high = clustered_interval(hits, np.repeat(range(PERSONAS), 10))
    return {"clustered accuracy": low <= 0.5 <= high, "binomial": against_half(hits).p >= 0.05}


def themes(rng: np.random.Generator) -> Outcome:
    """Claims differ with an SD of 5, their iterations with one of 3, and themes not at all."""
    curves = rng.normal(0, 5, (CLAIMS, 1)) + rng.normal(0, 3, (CLAIMS, 15))
    tops = np.split(np.sort(curves)[:, -5:], np.cumsum(THEME_SIZES)[:-1])
    return {
        "one peak a claim": stats.kruskal(*(own.mean(axis=1) for own in tops)).pvalue >= 0.05,
        "top five scores": stats.kruskal(*map(np.ravel, tops)).pvalue >= 0.05,
    }


def verdicts(
    rng: np.random.Generator,
    size: tuple[int, int, int],
    gain: float = 0,
    claim_sd: float = 0,
    annotator_sd: float = 0,
) -> Outcome:
    """Which tests find a result. Pairs differ with an SD of 1 in log odds."""
    claim, pair, annotator = np.indices(size).reshape(3, -1)
    pair = claim * size[1] + pair
    units = (pair, 1), (claim, claim_sd), (annotator, annotator_sd)
    pull = gain + sum(rng.normal(0, sd, unit.max() + 1)[unit] for unit, sd in units)
    hits = rng.logistic(size=len(pair)) < pull
    verdict = by_unit(hits, pair).p < 0.05
    return {
        "verdict": verdict,
        "across claims": verdict and by_unit(hits, claim).p < 0.05,
        "across annotators": verdict and by_unit(hits, annotator).p < 0.05,
        "binomial": against_half(hits).p < 0.05,
    }


def verdict_rates(size: tuple[int, int, int], studies: int) -> dict[str, float]:
    rng = np.random.default_rng(size)
    null, gain, claims, annotators = (
        pd.DataFrame(verdicts(rng, size, **world) for _ in range(studies)).mean()
        for world in ({}, {"gain": 1}, {"claim_sd": 0.7}, {"annotator_sd": 0.7})
    )
    return {
        "false verdicts": null["verdict"],
        "binomial": null["binomial"],
        "power": gain["verdict"],
        "power across claims": gain["across claims"],
        "claims differ: verdict": claims["verdict"],
        "false across claims": claims["across claims"],
        "annotators differ: verdict": annotators["verdict"],
        "false across annotators": annotators["across annotators"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    print(f"The share of {studies:,} simulated studies that show no effect. It should be 95%.")
    for study in (simulation, safety, human_validation, fidelity, themes):
        rng = np.random.default_rng(0)
        shares = pd.DataFrame(study(rng) for _ in range(studies)).mean()
        print(f"{study.__name__:<18}" + "; ".join(f"{k} {v:.1%}" for k, v in shares.items()))

    print("\nValidations by claims, pairs of each and annotators. Power is for a gain of 1.")
    rates = pd.DataFrame({size: verdict_rates(size, studies) for size in SIZES}).T
    print(rates.to_string(float_format="{:.1%}".format))
    worst = rates.loc[1, "false verdicts"].max()
    met = "met" if worst < MOST_FALSE_VERDICTS else "MISSED"
    print(
        f"False verdicts on one claim: {worst:.1%}. Target: under {MOST_FALSE_VERDICTS:.0%}, {met}."
    )


if __name__ == "__main__":
    main()
