"""The people and pay that an experiment needs, and the effect that a budget can detect."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Decimal
from typing import Any, NamedTuple

from analysis.experiments import planning
from analysis.experiments.planning import Assumptions, in_points
from analysis.phrases import chance, count
from annotation.allocation.scales import queues
from annotation.errors import InputError
from annotation.limits import Limit
from annotation.models import Study
from annotation.models.studies import MAX_ANNOTATORS, SIZE
from annotation.models.studies.scale_settings import POINTS
from annotation.studies.scales.drafting import USUAL_CLAIMS_EACH
from annotation.studies.scales.power import IF_REPLACED, ends_of, power_of

_CENT = Decimal("0.01")
_CORRELATION, _END = Limit(0, 0.99, whole=False), Limit(-1000, 1000)


class Input(NamedTuple):
    label: str
    limit: Limit
    about: str


# The page's fields and the command's flags. Each may be left out.
INPUTS = {
    "effect": Input("Effect to detect", POINTS, "In points. By default 5% of the scale's length."),
    "arms": Input("Arms besides the control", Limit(1, 200), "By default 1."),
    "hourly_pay": Input("Pay an hour", Limit(0.01, 1_000_000, whole=False), "In your currency."),
    "fee": Input(
        "Platform's fee, in %",
        Limit(0, 200, whole=False),
        "On top of the pay, with any tax. By default none.",
    ),
    "budget": Input(
        "Budget",
        Limit(0.01, 1_000_000_000, whole=False),
        "With the fee. Give it to learn the smallest effect that it can detect.",
    ),
    "claims": Input("Claims", SIZE, "By default as many as each participant sees."),
    "claims_each": Input("Claims for each participant", SIZE, f"By default {USUAL_CLAIMS_EACH}."),
    "minutes": Input(
        "Minutes a person", Limit(0.1, 600, whole=False), "By default a guess from the design."
    ),
    "lowest": Input("Lowest point of the scale", _END, "By default 0."),
    "highest": Input("Highest point of the scale", _END, "By default 100."),
    "sd": Input(
        "Standard deviation",
        POINTS,
        "Of people's ratings of one claim. By default 30% of the scale's length.",
    ),
    "before_correlation": Input(
        "Correlation of before and after",
        _CORRELATION,
        "By default 0.7, or 0.6 on a scale of up to 11 points.",
    ),
    "claim_correlation": Input(
        "Correlation between claims",
        _CORRELATION,
        "Of one person's ratings, once the ratings before are allowed for. By default 0.3.",
    ),
    "dropout": Input(
        "Drop-out, in %",
        Limit(0, 90, whole=False),
        "Those who leave or are excluded, and are not replaced. By default 10.",
    ),
    "power": Input("Power, in %", Limit(50, 99, whole=False), "By default 80."),
}
# An experiment that exists has these already.
OF_THE_DESIGN = ("arms", "claims", "lowest", "highest")


class Size(NamedTuple):
    """An experiment that answers one of the two questions."""

    people: int
    effect: float
    sentences: list[str]

    @property
    def is_possible(self) -> bool:
        return 0 < self.people <= MAX_ANNOTATORS


@dataclass(frozen=True)
class Plan:
    assumed: Assumptions
    ends: tuple[int, int]
    effect: float
    power: float
    minutes: float
    hourly_pay: float | None
    fee: float
    budget: float | None

    @property
    def reward(self) -> Decimal | None:
        """For one person, rounded up so that it is never below the hourly pay."""
        if self.hourly_pay is None:
            return None
        exact = Decimal(str(self.hourly_pay)) * Decimal(str(self.minutes)) / 60
        return exact.quantize(_CENT, ROUND_CEILING)

    @property
    def is_labelled(self) -> bool:
        """Whether its scale is the one of five points that a new experiment offers."""
        return self.ends == (1, 5)

    @property
    def left_to_choose(self) -> str:
        """What a new draft cannot take from the plan."""
        arms = f"In the draft, choose {count(self.assumed.arms, 'arm')} besides the control"
        if self.is_labelled or self.ends == (0, 100):
            return f"{arms}."
        return "{}, and give it a first measure from {:,} to {:,}.".format(arms, *self.ends)

    @property
    def sizes(self) -> list[Size]:
        """The budget's first, where there is one."""
        return [self._for_budget(), self._for_effect()] if self.budget else [self._for_effect()]

    @property
    def assumptions(self) -> list[str]:
        time = f"Taking part takes {self.minutes:g} minute{'s' * (self.minutes != 1)}"
        if self.reward:
            fee = f", with a fee of {self.fee:g}% on top" if self.fee else ", with no fee"
            time += (
                f" and is paid {self.reward:,}, which is at least {self.hourly_pay:,.2f} an "
                f"hour{fee}. Everyone is paid, also those who drop out. Replacements cost extra"
            )
        scale = "Ratings go from {:,} to {:,}.".format(*self.ends)
        return [scale, *self.assumed.in_words(), IF_REPLACED, f"{time}."]

    def _for_effect(self) -> Size:
        try:
            people = planning.people_needed(self.effect, self.assumed, self.power)
        except ValueError as error:
            return Size(0, self.effect, [str(error)])
        sentences = [
            f"To detect an effect of {in_points(self.effect)} with {self._power} power, you need "
            f"{self._people(people)}.",
            self._cost(people),
        ]
        if people > MAX_ANNOTATORS:
            sentences.append(
                f"A study can have up to {MAX_ANNOTATORS:,} participants. Plan for a larger "
                "effect, fewer arms, or more claims for each participant."
            )
        return Size(people, self.effect, sentences)

    def _for_budget(self) -> Size:
        groups, budget = self.assumed.arms + 1, Decimal(str(self.budget))
        affordable = int(budget / self._each)
        people = min(affordable, MAX_ANNOTATORS) // groups * groups
        smallest = planning.smallest_effect(people, self.assumed, self.power)
        if smallest > self.ends[1] - self.ends[0]:
            refusal = (
                f"A budget of {budget:,.2f} pays for {count(affordable, 'participant')}, who are "
                "too few to detect any effect."
            )
            return Size(0, math.inf, [refusal])
        smallest = _rounded_up(smallest)
        odds = chance(planning.power(self.effect, people, self.assumed))
        sentences = [
            f"A budget of {budget:,.2f} can detect an effect of {in_points(smallest)} with "
            f"{self._power} power, from {self._people(people)}.",
            *["That is as many as a study can have."] * (affordable > MAX_ANNOTATORS),
            self._cost(people),
            f"Their chance of detecting an effect of {in_points(self.effect)} is {odds}.",
        ]
        return Size(people, smallest, sentences)

    @property
    def _each(self) -> Decimal:
        return (self.reward or Decimal(0)) * (1 + Decimal(str(self.fee)) / 100)

    @property
    def _power(self) -> str:
        return f"{100 * self.power:g}%"

    def _people(self, people: int) -> str:
        groups = self.assumed.arms + 1
        return (
            f"{people:,} participants: {people // groups:,} in each of {groups:,} arms, the "
            "control among them"
        )

    def _cost(self, people: int) -> str:
        if not self.reward:
            hours = people * self.minutes / 60
            return f"They work for {hours:,.1f} hours in all. Give the pay an hour for the cost."
        total, paid = (people * self._each).quantize(_CENT), people * self.reward
        fees = f", of which {total - paid:,} is fees" if self.fee else ""
        return f"At {self.reward:,} each, they cost {total:,}{fees}."


def inputs_of(study: Study) -> dict[str, Any]:
    """What an experiment's design says."""
    if not study.is_experiment:
        raise InputError(f"“{study.name}” is not an experiment, and this planner is for those.")
    assumed, (lowest, highest) = power_of(study).assumed, ends_of(study)
    # Rounded down, so that it gives the study's own reward again.
    pay = study.reward and math.floor(study.reward * 6000 / _minutes(assumed, study)) / 100
    return {
        "hourly_pay": pay or None,
        "effect": study.planned_effect,
        "sd": study.planned_sd,
        "lowest": lowest,
        "highest": highest,
        **{k: getattr(assumed, k) for k in ("arms", "claims", "claims_each", "asks_before")},
    }


def plan_from(given: Mapping[str, Any], study: Study | None = None) -> Plan:
    """From `INPUTS` within their limits and `asks_before`, then from the study, then by default."""
    sources = inputs_of(study) if study else {}, given
    known = {name: one for source in sources for name, one in source.items() if one is not None}
    lowest, highest = ends = known.get("lowest", 0), known.get("highest", 100)
    if lowest >= highest:
        raise InputError(f"The scale's highest point, {highest:,}, must lie above its lowest.")
    for name in ("effect", "sd"):
        if known.get(name, 0) > highest - lowest:
            raise InputError(
                f"{INPUTS[name].label}: {in_points(known[name])} is more than the whole scale, "
                f"which goes from {lowest:,} to {highest:,}. Give fewer points."
            )
    if "budget" in known and "hourly_pay" not in known:
        raise InputError("Give the pay an hour too. It decides how many people a budget buys.")
    each = known.get("claims_each", min(USUAL_CLAIMS_EACH, known.get("claims", USUAL_CLAIMS_EACH)))
    plain = ("arms", "sd", "asks_before", "before_correlation", "claim_correlation")
    try:
        assumed = Assumptions.for_scale(
            lowest,
            highest,
            claims=known.get("claims", each),
            claims_each=each,
            **{name: known.get(name) for name in plain},
        )
    except ValueError as error:
        raise InputError(str(error)) from None
    if "dropout" in known:
        assumed = replace(assumed, dropout=known["dropout"] / 100)
    return Plan(
        assumed,
        ends,
        known.get("effect", planning.usual_effect(*ends)),
        known["power"] / 100 if "power" in known else planning.POWER,
        known.get("minutes") or _minutes(assumed, study),
        known.get("hourly_pay"),
        known.get("fee", 0),
        known.get("budget"),
    )


def _minutes(assumed: Assumptions, study: Study | None) -> int:
    scales, checks = (study.scales.count(), study.check_pairs) if study else (1, 0)
    seconds = queues.seconds_for(assumed.claims_each, scales, checks, assumed.asks_before)
    return math.ceil(seconds / 60)


def _rounded_up(effect: float) -> float:
    """To the three digits that are shown, so that the effect as shown has the power stated."""
    step = Decimal(1).scaleb(math.floor(math.log10(effect)) - 2)
    return float(Decimal(effect).quantize(step, ROUND_CEILING))
