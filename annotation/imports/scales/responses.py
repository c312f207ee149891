"""Rows of an experiment to checked responses."""

from collections.abc import Sequence
from typing import Any

from analysis.conventions import CONTROL
from annotation.defaults import BELIEF
from annotation.errors import InputError
from annotation.imports.categories import NAME_LENGTH
from annotation.imports.kpis import slug_for
from annotation.imports.plans import Plan
from annotation.imports.scales.columns.people import Person
from annotation.imports.scales.columns.values import Agreed, id_in
from annotation.imports.scales.reading import Answer, AnswerReader
from annotation.imports.slugs import name_from_slug
from annotation.models import Claim, Study
from annotation.tables import cells
from annotation.tables.columns.layout import ChoiceNeededError
from annotation.tables.ids import loose
from annotation.tables.table import CellError, Row, Table, quoted, some

MAX_ARMS = 200
# The file does not say what was measured, or which way is good.
DEFAULT_MEASURE = BELIEF, "Outcome"


class ResponseReader(AnswerReader):
    compares, noun = Study.Compares.BELIEF, "response"
    who, asked, rated = "participant", "measure", ("before", "after")

    def __init__(self, table: Table, plan: Plan[Any], labels: Sequence[str], control: str) -> None:
        self._controls = _spellings_of_control(table, control)
        treated = (row for row in table.rows if row.get("condition") not in self._controls)
        super().__init__(table, plan, labels, treated)
        self.arms = [CONTROL]
        self._agreed = Agreed(table)
        self._measures: dict[str, tuple[str, str]] = {}
        self._rows: dict[tuple[str, str, str], int] = {}
        self._control_rows: list[Row] = []
        self._without_text: list[int] = []
        self._withdrawn_with_answers: dict[str, None] = {}

    def read_all(self) -> None:
        super().read_all()
        if len(self.arms) == 1:
            raise InputError("Every row is in the control. An experiment needs another condition.")
        if all(answer.after is None for answer in self.answers):
            header = quoted(self.table.headers["after"])
            raise InputError(f"No row has a rating in {header}. Is it the right column?")
        self._refuse_texts_in_control()

    def read_person(self, row: Row) -> Person:
        person, arm = super().read_person(row), self._arm(row)
        self._agreed.say(
            row,
            "condition",
            person.name,
            arm,
            "this participant is in {earlier} in {row}, and each is in one condition only. If ids "
            "restart in each condition, give every person an id of their own",
        )
        person.arm = arm
        if person.withdrawn and not all(cells.is_missing(row.get(each)) for each in self.rated):
            self._withdrawn_with_answers[person.name] = None
        return person

    def scale_name(self, row: Row) -> tuple[str, str]:
        if "measure" not in self.table.headers:
            return DEFAULT_MEASURE
        value = cells.label(row, "measure", NAME_LENGTH) or cells.required(row, "measure")
        if loose(value) not in self._measures:
            slug = slug_for(value, "measure", [slug for slug, _ in self._measures.values()])
            self._measures[loose(value)] = slug, name_from_slug(value) if slug == value else value
        return self._measures[loose(value)]

    def read_answer(self, row: Row, person: Person) -> None:
        claim, scale = self.material.claim(row), self.scales.of(row)
        before, after = (self.scales.point(row, column, scale) for column in self.rated)
        number = self._rows.setdefault((person.name, claim.key, scale.slug), row.number)
        if number != row.number:
            advice = ", or name each row's measure" * ("measure" not in self.table.headers)
            raise CellError(
                "participant",
                f"they already have a row for this claim in {self.table.place(number)}. Remove "
                f"the duplicate{advice}",
            )
        text = self._text(row, claim, person.arm or "")
        if text is None and after is not None and person.arm != CONTROL:
            self._without_text.append(row.number)
        fault = "this participant read {earlier} for this claim in {row}, and each reads one text"
        self._agreed.say(row, "text", (person.name, claim.key), text or "", fault)
        ids = person.name, claim.key, text, scale.slug
        self.add(row, Answer(*ids, before, after, self.covariates.read(row), *self.timing(row)))

    def add_kpis(self) -> None:
        if self.plan.is_new:
            self.plan.add(self.plan.kpis)

    def counts(self) -> str:
        blank = sum(answer.after is None for answer in self.answers)
        gone = sum(person.withdrawn for person in self.people.found.values())
        others = {"Drop-outs, with no rating after": blank, "Withdrawn": gone}
        return (
            f"Participants: {len(self.people.found):,}. "
            f"Conditions beside the control: {len(self.arms) - 1:,}."
            + "".join(f" {name}: {count:,}." for name, count in others.items() if count)
            + f" Adjusted for: {some(self.covariates.names)}." * bool(self.covariates.names)
        )

    def warnings(self) -> list[str]:
        warnings, material = [], self.material
        if self._withdrawn_with_answers:
            names = some(self._withdrawn_with_answers)
            warnings.append(f"The ratings of those who withdrew were left out: {names}.")
        if self._control_rows and any(material.naming(self._control_rows[0])):
            warnings.append("The control's rows name texts. These were left out: it has none.")
        if material.texts and (rows := self._without_text):
            warnings.append(
                f"Rows outside the control that name no text: {len(rows):,}, the first in "
                f"{self.table.place(rows[0])}. They count for their condition, and for no text."
            )
        if others := [
            text.key
            for name, text in material.texts.items()
            if text.condition not in ("", material.conditions[name])
        ]:
            warnings.append(
                f"These texts have another condition in the topic, and keep it there: "
                f"{some(others)}. The experiment goes by the file. Check that the ids mean the "
                "same texts."
            )
        return [*warnings, *super().warnings()]

    def _arm(self, row: Row) -> str:
        if row.get("condition") in self._controls:
            return CONTROL
        name = id_in(row, "condition")
        if name not in self.arms:
            if cells.is_missing(name) and name.lower() != "none":
                raise CellError("condition", "no condition is given. Remove those never assigned")
            if len(self.arms) > MAX_ARMS:
                raise CellError("condition", f"a study has up to {MAX_ARMS}. Check the column")
            self.arms.append(name)
        return name

    def _text(self, row: Row, claim: Claim, arm: str) -> str | None:
        if arm == CONTROL:
            self._control_rows.append(row)
        elif any(self.material.naming(row)):
            return self.material.text(row, claim, arm).key
        return None

    def _refuse_texts_in_control(self) -> None:
        """A filler that every control row names is no slip."""
        material, rows = self.material, self._control_rows
        named = [row for row in rows if any(material.naming(row))]

        def check(row: Row) -> None:
            if len(named) < len(rows) or material.is_shown_elsewhere(row):
                raise CellError(
                    "text" if row.get("text") else "wording",
                    "the control has no text. Correct the row's condition, or empty this cell",
                )

        Table(self.table.headers, named, self.table.unit).for_each(check)


def _spellings_of_control(table: Table, control: str) -> set[str]:
    conditions = sorted(table.values(["condition"]))
    found = {name for name in conditions if loose(name) == loose(control or CONTROL)}
    if not found:
        raise ChoiceNeededError(
            f"No row has the condition {quoted(control or CONTROL)}. The file has "
            f"{some(conditions)}. Name the control: the one that the others are compared with.",
            "--control",
            "NAME",
        )
    if others := [name for name in conditions if loose(name) == CONTROL and name not in found]:
        raise InputError(
            f"The file has the condition {quoted(others[0])} beside the control {quoted(control)}. "
            "Rename it in the file, since reports call the control so."
        )
    return found
