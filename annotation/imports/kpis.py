"""The KPI that a row of judgments means."""

from typing import Any

from django.utils.text import slugify

from annotation.imports.categories import NAME_LENGTH
from annotation.imports.plans import Plan
from annotation.imports.slugs import SLUG
from annotation.imports.updates.likeness import alike
from annotation.models import Kpi
from annotation.models.topics import KEY_LENGTH
from annotation.naming import first_unused
from annotation.tables import cells
from annotation.tables.ids import loose
from annotation.tables.table import CellError, Row, Table, quoted, some

QUESTION_LENGTH = 300
MOST_UNNAMED = 50


class KpiReader:
    """Finds KPIs by slug, name or position.

    A new topic has the defaults, and any others that the file names. One that is nearly the name
    of another is taken for a typo, unless `kpi_name` says that it is meant. An existing topic's
    KPIs stay as they are.
    """

    def __init__(self, plan: Plan[Any], is_new: bool, table: Table) -> None:
        self.plan, self.topic = plan, plan.topic
        self.is_new = is_new
        self.listed = plan.kpis
        self.custom: list[Kpi] = []
        # Those of them that no `kpi_name` vouches for.
        self.unnamed: list[str] = []
        named = (row for row in reversed(table.rows) if "kpi_name" in row.cells)
        self.names = {row.get("kpi"): row.get("kpi_name") for row in named}
        self.found: dict[str, Kpi] = {}
        # By slug, for each KPI that the file uses.
        self.questions: dict[str, str] = {}

    def read(self, row: Row) -> Kpi:
        value = cells.required(row, "kpi")
        name = cells.label(row, "kpi_name", NAME_LENGTH)
        if name and loose(name) != loose(self.names[value]):
            raise CellError("kpi_name", f"an earlier row calls it {quoted(self.names[value])}")
        if value not in self.found:
            cells.label(row, "kpi", NAME_LENGTH)
            self.found[value] = self._resolve(value, self.names.get(value, ""))
        kpi = self.found[value]
        question = cells.label(row, "question", QUESTION_LENGTH)
        self.questions[kpi.slug] = self.questions.get(kpi.slug) or question
        if question and question != self.questions[kpi.slug]:
            raise CellError("question", f"an earlier row asks {quoted(self.questions[kpi.slug])}")
        return kpi

    def add_to_plan(self) -> list[Kpi]:
        """Add a new topic's KPIs, and return those that the file uses."""
        used = [kpi for kpi in self.listed + self.custom if kpi.slug in self.questions]
        if self.is_new:
            for kpi in used:
                kpi.question = self.questions[kpi.slug] or kpi.question
            self.plan.add(used if self.custom else self.listed)
        return used

    def warnings(self) -> list[str]:
        return (
            [f"These become KPIs of the new topic: {some(self.unnamed)}."] if self.unnamed else []
        )

    def _resolve(self, value: str, name: str) -> Kpi:
        known = self.listed + self.custom
        matches = [kpi for kpi in known if kpi.slug == value]
        if not matches and not (name and self.is_new and _is_slug(value)):
            meant = loose(name if name and value.isdecimal() else value)
            matches = [kpi for kpi in known if meant in (loose(kpi.slug), loose(kpi.name))]
        if not matches and name and not self.is_new:
            matches = [kpi for kpi in known if loose(kpi.name) == loose(name)]
        if len(matches) > 1:
            raise CellError("kpi", "several KPIs have this name. Use the short name")
        if matches:
            if name and self.is_new:
                self._name(matches[0], name)
            elif name and loose(name) != loose(matches[0].name):
                self._refuse_name_of_other(matches[0], name)
            return matches[0]
        if name and self.is_new:
            return self._add(value, name)
        # Beside KPIs that the file names, a bare position has no list to count in.
        by_position = not name and not (self.is_new and self.names)
        if by_position and value.isdecimal() and 1 <= int(value) <= len(self.listed):
            return self.listed[int(value) - 1]
        if len(self.unnamed) == MOST_UNNAMED:
            raise CellError("kpi", f"a file makes up to {MOST_UNNAMED} KPIs. Check the column")
        names = [each for kpi in known for each in (kpi.slug, kpi.name)]
        is_typo = bool(alike([value], names))
        if self.is_new and not (value.isdecimal() or is_typo or cells.is_missing(value)):
            self.unnamed.append(value)
            return self._add(value, value)
        listed = ", ".join(f"{number} {kpi.slug}" for number, kpi in enumerate(self.listed, 1))
        listed += "".join(f", {kpi.slug}" for kpi in self.custom)
        advice = (
            "To use KPIs of your own, name each in a column kpi_name"
            if self.is_new
            else "Add others to the topic first"
        )
        raise CellError("kpi", f"there is no such KPI. The KPIs are {listed}. {advice}")

    def _refuse_name_of_other(self, kpi: Kpi, name: str) -> None:
        for other in self.listed:
            if loose(other.name) == loose(name):
                raise CellError(
                    "kpi_name", f"this is the name of {other.slug}, but the row's kpi is {kpi.slug}"
                )

    def _add(self, value: str, name: str) -> Kpi:
        slug = slug_for(value, "kpi", [kpi.slug for kpi in self.listed + self.custom])
        kpi = Kpi(topic=self.topic, slug=slug, question=f"Which reply is better on: {name}?")
        self._name(kpi, name)
        self.custom.append(kpi)
        return kpi

    def _name(self, kpi: Kpi, name: str) -> None:
        for value, other in self.found.items():
            if other is not kpi and loose(other.name) == loose(name):
                raise CellError("kpi", f"{quoted(value)} has the same kpi_name, {quoted(name)}")
        kpi.name = name


def slug_for(value: str, otherwise: str, taken: list[str]) -> str:
    slug = value if SLUG.fullmatch(value) else slugify(value).replace("-", "_")[:KEY_LENGTH]
    return first_unused(slug or otherwise, taken)


def _is_slug(value: str) -> bool:
    return bool(SLUG.fullmatch(value)) and value.islower()
