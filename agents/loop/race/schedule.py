"""How a race spreads its calls over heats. No score bears on it, so its cost is known at launch."""

import math
from dataclasses import dataclass

from agents.loop.plan import Plan
from agents.roles.crew import ATTEMPTS

PERSONAS_A_TEXT = 3
# Of the leader, to the mediator and the managers. They have as many ratings as a text of the paper.
TEXTS_SHOWN = 6
# The last of the calls only retest, since a rewrite so late could not show its worth.
FINAL_SHARE = 0.02
# A prompt in doubt can win only with so many texts, and so many more for each of its own that
# failed. One that fails half of the time passes the first 10 once in 1,024 times, and a
# race may try several such.
CLEAN_TEXTS, TEXTS_A_FAILURE = 10, 3
# A race that doubts every prompt keeps so many texts for that, or this share of its calls if less.
QUALIFYING_TEXTS, QUALIFYING_SHARE = 30, 1 / 3


@dataclass(frozen=True)
class HeatSize:
    rewrites: int
    texts: int


# A heat is small where the calls that are left do not pay for a full one.
OPENING, FULL, SMALL = HeatSize(0, 2), HeatSize(2, 3), HeatSize(1, 2)
MOST_RETESTS = 4


def personas_a_text(plan: Plan) -> int:
    return min(PERSONAS_A_TEXT, len(plan.readers)) if plan.rules.is_race else len(plan.readers)


@dataclass(frozen=True)
class Schedule:
    calls: int
    personas: int
    # Whether each text takes a call of the checker.
    checks_facts: bool

    @classmethod
    def of(cls, plan: Plan, checks_facts: bool) -> "Schedule":
        return cls(plan.rules.search_calls(len(plan.readers)), personas_a_text(plan), checks_facts)

    def cost(self, size: HeatSize) -> int:
        """Where every reply is valid. One mediator serves all the managers."""
        a_text = 1 + self.personas + self.checks_facts
        return size.texts * a_text + size.rewrites + bool(size.rewrites)

    @property
    def reserve(self) -> float:
        """The calls in which doubted prompts can qualify."""
        return min(self.cost(HeatSize(0, QUALIFYING_TEXTS)), QUALIFYING_SHARE * self.calls)

    def after(self, spent: int, doubts: bool = False, retest: bool = False) -> HeatSize | None:
        """The next heat, or None where not one more text can be paid for."""
        if not spent:
            return OPENING
        left, final = self.calls - spent, FINAL_SHARE * self.calls + doubts * self.reserve
        for size in (FULL, SMALL):
            if not retest and left - self.cost(size) >= final:
                return size
        # The last heats narrow, so that calls are left for their retries.
        texts = self.texts_left(spent)
        return HeatSize(0, min(MOST_RETESTS, math.ceil(texts / ATTEMPTS))) if texts > 0 else None

    def texts_left(self, spent: int) -> int:
        return (self.calls - spent) // self.cost(HeatSize(0, 1))

    def heats(self) -> list[HeatSize]:
        """Where every reply is valid, and no text fails."""
        spent, sizes = 0, []
        while size := self.after(spent):
            sizes.append(size)
            spent += self.cost(size)
        return sizes
