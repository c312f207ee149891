"""The hours and pay that a design takes."""

from dataclasses import dataclass

from analysis.phrases import count

LEFT_OUT_OF_PAY = "Pay leaves out instructions, breaks and platform fees."


@dataclass(frozen=True)
class Effort:
    annotators: int
    # With each annotator's checks, repeats and practice.
    pairs_each: float
    seconds_per_pair: float = 30
    hourly_pay: float = 0

    @property
    def hours_each(self) -> float:
        return self.pairs_each * self.seconds_per_pair / 3600

    @property
    def hours(self) -> float:
        return self.hours_each * self.annotators

    @property
    def sentence(self) -> str:
        each, in_all = self.hours_each * self.hourly_pay, self.hours * self.hourly_pay
        cost = f", for {each:,.2f} each and {in_all:,.2f} in all" if self.hourly_pay else ""
        return (
            f"Each annotator works for about {_duration(self.hours_each)}, and all together for "
            f"{_duration(self.hours)}{cost}."
        )

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.annotators == 1:
            warnings.append("With one annotator, the results describe that person's taste alone.")
        if self.hours_each > 1:
            warnings.append("Each annotator needs over an hour. Allow breaks, or add annotators.")
        return warnings


def _duration(hours: float) -> str:
    return count(max(1, round(hours * 60)), "minute") if hours < 1.5 else f"{hours:,.1f} hours"
