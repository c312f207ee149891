"""The people in a file of responses or ratings."""

from dataclasses import dataclass, field

from django.utils import timezone

from annotation.background import MAX_QUESTIONS
from annotation.errors import InputError
from annotation.imports.scales.columns.values import Agreed, id_in, word_in
from annotation.imports.scales.layouts import BACKGROUND
from annotation.models import Participant, Study
from annotation.tables import cells
from annotation.tables.table import Row, Table, quoted

ALIKE = "All of one person's rows must agree"
# A report takes a question with more different answers for a written one.
MOST_REPORTED_ANSWERS = 12


@dataclass(slots=True)
class Person:
    name: str
    excluded: bool = False
    withdrawn: bool = False
    # In an experiment.
    arm: str | None = None
    background: dict[str, str] = field(default_factory=dict)

    def participant(self, study: Study) -> Participant:
        return Participant(
            study=study,
            pseudonym=self.name,
            excluded=self.excluded,
            withdrawn_at=timezone.now() if self.withdrawn else None,
            background=self.background,
        )


class People:
    def __init__(self, table: Table, column: str) -> None:
        self.column = column
        self.found: dict[str, Person] = {}
        self._questions = table.prefixed(BACKGROUND)
        if len(self._questions) > MAX_QUESTIONS:
            raise InputError(
                f"The file has {len(self._questions)} background questions, and the most is "
                f"{MAX_QUESTIONS}. Leave some out."
            )
        self._flags: list[str] = [
            name for name in ("excluded", "withdrawn") if name in table.headers
        ]
        self._agreed = Agreed(table)

    def read(self, row: Row) -> Person:
        name = id_in(row, self.column)
        if not (person := self.found.get(name)):
            person = self.found[name] = Person(name)
        for column in self._flags:
            said = bool(cells.flag(row, column))
            self._agreed.say(row, column, name, int(said), f"{{row}} has {{earlier}}. {ALIKE}")
            setattr(person, column, said)
        for column, question in self._questions.items():
            if (answer := word_in(row, column)) and not person.withdrawn:
                self._agreed.say(row, column, name, answer, f"{{row}} has {{earlier}}. {ALIKE}")
                person.background[question] = answer
        return person

    def warnings(self) -> list[str]:
        people = self.found.values()
        counts = {
            question: len({person.background.get(question) for person in people} - {None})
            for question in self._questions.values()
        }
        return [
            f"The background column {quoted(question)} has {n:,} different answers, so no report "
            f"describes or splits people by it. For that, group them into {MOST_REPORTED_ANSWERS} "
            "or fewer."
            for question, n in counts.items()
            if n > MOST_REPORTED_ANSWERS
        ]


def stored_people(study: Study) -> dict[str, Person]:
    fields = ("pseudonym", "excluded", "withdrawn_at", "allotment__arm__name", "background")
    return {
        name: Person(name, excluded, bool(withdrawn_at), arm, background)
        for name, excluded, withdrawn_at, arm, background in study.participants.values_list(*fields)
    }
