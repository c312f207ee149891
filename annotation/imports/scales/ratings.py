"""Rows of a rating study to checked ratings."""

from collections.abc import Sequence
from typing import Any

from annotation.errors import InputError
from annotation.imports.kpis import KpiReader
from annotation.imports.plans import Plan
from annotation.imports.scales.columns.people import Person
from annotation.imports.scales.columns.values import word_in
from annotation.imports.scales.reading import Answer, AnswerReader
from annotation.imports.slugs import SLUG
from annotation.models import CounterNarrative, Study
from annotation.models.topics import KEY_LENGTH
from annotation.tables import cells
from annotation.tables.table import CellError, Row, Table, quoted


class RatingReader(AnswerReader):
    compares, noun = Study.Compares.RATINGS, "rating"
    who, asked, rated = "annotator", "kpi", ("rating",)

    def __init__(self, table: Table, plan: Plan[Any], labels: Sequence[str]) -> None:
        super().__init__(table, plan, labels, (row for row in table.rows if _condition(row)))
        self._kpis = KpiReader(plan, plan.is_new, table)
        self._rows: dict[tuple[str, ...], int] = {}
        self._blank: list[int] = []

    def read_all(self) -> None:
        super().read_all()
        if not self.answers:
            header = quoted(self.table.headers["rating"])
            raise InputError(f"No row has a rating in {header}. Is it the right column?")
        # An export would lack them, and so would not be the same study.
        rated, asked = {a.person for a in self.answers}, {a.scale for a in self.answers}
        self.people.found = {k: v for k, v in self.people.found.items() if k in rated}
        self.scales.found = {k: v for k, v in self.scales.found.items() if k in asked}

    def scale_name(self, row: Row) -> tuple[str, str]:
        value = cells.required(row, "kpi")
        name = self._kpis.names.get(value)
        # A study may have scales of its own, which its topic lacks.
        if name and not self.plan.is_new and SLUG.fullmatch(value) and not value.isdecimal():
            return value, name
        # A KPI's question compares two replies, and this one does not.
        kpi = self._kpis.read(Row(row.number, row.cells | {"question": ""}))
        return kpi.slug, kpi.name

    def read_answer(self, row: Row, person: Person) -> None:
        scale = self.scales.of(row)
        if (rating := self.scales.point(row, "rating", scale)) is None:
            self._blank.append(row.number)
            return
        text = self._text(row)
        ids = person.name, text.claim.key, text.key, scale.slug
        if (number := self._rows.setdefault(ids, row.number)) != row.number:
            raise CellError(
                "annotator",
                f"they already rated the text {quoted(text.key)} on {scale.slug} in "
                f"{self.table.place(number)}. Remove the duplicate",
            )
        self.add(row, Answer(*ids, None, rating, {}, *self.timing(row)))

    def add_kpis(self) -> None:
        self._kpis.add_to_plan()

    def counts(self) -> str:
        return f"Annotators: {len(self.people.found):,}. Texts: {len(self.material.texts):,}."

    def warnings(self) -> list[str]:
        warnings = []
        if not {"text", "wording"} & self.table.headers.keys():
            warnings.append("The file names no texts, so each claim and condition is one text.")
        if rows := self._blank:
            warnings.append(
                f"Rows with no rating were left out: {len(rows):,}, the first in "
                f"{self.table.place(rows[0])}."
            )
        return [*warnings, *super().warnings(), *self._kpis.warnings()]

    def _text(self, row: Row) -> CounterNarrative:
        claim, condition = self.material.claim(row), _condition(row)
        if not any(self.material.naming(row)):
            column = next(c for c in ("text", "wording", "condition") if c in self.table.headers)
            if column != "condition" or not condition:
                raise CellError(column, "say which text was rated")
        cells.key(row, "condition", KEY_LENGTH)
        text = self.material.text(row, claim, condition)
        # A report of ratings goes by the text's own condition.
        if condition and text.condition != condition:
            held = f"the condition {quoted(text.condition)}" if text.condition else "no condition"
            raise CellError(
                "condition",
                f"the text {quoted(text.key)} has {held} in the topic, and this import changes "
                "none. Leave the column out, or give the study a topic of its own",
            )
        return text


def _condition(row: Row) -> str:
    return word_in(row, "condition")
