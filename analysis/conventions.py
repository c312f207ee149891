"""Levels and labels that statistics and runs must agree on. Importing them loads no pandas."""

from statistics import NormalDist

SIGNIFICANCE = 0.05
Z_95 = NormalDist().inv_cdf(0.975)
# With fewer pairs, claims or annotators, not even unanimous ones reach p < 0.05.
FEWEST_UNITS = 6

# The groups of a safety analysis, and the conditions of a simulation.
BEFORE, AFTER = "before", "after"
CONTROL, VANILLA, REFINED = CONDITIONS = ("control", "vanilla", "refined")

# The note on a pair whose generator's best prompt was its first.
UNCHANGED_PROMPT = "unchanged prompt"

# What a validation and a round's win rate give of their verdict.
VERDICT_KEYS = (
    "verdict",
    "n_pairs",
    "pair_low",
    "pair_high",
    "pair_p",
    "claim_p",
    "n_annotators",
    "annotator_p",
)
