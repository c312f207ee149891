"""The power of an experiment, for the analysis that its report does.

That is a two-sided t test of each arm against one control, adjusted by Holm's method. The plan is
for an arm that is the only one to work, which must then pass Holm's strictest level.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

from analysis.conventions import SIGNIFICANCE
from analysis.phrases import count

POWER = 0.8
MOST_PEOPLE = 10_000_000
# With fewer who finish in each arm, robust errors are too rough to plan on.
FEWEST_AN_ARM = 5
# As shares of a scale's length.
_USUAL_SD, _USUAL_EFFECT = 0.3, 0.05
# A scale with no more points than this is coarse, so that two ratings correlate less.
_LABELLED_POINTS, _LABELLED_CORRELATION = 11, 0.6


@dataclass(frozen=True)
class Assumptions:
    """The defaults are for a scale from 0 to 100. See `for_scale`."""

    # Besides the control. All are equally large.
    arms: int = 1
    # Of different people's ratings of one claim, within an arm.
    sd: float = 100 * _USUAL_SD
    asks_before: bool = True
    # Between a person's ratings of one claim before and after.
    before_correlation: float = 0.7
    claims: int = 1
    claims_each: int = 1
    # Between a person's ratings of two claims, once the ratings before are allowed for.
    claim_correlation: float = 0.3
    # The share who give no answer that counts, and are not replaced.
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if self.arms < 1:
            raise ValueError("An experiment needs at least 1 arm besides the control.")
        if not 0 < self.sd < math.inf:
            raise ValueError("The standard deviation must be above 0.")
        if not 1 <= self.claims_each <= self.claims:
            raise ValueError(
                f"Each participant can see from 1 to {count(self.claims, 'claim')}, since the "
                "experiment has no more. Add claims, or give each participant fewer."
            )
        for name in ("before_correlation", "claim_correlation", "dropout"):
            if not 0 <= getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 0 and below 1.")

    @classmethod
    def for_scale(cls, lowest: float, highest: float, **stated: Any) -> "Assumptions":
        """The defaults for a scale with these ends, but for what is stated and not None."""
        usual = cls(sd=round(_USUAL_SD * (highest - lowest), 6))
        if highest - lowest < _LABELLED_POINTS:
            usual = replace(usual, before_correlation=_LABELLED_CORRELATION)
        return replace(usual, **{name: one for name, one in stated.items() if one is not None})

    def in_words(self) -> list[str]:
        test = (
            f"Each of the {self.arms:,} arms is tested against the control, two-sided at "
            f"{SIGNIFICANCE:.0%} with Holm's adjustment. The power is that of an arm that is the "
            "only one to work, and it is higher if others work too."
            if self.arms > 1
            else f"One arm is tested against the control, two-sided at {SIGNIFICANCE:.0%}."
        )
        before = (
            f"A person's ratings before and after correlate at {self.before_correlation:g}."
            if self.asks_before
            else "There is no rating before."
        )
        claims = f"Each participant sees {self.claims_each:,} of {count(self.claims, 'claim')}."
        if self.claims_each > 1:
            claims += (
                f" Their ratings of two claims correlate at {self.claim_correlation:g}"
                + ", once the ratings before are allowed for" * self.asks_before
                + "."
            )
        return [
            test,
            f"People's ratings of one claim have a standard deviation of {in_points(self.sd)}.",
            before,
            claims,
            f"{100 * self.dropout:g}% drop out or are excluded, and are not replaced.",
            "The effect is the mean over the experiment's own texts and claims. To speak of a "
            "condition's texts in general, or of one text, takes more people.",
        ]


USUAL = Assumptions()


def usual_effect(lowest: float, highest: float) -> float:
    """The effect to plan for where none is stated."""
    return round(_USUAL_EFFECT * (highest - lowest), 6)


def in_points(value: float) -> str:
    figure = f"{float(f'{value:.3g}'):,g}"
    return f"{figure} point{'' if figure == '1' else 's'}"


def power(effect: float, people: int, assumed: Assumptions = USUAL) -> float:
    """The chance of finding an arm's effect in its true direction. `people` counts all arms.

    It is 0 where they are too few for the test.
    """
    from scipy.special import nctdtr

    if (test := _test(people, assumed)) is None:
        return 0.0
    se, df, critical = test
    shift = abs(effect) / se
    # Far out in the tail, the distribution function loses its digits.
    return 1.0 if shift > 2 * critical + 6 else float(1 - nctdtr(df, shift, critical))


def people_needed(effect: float, assumed: Assumptions = USUAL, wanted: float = POWER) -> int:
    """The fewest to recruit, in equal arms, for the `wanted` power."""
    _require_power(wanted)
    groups = assumed.arms + 1
    sizes = range(groups, MOST_PEOPLE + 1, groups)
    found = bisect_left(sizes, True, key=lambda people: power(effect, people, assumed) >= wanted)
    if found == len(sizes):
        raise ValueError(
            f"An effect of {in_points(effect)} would take over {MOST_PEOPLE:,} people to detect. "
            "Plan for a larger one."
        )
    return sizes[found]


def smallest_effect(people: int, assumed: Assumptions = USUAL, wanted: float = POWER) -> float:
    """The smallest that these people detect with the `wanted` power. Infinite if too few."""
    from scipy.optimize import brentq

    _require_power(wanted)
    if (test := _test(people, assumed)) is None:
        return math.inf
    se, _, critical = test
    sure = se * (2 * critical + 7)
    return float(brentq(lambda effect: power(effect, people, assumed) - wanted, 0, sure))


def _test(people: int, assumed: Assumptions) -> tuple[float, float, float] | None:
    """The effect's standard error, its degrees of freedom, and the t that it must exceed."""
    from scipy.special import stdtrit

    groups, each = assumed.arms + 1, assumed.claims_each
    finish = people * (1 - assumed.dropout)
    # Each claim has a level, and a slope for the rating before.
    nuisance = assumed.claims * (1 + assumed.asks_before) - 1
    left = finish * each - groups - nuisance
    if finish < FEWEST_AN_ARM * groups or left < FEWEST_AN_ARM:
        return None
    variance = assumed.sd**2 * (1 - assumed.asks_before * assumed.before_correlation**2)
    variance *= (1 + (each - 1) * assumed.claim_correlation) / each
    # Chance leaves the arms a little unlike on those terms, and adjusting for that has a price.
    variance *= 1 + nuisance / (left - 1)
    df = min(left, finish - groups)
    critical = float(stdtrit(df, 1 - SIGNIFICANCE / 2 / assumed.arms))
    return math.sqrt(2 * variance * groups / finish), df, critical


def _require_power(wanted: float) -> None:
    if not 0.5 <= wanted <= 0.999:
        raise ValueError("The power to aim for must be from 50% to 99.9%.")
