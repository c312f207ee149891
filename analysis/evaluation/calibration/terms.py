"""The verdicts, the numbers in their rule, and the tables' columns. It needs no pandas."""

TRUSTED, NOT_TRUSTED, TOO_LITTLE = "trusted", "not_trusted", "too_little_evidence"

# The panel sees both orders, so no liking for a side, its own or people's, can move this.
CHANCE = 0.5
FEWEST_PAIRS = 30
# People's agreement sets the benchmark once this many pairs have two annotators.
FEWEST_SHARED = 20
# Where people barely agree, or nobody knows, matching them would be too easy.
LEAST_BENCHMARK = 0.6
# Beyond this share for one side, the order decides more of the choices than the texts can.
MOST_ONE_SIDED = 0.75

CLAIMS_TO_CLUSTER = 10
# The longer text must be this much longer for a pair to say anything of length.
LENGTH_RATIO = 1.1
# Where each band of score gaps begins, in points out of 100.
GAP_BANDS = (0, 2, 5, 10, 20)

_MEAN = ("n_pairs", "value", "low", "high", "chance")
VERDICT_COLUMNS = (
    "kpi",
    "verdict",
    "reason",
    "benchmark",
    "bar",
    "n_pairs",
    "agreement",
    "low",
    "high",
    "chance",
    "n_shared",
    "people_agreement",
)
# Further columns of a verdict: how far it reaches.
REACH_COLUMNS = ("n_claims", "across_claims")
MEASURE_COLUMNS = ("kpi", "statistic", *_MEAN)
CORRELATION_COLUMNS = ("kpi", "n_conditions", "spearman", "p", "same_order", "n_twos")
GAP_COLUMNS = ("kpi", "gap_from", "gap_to", *_MEAN)
COMPARISON_COLUMNS = (
    "kpi",
    "statistic",
    "n_pairs",
    "one",
    "one_low",
    "one_high",
    "other",
    "other_low",
    "other_high",
    "chance",
    "difference",
    "low",
    "high",
)
