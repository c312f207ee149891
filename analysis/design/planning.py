"""What a design will cost, and how precise its results should be. Needs only the standard library.

Precision is that of the effects model on balanced, non-adaptive pairs, in closed form: the
comparisons act as one noisy measurement of each text, and the model's terms as strata of an
analysis of variance.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from analysis.conventions import Z_95
from analysis.design.effort import LEFT_OUT_OF_PAY, Effort
from analysis.phrases import count


@dataclass(frozen=True)
class Spreads:
    """The true SDs of a strength's terms, in log odds."""

    technique: float = 0.45
    style: float = 0.45
    interaction: float = 0.15
    text: float = 0.6


@dataclass(frozen=True)
class Tastes:
    """The true SDs of how annotators and claims differ, in log odds. By default, the pilot's."""

    # An annotator's own liking for a technique, a style, the left side and a single text.
    technique: float = 0.37
    style: float = 0.28
    side: float = 0.15
    text: float = 0.65
    # How much better or worse a technique and a style suit one claim.
    claim_technique: float = 0.25
    claim_style: float = 0.1


TYPICAL = Spreads()
TYPICAL_TASTES = Tastes()
ONE_TASTE = Tastes(0, 0, 0, 0, 0, 0)


@dataclass(frozen=True)
class Plan:
    # Pairs judged in the whole study, and how many of them hold any one text.
    pairs: int
    comparisons_per_text: float
    # Half the width of a typical 95% interval, in log odds. None without techniques or styles.
    text_margin: float
    effect_margin: float | None
    # Spearman's correlation between a claim's estimated and true strengths. Chance is 0.
    rank_correlation: float
    hours_each: float
    hours: float
    pay_each: float
    pay: float
    sentences: tuple[str, ...]
    warnings: tuple[str, ...]


def plan_study(
    *,
    texts: int,
    annotators: int,
    pairs: float,
    claims: int = 1,
    techniques: int = 0,
    styles: int = 0,
    seconds_per_pair: float = 30,
    hourly_pay: float = 0,
    judges_per_pair: float = 1,
    extra_pairs: int = 0,
    spreads: Spreads = TYPICAL,
    tastes: Tastes = TYPICAL_TASTES,
    claims_each: int | None = None,
) -> Plan:
    """`texts` is per claim, and `pairs` per annotator and claim.

    `judges_per_pair` is how many annotators see the same pair. `extra_pairs` are each annotator's
    checks, repeats and practice, which take time and add no precision. With `claims_each`, an
    annotator sees only that many of the claims.
    """
    _require(texts=(texts, 2), annotators=(annotators, 1), claims=(claims, 1))
    _require(techniques=(techniques, 0), styles=(styles, 0), extra_pairs=(extra_pairs, 0))
    _require(pairs=(pairs, 0), seconds_per_pair=(seconds_per_pair, 0), hourly_pay=(hourly_pay, 0))
    claims_each = claims if claims_each is None else min(claims_each, claims)
    _require(judges_per_pair=(judges_per_pair, 1), claims_each=(claims_each, 1))
    # How many annotators see a claim.
    readers = annotators * claims_each / claims
    _require(annotators_a_claim=(readers, 1))
    if not pairs or spreads.text <= 0:
        raise ValueError("A plan needs some pairs, and texts that differ.")

    comparisons = 2 * readers * pairs / texts
    # The model can go beyond a sample only if it has two of them.
    if annotators == 1:
        tastes = replace(tastes, technique=0, style=0, side=0, text=0)
    strata = _strata(texts, claims, annotators, max(techniques, 1), max(styles, 1), spreads, tastes)
    dimensions = sum(stratum.size for stratum in strata)
    own = spreads.text**2
    prior = own + sum(s.size * (s.shared + s.claim) for s in strata) / dimensions
    # About the claim's mean, a text keeps this share of its variance.
    centred = 1 - 1 / texts
    spread = prior + sum(s.size * s.taste for s in strata) * annotators / dimensions
    noise = centred / _precision(comparisons, min(judges_per_pair, readers), spread, own)
    # An annotator who meets a text again brings the same liking for it.
    noise += tastes.text**2 * max(0, 1 / readers - 1 / comparisons)
    # Where claims have different annotators, their tastes pass for differences between the claims.
    strata = [
        s._replace(taste=s.taste + s.own_taste * (1 / readers - 1 / annotators)) for s in strata
    ]
    left_over = sum(
        s.size / (1 / (s.shared + s.claim + own) + 1 / (noise + s.taste)) for s in strata
    )
    left_over /= dimensions
    text_margin = Z_95 * math.sqrt(left_over * centred)
    # Spearman's correlation of normal pairs, as expected in a sample of this size.
    r = math.sqrt(1 - left_over / prior)
    rank_correlation = 6 / math.pi * (math.asin(r) + (texts - 2) * math.asin(r / 2)) / (texts + 1)
    effect_variance = sum(_effect_doubt(s, own + noise) for s in strata if s.shared)
    has_effects = max(techniques, styles) > 1
    effect_margin = Z_95 * math.sqrt(effect_variance / (texts * claims)) if has_effects else None

    effort = Effort(annotators, pairs * claims_each + extra_pairs, seconds_per_pair, hourly_pay)
    sentences = [
        f"Each text is compared about {count(round(comparisons), 'time')}. Expect a claim's "
        f"ranking to correlate at about {rank_correlation:.2f} with the true one (chance is 0), "
        f"and each text's strength to be known to within {text_margin:.2f}."
    ]
    if effect_margin is not None:
        sentences.append(
            f"Each combination's effect should be known to within {effect_margin:.2f}, which is "
            f"about {25 * effect_margin:.0f} points of its chance of beating an average one."
        )
    sentences += [
        effort.sentence,
        "This assumes that texts, and annotators' tastes, differ by a typical amount. So more "
        f"annotators help more than more pairs for each. {LEFT_OUT_OF_PAY}",
    ]
    warnings = effort.warnings
    if readers * pairs / judges_per_pair < texts - 1:
        warnings.append(
            f"Linking {texts:,} texts takes at least {texts - 1:,} different pairs a claim. With "
            "fewer, they fall into groups that cannot be ranked against each other."
        )
    return Plan(
        round(annotators * pairs * claims_each),
        comparisons,
        text_margin,
        effect_margin,
        rank_correlation,
        effort.hours_each,
        effort.hours,
        effort.hours_each * hourly_pay,
        effort.hours * hourly_pay,
        tuple(sentences),
        tuple(warnings),
    )


def _require(**least: tuple[float, int]) -> None:
    for name, (value, lowest) in least.items():
        if not lowest <= value < math.inf:
            raise ValueError(f"{name.replace('_', ' ').capitalize()} must be at least {lowest}.")


class _Stratum(NamedTuple):
    """Some dimensions in which strengths differ, and the variance that each kind of term gives."""

    size: int
    shared: float = 0
    claim: float = 0
    # Of the annotators' mean taste, which is noise.
    taste: float = 0
    # Of one annotator's taste, within one claim.
    own_taste: float = 0


def _strata(
    texts: int,
    claims: int,
    annotators: int,
    techniques: int,
    styles: int,
    spreads: Spreads,
    tastes: Tastes,
) -> list[_Stratum]:
    total = texts * claims
    both = min(techniques, styles) > 1
    interaction = both * spreads.interaction**2 * max(1, total / (techniques * styles))
    mains, by_claim = [], []
    for levels, sd, claim_sd, taste_sd in (
        (techniques, spreads.technique, tastes.claim_technique, tastes.technique),
        (styles, spreads.style, tastes.claim_style, tastes.style),
    ):
        each = max(1, total / levels)
        claim = (claims > 1) * claim_sd**2 * max(1, texts / levels)
        taste = taste_sd**2 * each / annotators
        mains.append(_Stratum(levels - 1, sd**2 * each + interaction, claim, taste))
        own_taste = taste_sd**2 * max(1, texts / levels)
        by_claim.append(_Stratum((levels - 1) * (claims - 1), claim=claim, own_taste=own_taste))
    wanted = *mains, _Stratum((techniques - 1) * (styles - 1), interaction), *by_claim
    strata, free = [], total - claims
    for stratum in (*wanted, _Stratum(total)):
        strata.append(stratum._replace(size=min(stratum.size, free)))
        free -= strata[-1].size
    return strata


def _effect_doubt(stratum: _Stratum, noise: float) -> float:
    """The variance left in a stratum's effects, with what estimating their spread adds to it."""
    noise += stratum.claim + stratum.taste
    shrinkage = noise / (noise + stratum.shared)
    return stratum.size * shrinkage * (stratum.shared + 2 * noise / (stratum.size + 2))


def _precision(comparisons: float, judges: float, prior: float, own: float) -> float:
    """What a text's comparisons tell of its strength, given that its opponents are uncertain."""
    # The mean of p(1 - p) over random pairs, whose gap has twice the variance of a strength.
    weight = judges * 0.25 / math.sqrt(1 + prior)
    opponents, doubt = comparisons / judges, own
    for _ in range(30):
        doubt = 1 / (1 / own + max(opponents - 1, 0) * weight / (1 + weight * doubt))
    return opponents * weight / (1 + weight * doubt)
