"""Whether people choose the gold answer of pairs that have one, and no side of low pairs.

A tie is half a choice of each text, and in agreement a third answer.
"""

import numpy as np
import pandas as pd

from analysis.conventions import REFINED, UNCHANGED_PROMPT, VANILLA, VERDICT_KEYS
from analysis.inference.shares import against_half, alike, clustered_interval
from analysis.inference.verdicts import UNDECIDED, by_unit, verdict_of
from analysis.judgments import (
    VALIDATION_PAIR_TYPES,
    codes_of,
    groups,
    left_shares,
    pair_numbers,
    signs_of,
    tied,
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
_AGREEMENT = (
    "n_shared_pairs",
    "agreement",
    "chance_agreement",
    "kappa",
    "agreement_low",
    "agreement_high",
    *_KAPPA_INTERVAL,
)
COLUMNS = (*_ACCURACY, *VERDICT_KEYS, "ties", "refined")
BY_ANNOTATOR_COLUMNS = ("annotator", *_ACCURACY, "ties")
AGREEMENT_COLUMNS = ("kpi", "pair_type", *_AGREEMENT)
LOW_PAIR_COLUMNS = (
    "kpi",
    "n",
    "left_share",
    "low",
    "high",
    "p",
    *_CLUSTERED,
    *_AGREEMENT,
    "n_gold",
    "gold_share",
    "gold_low",
    "gold_high",
    *VERDICT_KEYS,
    "ties",
)
# The conditions of the texts that a refinement's own studies set against its refined ones.
_UNREFINED = ("initial", VANILLA)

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
_NO_PAIRS = (
    "There are no judgments of high- or low-difference pairs, or of others with a gold answer."
)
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
_AGREEMENT_FORCED_TIES = (
    "Kappa between annotators is not given where habits alone force them to agree, each "
    "always giving one answer: the same side, or a tie."
)


def validation_rows(judgments: pd.DataFrame) -> pd.DataFrame:
    """Of prepared judgments: those of high and low pairs, and of any others with a gold answer."""
    return judgments[judgments["pair_type"].isin(VALIDATION_PAIR_TYPES) | (judgments["gold"] != "")]


def validation(judgments: pd.DataFrame) -> Result:
    """Side bias on low pairs, accuracy on the others, and agreement. From prepared judgments."""
    warnings = Warnings()
    judgments = validation_rows(judgments)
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

    rows: list[tuple[object, ...]] = []
    annotator_rows, low_rows, agreement_rows = [], [], []
    for (kpi, pair_type), choices in groups(judgments, COLUMNS[:2]):
        if pair_type != "low":
            scored = choices[~(unchanged | no_gold)[choices.index]]
            rows.append(_accuracy_row(kpi, pair_type, scored, warnings))
            if agreement := _agreement(scored, warnings, kpi):
                agreement_rows.append((kpi, pair_type, *agreement))
            for (annotator,), own in groups(scored, ["annotator"]):
                figures = _accuracy(own, warnings, annotator=annotator, kpi=kpi)
                annotator_rows.append((annotator, kpi, pair_type, *figures, _ties(own)))
        else:
            n, chose_left = len(choices), left_shares(choices)
            left = against_half(chose_left)
            n_claims, *interval = _by_claim(choices, chose_left, warnings, kpi=kpi)
            verdict = *_verdict(choices, chose_left), _ties(choices)
            gaps = [np.nan] * 4
            rows.append((kpi, pair_type, n, *gaps, left.p, n_claims, *gaps, *verdict, False))
            if not (agreement := _agreement(choices, warnings, kpi)):
                warnings.add(_NOT_SHARED, kpi=kpi)
                agreement = 0, *[np.nan] * 7
            gold = _gold_share(choices, warnings, kpi)
            low_rows.append((kpi, n, *left, n_claims, *interval, *agreement, *gold, *verdict))
            warnings.add(LOW_PAIRS_HAVE_NO_ACCURACY)

    tables = {
        "validation": pd.DataFrame(rows, columns=COLUMNS),
        "validation_by_annotator": pd.DataFrame(annotator_rows, columns=BY_ANNOTATOR_COLUMNS),
        "validation_low_pairs": pd.DataFrame(low_rows, columns=LOW_PAIR_COLUMNS),
        "validation_agreement": pd.DataFrame(agreement_rows, columns=AGREEMENT_COLUMNS),
    }
    return Result(tables, warnings.lines())


def scored_rows(judgments: pd.DataFrame) -> pd.DataFrame:
    """Of prepared judgments: those that count towards an accuracy."""
    pair_type = judgments["pair_type"]
    unchanged = (pair_type == "high") & judgments["unchanged_prompt"]
    return judgments[(judgments["gold"] != "") & (pair_type != "low") & ~unchanged]


def accuracies(scored: pd.DataFrame) -> pd.DataFrame:
    """The rows of the table `validation` for `scored_rows`, without its slower companions."""
    rows = [
        _accuracy_row(kpi, pair_type, own, Warnings())
        for (kpi, pair_type), own in groups(scored, COLUMNS[:2])
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _accuracy_row(
    kpi: str, pair_type: str, scored: pd.DataFrame, warnings: Warnings
) -> tuple[object, ...]:
    figures, verdict = _accuracy(scored, warnings, kpi=kpi), _verdict(scored, chose_gold(scored))
    return kpi, pair_type, *figures, *verdict, _ties(scored), _is_refined(scored)


def _gold_left(choices: pd.DataFrame) -> np.ndarray:
    return choices["gold"].to_numpy() == choices["left"].to_numpy()


def chose_gold(choices: pd.DataFrame) -> np.ndarray:
    """The gold text's share of each win."""
    return np.where(_gold_left(choices), left_shares(choices), 1 - left_shares(choices))


def _ties(choices: pd.DataFrame) -> int:
    return int(tied(choices).sum())


def _is_refined(scored: pd.DataFrame) -> bool:
    """Whether every pair sets a refined text, as gold, against one of a first or plain prompt."""
    sides = scored[["left_condition", "right_condition"]].to_numpy().T
    gold, other = np.where(_gold_left(scored), sides, sides[::-1])
    return bool(len(gold) and (gold == REFINED).all() and np.isin(other, _UNREFINED).all())


def _verdict(choices: pd.DataFrame, hits: np.ndarray) -> tuple[str | float, ...]:
    if choices.empty:
        return UNDECIDED, 0, *[np.nan] * 4, 0, np.nan
    pairs = by_unit(hits, pair_numbers(choices))
    claims, people = (by_unit(hits, codes_of(choices, unit)) for unit in ("claim", "annotator"))
    return verdict_of(hits.mean(), pairs.p), *pairs, claims.p, people.n_units, people.p


def _by_claim(
    choices: pd.DataFrame, hits: np.ndarray, warnings: Warnings, **place: str
) -> tuple[int, float, float]:
    """A claim's pairs share texts, or the generator that wrote them, so claims are the clusters."""
    n_claims, low, high, _ = by_unit(hits, codes_of(choices, "claim"))
    if n_claims == 1:
        warnings.add(_ONE_CLAIM, **place)
    return n_claims, low, high


def _accuracy(choices: pd.DataFrame, warnings: Warnings, **place: str) -> tuple[float, ...]:
    if choices.empty:
        warnings.add(_NO_GOLD, **place)
        return 0, *[np.nan] * 5, 0, *[np.nan] * 4
    gold_left, chose_left, hits = _gold_left(choices), left_shares(choices), chose_gold(choices)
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
    hits = chose_gold(choices)
    return len(hits), hits.mean(), *_by_claim(choices, hits, warnings, kpi=kpi)[1:]


def _agreement(choices: pd.DataFrame, warnings: Warnings, kpi: str) -> tuple[float, ...]:
    """How often two annotators of one pair gave the same answer, against chance, and kappa.

    Chance is what their own habits of side and of ties would give on the sides they were shown.
    For two annotators who saw the same pairs on the same sides, this is Cohen's kappa.
    Empty where no pair was judged by two.
    """
    first, second = unordered_pairs(choices)
    first_is_left = np.where(codes_of(choices, "left") == first, 1, -1)
    signs = signs_of(choices)
    cast = pd.DataFrame({"vote": signs, "chose": abs(signs), "tied": 1 - abs(signs)}, choices.index)
    habits = cast.groupby(choices["annotator"], observed=True).transform("mean")
    for answers in (cast, habits):
        answers["vote"] *= first_is_left
    votes = (
        choices[["claim", "annotator"]]
        .assign(first=first, second=second)
        .join([cast, habits.add_prefix("habit_")])
        .groupby(["claim", "first", "second", "annotator"], observed=True)
        .mean()
    )
    pair = ["claim", "first", "second"]
    judges = votes.groupby(level=pair, observed=True).size()
    if not (judges > 1).any():
        return ()
    # Over ordered pairs of different annotators, the sum of x_i * x_j is (sum x)^2 - sum x^2.
    products = votes.groupby(level=pair, observed=True).sum() ** 2
    products -= (votes**2).groupby(level=pair, observed=True).sum()
    products, judges = products[judges > 1], judges[judges > 1]
    meetings = judges * (judges - 1)
    means = (products.sum() / meetings.sum()).to_numpy()
    agreement, chance = alike(*means[:3]), alike(*means[3:])
    if chance == 1:
        warnings.add(_AGREEMENT_FORCED if signs.all() else _AGREEMENT_FORCED_TIES, kpi=kpi)
    interval = clustered_interval(
        alike(*((products[name] / meetings).to_numpy() for name in cast)),
        judges.index.get_level_values("claim").astype(str).to_numpy(),
        meetings.to_numpy(),
        # Once one annotator's choice is known, each of the others adds one fact.
        independent=int((judges - 1).sum()),
    )
    if np.isnan(interval[0]) and choices["claim"].nunique() > 1:
        warnings.add(_ONE_CLAIM, kpi=kpi)
    kappa, *kappa_interval = _as_kappa(chance, agreement, *interval)
    return len(judges), agreement, chance, kappa, *interval, *kappa_interval
