"""Rows of ready-made pairs to checked pairs."""

from collections import defaultdict
from typing import Any

from annotation.allocation import APPROVED, design_pairs
from annotation.imports.catalog import Catalog
from annotation.imports.judgments.answers import SIDES
from annotation.imports.judgments.choices import NOTE_LENGTH
from annotation.imports.judgments.layout import BOTH, TEXT_FIELDS
from annotation.imports.kpis import KpiReader
from annotation.imports.texts import TextReader
from annotation.models import CounterNarrative, Kpi, Pair, Study
from annotation.tables import cells
from annotation.tables.table import CellError, Row, Table

# What a row says of a pair, beside its texts.
PAIR_FIELDS = ("kpi", "pair_type", "gold", "note")
PAIR_TYPES = cells.Choices(
    (kind.value, kind.label) for kind in (Pair.Type.ORDINARY, Pair.Type.HIGH, Pair.Type.LOW)
)


class PairReader:
    def __init__(self, catalog: Catalog, study: Study | None, user: Any) -> None:
        self.catalog = catalog
        self.table = table = catalog.table
        self.study = study
        sides = [_side(row, side) for row in table.rows for side in BOTH]
        stored = list(design_pairs(study).select_related("gold", "kpi")) if study else []
        # Other texts of the topic are not missing from this file, and an opened study only grows.
        is_draft = study is not None and study.opened_at is None
        own = {pk for pair in stored if is_draft for pk in (pair.first_id, pair.second_id)}
        self.texts = TextReader(self.catalog, Table({"claim": "", "id": ""}, sides), user, own)
        self._kpis = KpiReader(catalog.plan, False, table)
        asked = Kpi.objects.filter(questions__study=study) if study else catalog.plan.kpis
        self._asked = {kpi.slug for kpi in asked}
        self.new_pairs: list[Pair] = []
        self.corrected: list[Pair] = []
        # By the two texts: the study's pairs that no row has named yet, and the rows' KPIs.
        self._stored: dict[frozenset[object], list[Pair]] = defaultdict(list)
        self._read: dict[frozenset[object], dict[str, int]] = defaultdict(dict)
        for pair in stored:
            self._stored[frozenset((pair.first_id, pair.second_id))].append(pair)

    def left_over(self) -> int:
        return sum(map(len, self._stored.values()))

    def read(self, row: Row) -> None:
        left, right = (self._text(row, side) for side in BOTH)
        if left is right:
            raise CellError(
                "right" if row.get("right") else "right_text", "it is the left text too"
            )
        pair = Pair(
            first=left,
            second=right,
            kpi=self._kpis.read(row) if row.get("kpi") else None,
            pair_type=PAIR_TYPES.read(row, "pair_type") or Pair.Type.ORDINARY,
            gold=_gold(row, left, right),
            note=cells.label(row, "note", NOTE_LENGTH),
        )
        if pair.kpi and pair.kpi.slug not in self._asked:
            raise CellError("kpi", "the study does not ask this KPI")
        if pair.pair_type == Pair.Type.HIGH and pair.gold is None:
            raise CellError(
                "gold", "a pair of the type high needs the text that is expected to win"
            )
        texts = frozenset(text.pk or (id(text),) for text in (left, right))
        earlier = self._read[texts]
        for kpi, number in earlier.items():
            if _overlap(kpi, _kpi(pair)):
                place = self.table.place(number)
                raise CellError("claim", f"these two texts are already paired in {place}")
        earlier[_kpi(pair)] = row.number
        stored = [each for each in self._stored[texts] if _overlap(_kpi(each), _kpi(pair))]
        if len(stored) > 1:
            raise CellError("kpi", "the study pairs these two texts once for each KPI. Name one")
        if stored:
            self._compare(stored[0], pair)
            self._stored[texts].remove(stored[0])
        else:
            self.new_pairs.append(pair)

    def _compare(self, stored: Pair, pair: Pair) -> None:
        changed = [name for name in PAIR_FIELDS if getattr(stored, name) != getattr(pair, name)]
        if changed and not self.catalog.may_update:
            raise CellError(
                "claim",
                "these two texts are already paired in the study, with another KPI, type, gold or "
                "note. To correct it, choose to update (--update)",
            )
        thing = f"Pair of {pair.first.key} and {pair.second.key}"
        is_open = self.study is not None and self.study.opened_at is not None
        refused = f"is in {self.study}, which has opened" if is_open else ""
        # A column that the file lacks says nothing.
        for name in (changed := [name for name in changed if name in self.table.headers]):
            self.catalog.updates.note(thing, stored, name, getattr(pair, name), refused)
        if changed and not refused:
            self.corrected.append(stored)

    def _text(self, row: Row, side: str) -> CounterNarrative:
        own = _side(row, side)
        try:
            if own.get("text"):
                text: CounterNarrative | None = self.texts.read(own)
            else:
                claim, key = self.catalog.find_claim(own), cells.required(own, "id")
                text = self.catalog.texts.get((claim.key if claim else "", key))
                if text is None:
                    raise CellError("id", f"the claim has no such text. Give it in {side}_text")
                self.catalog.describe(text, self.catalog.read_description(own), own)
        except CellError as error:
            column = _columns(side).get(error.column, error.column)
            if column not in self.table.headers and column == side:
                column = f"{side}_text"
            raise CellError(column, error.cause) from error
        if text is None or text.status != APPROVED or not text.text:
            raise CellError(side if row.get(side) else f"{side}_text", "this text is not approved")
        return text


def _columns(side: str) -> dict[str, str]:
    """The file's column for each column of a texts import."""
    own = {field: f"{side}_{field}" for field in TEXT_FIELDS}
    return own | {"id": side, "claim": "claim", "claim_text": "claim_text"}


def _side(row: Row, side: str) -> Row:
    named = _columns(side).items()
    return Row(row.number, {name: row.cells[column] for name, column in named if row.get(column)})


def _gold(row: Row, left: CounterNarrative, right: CounterNarrative) -> CounterNarrative | None:
    by_id = {row.get("left"): left, row.get("right"): right}
    if (value := row.get("gold")) and value in by_id:
        if by_id[value] is {"a": right, "left": right, "b": left, "right": left}.get(value.lower()):
            raise CellError("gold", "this names one side and the text on the other. Rename the ids")
        return by_id[value]
    return {"left": left, "right": right, "": None}[SIDES.read(row, "gold")]


def _kpi(pair: Pair) -> str:
    return pair.kpi.slug if pair.kpi else ""


def _overlap(kpi: str, other: str) -> bool:
    """A pair with no KPI asks all."""
    return kpi == other or "" in (kpi, other)
