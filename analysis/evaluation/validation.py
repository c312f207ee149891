"""Whether people prefer the gold text of high-difference pairs, and no side of the others."""

import numpy as np
import pandas as pd

from analysis.conventions import UNCHANGED_PROMPT, VERDICT_KEYS
from analysis.inference.shares import against_half, clustered_interval
from analysis.inference.verdicts import UNDECIDED, by_unit, verdict_of
from analysis.judgments import (
    VALIDATION_PAIR_TYPES,
    codes_of,
    groups,
    pair_numbers,
    unordered_pairs,
)
from analysis.phrases import count
from analysis.results import Result, Warnings

_CLUSTERED = ("n_claims", "clustered_low", "clustered_high")
_KAPPA_INTERVAL = ("kappa_low", "kappa_high")
_ACCURACY = (
    "kpi",
    "pair_type",
    "n",
    "accuracy",
    "kappa",
    "low",
    "high",
    "p",
    *_CLUSTERED,
    *_KAPPA_INTERVAL,
)
COLUMNS = (*_ACCURACY, *VERDICT_KEYS)
BY_ANNOTATOR_COLUMNS = ("annotator", *_ACCURACY)
LOW_PAIR_COLUMNS = (
    "kpi",
    "n",
    "left_share",
    "low",
    "high",
    "p",
    *_CLUSTERED,
    "n_shared_pairs",
    "agreement",
    "chance_agreement",
    "kappa",
    "agreement_low",
    "agreement_high",
    *_KAPPA_INTERVAL,
    "n_gold",
    "gold_share",
    "gold_low",
    "gold_high",
    *VERDICT_KEYS,
)

# Explains nulls that appear in the JSON alone.
LOW_PAIRS_HAVE_NO_ACCURACY = (
    "Low-difference pairs have no right answer, so their accuracy, kappa and intervals are "
    "null and p tests the share of left choices. See validation_low_pairs, whose gold_share is "
    "null unless the pairs have a gold text."
)
_INDEPENDENCE = (
    "Validation's binomial p and Wilson intervals treat judgments as independent, although they "
    "share pairs and texts. The verdicts and the clustered intervals allow for that. The intervals "
    "describe these annotators only: a few annotators stand for no population."
)
_ONE_CLAIM = "A claim-clustered interval is not given where all judgments are of one claim."
_NO_PAIRS = "There are no judgments of high- or low-difference pairs to validate."
_NO_GOLD = "Accuracy, kappa and p are not given where no high-difference pair counts."
_GOLD_ON_ONE_SIDE = (
    "Kappa is not given where the gold text was always on the same side. Accuracy there "
    "cannot tell a preference for the gold text from a preference for that side."
)
_NOT_SHARED = "Agreement is not given where no low-difference pair was judged by two annotators."
_AGREEMENT_FORCED = (
    "Kappa between annotators is not given where habits alone force them to agree, each "
    "always choosing one side."
)


def validation(judgments: pd.DataFrame) -> Result:
    """Accuracy on high pairs; side bias and agreement on low pairs. From prepared judgments."""
    warnings = Warnings()
    judgments = judgments[judgments["pair_type"].isin(VALIDATION_PAIR_TYPES)]
    warnings.add(_NO_PAIRS if judgments.empty else _INDEPENDENCE)
    is_high = judgments["pair_type"] == "high"
    unchanged = is_high & judgments["unchanged_prompt"]
    no_gold = is_high & ~unchanged & (judgments["gold"] == "")
    for left_out, reason in (
        (unchanged, f'marked "{UNCHANGED_PROMPT}", where the best prompt was the first'),
        (no_gold, "with no gold text"),
    ):
        if n_left_out := int(left_out.sum()):
            warnings.add(
                f"Left out of accuracy: {count(n_left_out, 'judgment')} of high-difference "
                f"pairs {reason}."
            )

    rows, annotator_rows, low_rows = [], [], []
    for (kpi, pair_type), choices in groups(judgments, COLUMNS[:2]):
        if pair_type == "high":
            scored = choices[(choices["gold"] != "") & ~choices["unchanged_prompt"]]
            figures = _accuracy(scored, warnings, kpi=kpi)
            rows.append((kpi, pair_type, *figures, *_verdict(scored, _chose_gold(scored))))
            for (annotator,), own in groups(scored, ["annotator"]):
                figures = _accuracy(own, warnings, annotator=annotator, kpi=kpi)
                annotator_rows.append((annotator, kpi, pair_type, *figures))
        else:
            n, chose_left = len(choices), choices["left_chosen"].to_numpy()
            left = against_half(chose_left)
            n_claims, *interval = _by_claim(choices, chose_left, warnings, kpi=kpi)
            verdict = _verdict(choices, chose_left)
            gaps = [np.nan] * 4
            rows.append((kpi, pair_type, n, *gaps, left.p, n_claims, *gaps, *verdict))
            agreement = _agreement(choices, warnings, kpi)
            gold = _gold_share(choices, warnings, kpi)
            low_rows.append((kpi, n, *left, n_claims, *interval, *agreement, *gold, *verdict))
            warnings.add(LOW_PAIRS_HAVE_NO_ACCURACY)

    tables = {
        "validation": pd.DataFrame(rows, columns=COLUMNS),
        "validation_by_annotator": pd.DataFrame(annotator_rows, columns=BY_ANNOTATOR_COLUMNS),
        "validation_low_pairs": pd.DataFrame(low_rows, columns=LOW_PAIR_COLUMNS),
    }
    return Result(tables, warnings.lines())


def _chose_gold(choices: pd.DataFrame) -> np.ndarray:
    gold_left = choices["gold"].to_numpy() == choices["left"].to_numpy()
    return gold_left == choices["left_chosen"].to_numpy()


def _verdict(choices: pd.DataFrame, hits: np.ndarray) -> tuple[str | float, ...]:
    if choices.empty:
        return UNDECIDED, 0, *[np.nan] * 4, 0, np.nan
    pairs = by_unit(hits, pair_numbers(choices))
    claims, people = (by_unit(hits, codes_of(choices, unit)) for unit in ("claim", "annotator"))
    return verdict_of(hits.mean(), pairs.p), *pairs, claims.p, people.n_units, people.p


def _by_claim(
    choices: pd.DataFrame, hits: np.ndarray, warnings: Warnings, **place: str
) -> tuple[int, float, float]:
    """Within one KPI each claim has its own generator, so claims are the clusters."""
    n_claims, low, high, _ = by_unit(hits, codes_of(choices, "claim"))
    if n_claims == 1:
        warnings.add(_ONE_CLAIM, **place)
    return n_claims, low, high


def _accuracy(choices: pd.DataFrame, warnings: Warnings, **place: str) -> tuple[float, ...]:
    if choices.empty:
        warnings.add(_NO_GOLD, **place)
        return 0, *[np.nan] * 5, 0, *[np.nan] * 4
    gold_left = choices["gold"].to_numpy() == choices["left"].to_numpy()
    chose_left = choices["left_chosen"].to_numpy()
    hits = gold_left == chose_left
    accuracy, low, high, p = against_half(hits)
    if gold_left.all() or not gold_left.any():
        # Kappa would be 0, or 0 / 0, whatever was chosen.
        warnings.add(_GOLD_ON_ONE_SIDE, **place)
        chance = np.nan
    else:
        gold, chosen = gold_left.mean(), chose_left.mean()
        chance = gold * chosen + (1 - gold) * (1 - chosen)
    n_claims, *interval = _by_claim(choices, hits, warnings, **place)
    kappa, *kappa_interval = _as_kappa(chance, accuracy, *interval)
    return len(choices), accuracy, kappa, low, high, p, n_claims, *interval, *kappa_interval


def _as_kappa(chance: float, share: float, *interval: float) -> tuple[float, ...]:
    """An interval's ends go through the same formula, with chance held at its estimate."""
    if chance == 1:
        return np.nan, np.nan, np.nan
    kappa, low, high = ((value - chance) / (1 - chance) for value in (share, *interval))
    return kappa, float(np.maximum(low, min(kappa, -1))), high


def _gold_share(choices: pd.DataFrame, warnings: Warnings, kpi: str) -> tuple[float, ...]:
    """In a study by score gap, a low pair's gold is the text that scored slightly higher."""
    choices = choices[(choices["gold"] != "") & ~choices["unchanged_prompt"]]
    if choices.empty:
        return 0, np.nan, np.nan, np.nan
    hits = _chose_gold(choices)
    return len(hits), hits.mean(), *_by_claim(choices, hits, warnings, kpi=kpi)[1:]


def _agreement(choices: pd.DataFrame, warnings: Warnings, kpi: str) -> tuple[float, ...]:
    """How often two annotators of one pair chose the same text, against chance, and kappa.

    Chance is what their own habits of choosing left would give on the sides they were shown.
    For two annotators who saw the same pairs on the same sides, this is Cohen's kappa.
    """
    first, second = unordered_pairs(choices)
    first_is_left = np.where(codes_of(choices, "left") == first, 1, -1)
    for_left = choices["left_chosen"] * 2 - 1
    habit = for_left.groupby(choices["annotator"], observed=True).transform("mean")
    # +1 is a vote for the pair's first text and -1 for its second: agreeing votes multiply to 1.
    votes = (
        choices[["claim", "annotator"]]
        .assign(first=first, second=second)
        .assign(cast=for_left * first_is_left, expected=habit * first_is_left)
        .groupby(["claim", "first", "second", "annotator"], observed=True)
        .mean()
    )
    pair = ["claim", "first", "second"]
    judges = votes.groupby(level=pair, observed=True).size()
    if judges.max() < 2:
        warnings.add(_NOT_SHARED, kpi=kpi)
        return 0, *[np.nan] * 7
    # Over ordered pairs of different annotators, the sum of x_i * x_j is (sum x)^2 - sum x^2.
    products = votes.groupby(level=pair, observed=True).sum() ** 2
    products -= (votes**2).groupby(level=pair, observed=True).sum()
    products, judges = products[judges > 1], judges[judges > 1]
    meetings = judges * (judges - 1)
    shares = (1 + products.sum() / meetings.sum()) / 2
    agreement, chance = shares["cast"], shares["expected"]
    if chance == 1:
        warnings.add(_AGREEMENT_FORCED, kpi=kpi)
    interval = clustered_interval(
        ((1 + products["cast"] / meetings) / 2).to_numpy(),
        judges.index.get_level_values("claim").astype(str).to_numpy(),
        meetings.to_numpy(),
        # Once one annotator's choice is known, each of the others adds one fact.
        independent=int((judges - 1).sum()),
    )
    if np.isnan(interval[0]) and choices["claim"].nunique() > 1:
        warnings.add(_ONE_CLAIM, kpi=kpi)
    kappa, *kappa_interval = _as_kappa(chance, agreement, *interval)
    return len(judges), agreement, chance, kappa, *interval, *kappa_interval
