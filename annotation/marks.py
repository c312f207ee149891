"""What checks have found in a text, as a reviewer is shown it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast

from annotation.models import CounterNarrative
from annotation.signals import marks_wanted

PASS, FAIL, CAUTION, UNCHECKED = "pass", "fail", "caution", "unchecked"


@dataclass(frozen=True)
class Mark:
    name: str
    state: str = UNCHECKED
    label: str = "not checked"
    details: tuple[str, ...] = ()
    # The check was tried and gave no result, which may hide a failure.
    stuck: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {self.label}"


@dataclass(frozen=True)
class Marks:
    facts: Mark = Mark("Facts")
    toxicity: Mark = Mark("Toxicity")
    length: Mark = Mark("Length")

    def __iter__(self) -> Iterator[Mark]:
        return iter((self.facts, self.toxicity, self.length))

    @property
    def failed(self) -> bool:
        return any(mark.state == FAIL or mark.stuck for mark in self)


def marks_for(texts: Iterable[CounterNarrative]) -> dict[int, Marks]:
    texts = list(texts)
    marks = {text.pk: Marks() for text in texts}
    for _, found in marks_wanted.send(CounterNarrative, texts=texts):
        marks |= cast(dict[int, Marks], found)
    return marks


def failing(texts: Iterable[CounterNarrative]) -> set[int]:
    """The primary keys of those that no approval in bulk may take along."""
    return {pk for pk, marks in marks_for(texts).items() if marks.failed}
