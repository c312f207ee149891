"""What a reader of responses and one of ratings share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from annotation.imports.catalog import Catalog
from annotation.imports.plans import Plan
from annotation.imports.scales.columns.covariates import Covariates
from annotation.imports.scales.columns.material import Material
from annotation.imports.scales.columns.people import People, Person
from annotation.imports.scales.columns.points import Points
from annotation.imports.scales.columns.scales import Scales
from annotation.imports.scales.columns.values import Numbers
from annotation.tables import cells
from annotation.tables.dates import DateColumn
from annotation.tables.ids import doubtful_ids
from annotation.tables.table import CellError, Row, Table


class Answer(NamedTuple):
    """A response or a rating, by the ids of an export."""

    person: str
    claim: str
    text: str | None
    scale: str
    before: float | None
    # Or the rating. None for a drop-out.
    after: float | None
    covariates: dict[str, float | str]
    seconds: float | None
    submitted_at: datetime | None


class AnswerReader(ABC):
    # The study's `compares`, and what its rows are called.
    compares: ClassVar[str]
    noun: ClassVar[str]
    # The columns of the person, the scale and the ratings.
    who: ClassVar[str]
    asked: ClassVar[str]
    rated: ClassVar[tuple[str, ...]]

    def __init__(
        self, table: Table, plan: Plan[Any], labels: Sequence[str], shown: Iterable[Row]
    ) -> None:
        self.table, self.plan = table, plan
        self.catalog = Catalog(plan, table)
        self.material = Material(table, self.catalog, shown)
        self.people = People(table, self.who)
        self.covariates = Covariates(table)
        self.scales = Scales(table, self.asked, self.scale_name, Points(table, self.rated, labels))
        self.answers: list[Answer] = []
        # The row of each.
        self.numbers: list[int] = []
        # With the control first. A rating study has none.
        self.arms: list[str] = []
        self.rehearsal = self.simulated = False
        self._seconds = Numbers(table, "seconds")
        self._times = DateColumn(table, "submitted_at")

    def read_all(self) -> None:
        table = self.table
        table.for_each(self.read_person)
        present = self.people.found
        staying = replace(
            table, rows=[row for row in table.rows if not present[row.get(self.who)].withdrawn]
        )
        self.scales.describe(staying)
        staying.for_each(lambda row: self.read_answer(row, present[row.get(self.who)]))
        self.scales.refuse_codes(staying, self.rated)
        if self.rehearsal:
            self.catalog.label_rehearsal_texts()

    def read_person(self, row: Row) -> Person:
        self.rehearsal |= bool(cells.flag(row, "rehearsal"))
        self.simulated |= bool(cells.flag(row, "simulated"))
        return self.people.read(row)

    def timing(self, row: Row) -> tuple[float | None, datetime | None]:
        seconds = self._seconds.read(row)
        if seconds is not None and seconds < 0:
            raise CellError("seconds", "a time cannot be negative")
        return seconds, self._times.read(row)

    def add(self, row: Row, answer: Answer) -> None:
        self.answers.append(answer)
        self.numbers.append(row.number)

    def warnings(self) -> list[str]:
        return [
            *self.scales.points.warnings,
            *self.material.warnings(),
            *self.covariates.warnings,
            *self.people.warnings(),
            *self.table.warnings,
            *self._doubtful_ids(),
            *self.catalog.warnings(),
        ]

    def _doubtful_ids(self) -> list[str]:
        """Among those that were read as ids. No list of names checks them."""
        material = self.material
        found: dict[str, Iterable[str]] = {
            self.who: self.people.found,
            "claim": material.claims,
            "condition": {*self.arms[1:], *material.conditions.values()},
            "text": {key for _, key in material.texts},
        }
        return [
            warning
            for column, ids in found.items()
            for warning in doubtful_ids(
                replace(self.table, rows=[Row(0, {column: each}) for each in ids]), [column]
            )
        ]

    @abstractmethod
    def scale_name(self, row: Row) -> tuple[str, str]:
        """The short name of the row's scale, and its name unless the file gives one."""

    @abstractmethod
    def read_answer(self, row: Row, person: Person) -> None:
        """Check the row against those before it, and `add` it."""

    @abstractmethod
    def add_kpis(self) -> None:
        """Give the plan those of a new topic."""

    @abstractmethod
    def counts(self) -> str:
        """What the summary says beside the number of rows."""
