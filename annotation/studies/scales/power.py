"""What an experiment of this size and design can detect."""

import math
from dataclasses import dataclass

from analysis.conventions import CONTROL
from analysis.experiments import planning
from analysis.experiments.planning import POWER, Assumptions, in_points
from analysis.phrases import chance, count
from annotation.models import Study
from annotation.models.studies import MAX_ANNOTATORS

# It follows the assumptions, which take it that nobody is replaced.
IF_REPLACED = (
    "Open enrolment and Prolific do replace drop-outs. More people then start than are planned, "
    "and the power is a little higher than stated."
)


@dataclass(frozen=True)
class Power:
    people: int
    # The study's planned effect if `stated`, and else a default.
    effect: float
    stated: bool
    assumed: Assumptions

    @property
    def power(self) -> float:
        return planning.power(self.effect, self.people, self.assumed)

    @property
    def smallest_effect(self) -> float:
        """With 80% power. Infinite where the people are too few to tell any."""
        return planning.smallest_effect(self.people, self.assumed)

    @property
    def assumptions(self) -> list[str]:
        default = f"No effect to detect was stated, so {in_points(self.effect)} is assumed."
        return [default] * (not self.stated) + self.assumed.in_words()

    @property
    def sentence(self) -> str:
        people = count(self.people, "participant")
        if math.isinf(smallest := self.smallest_effect):
            return f"With {people}, the experiment is too small to detect any effect."
        return (
            f"With {people}, the chance of detecting an effect of {in_points(self.effect)} is "
            f"{chance(self.power)}. The smallest effect that is detected with {POWER:.0%} power is "
            f"{in_points(smallest)}."
        )

    @property
    def warning(self) -> str:
        """Empty if there is power enough."""
        if round(self.power, 2) >= POWER:
            return ""
        if planning.power(self.effect, MAX_ANNOTATORS, self.assumed) < POWER:
            return (
                f"{self.sentence} Even the {MAX_ANNOTATORS:,} participants that a study can have "
                f"are too few for {in_points(self.effect)}: plan for a larger effect."
            )
        needed = planning.people_needed(self.effect, self.assumed)
        return (
            f"{self.sentence} To detect {in_points(self.effect)} with {POWER:.0%} power takes "
            f"{needed:,} participants."
        )


def power_of(study: Study) -> Power:
    """Of a saved experiment, on its first scale."""
    arms = study.arms.exclude(name=CONTROL).count()
    return power_with(study, study.claims.count(), arms, *ends_of(study))


def power_with(study: Study, claims: int, arms: int, lowest: int, highest: int) -> Power:
    """The same before it is saved. `arms` leaves out the control."""
    claims = max(claims, 1)
    assumed = Assumptions.for_scale(
        lowest,
        highest,
        arms=max(arms, 1),
        sd=study.planned_sd,
        asks_before=study.asks_before,
        claims=claims,
        claims_each=study.claims_each(claims),
    )
    effect = study.planned_effect or planning.usual_effect(lowest, highest)
    return Power(study.annotator_count, effect, bool(study.planned_effect), assumed)


def ends_of(study: Study) -> tuple[int, int]:
    """Of its first scale. An imported one may name none."""
    scale = study.scales.first()
    if scale is None or scale.lowest is None or scale.highest is None:
        return 0, 100
    return scale.lowest, scale.highest
