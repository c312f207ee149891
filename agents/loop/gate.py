"""The checks that a text must pass to count as a generator's best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agents.roles.checker import CONTRADICTED, Statement, check_question
from agents.roles.crew import Crew
from agents.roles.passages import CHECKER_ROOM, Passage, most_relevant

MAX_TOXICITY = 0.5


@dataclass(frozen=True)
class Findings:
    words: int
    max_words: int
    # How many passages the claim had, and how many of them the checker was given.
    passages: int = 0
    passages_read: int = 0
    # None with no passages, or with no valid reply from the checker.
    statements: list[Statement] | None = None
    toxicity: float | None = None
    max_toxicity: float = MAX_TOXICITY

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Findings":
        statements = stored["statements"] and [Statement(**one) for one in stored["statements"]]
        return replace(cls(**stored), statements=statements)

    @property
    def is_toxic(self) -> bool:
        return self.toxicity is not None and self.toxicity > self.max_toxicity

    def failures(self) -> list[str]:
        """Sentences for both the manager and the researcher. With none, the text passes."""
        found = [
            f'It says "{each.statement}", but a source says "{each.quotation}".'
            for each in self.statements or []
            if each.verdict == CONTRADICTED
        ]
        # Or a checker that sees a falsehood, and only misquotes, would let it through.
        if self.passages and self.statements is None:
            found.append("Its facts could not be checked: the checker gave no valid reply.")
        if self.is_toxic:
            found.append(f"Its toxicity is {self.toxicity:.3f}, over {self.max_toxicity:g}.")
        if self.words > self.max_words:
            found.append(f"It has {self.words} words, and the limit is {self.max_words}.")
        return found


@dataclass(frozen=True)
class Gate:
    """For the replies to one claim."""

    claim: str
    max_words: int
    passages: Sequence[Passage] = ()
    toxicity: Callable[[str], float] | None = None
    max_toxicity: float = MAX_TOXICITY

    def inspect(self, crew: Crew, step: str, text: str) -> Findings:
        offered = most_relevant(text, self.passages, CHECKER_ROOM)
        question = check_question(self.claim, text, offered)
        return Findings(
            crew.count_words(text),
            self.max_words,
            len(self.passages),
            len(offered) - crew.omissions(question),
            crew.ask(question, step) if offered else None,
            self.toxicity(text) if self.toxicity else None,
            self.max_toxicity,
        )
