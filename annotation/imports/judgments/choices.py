"""Rows of judgments to checked choices."""

from datetime import datetime
from statistics import median
from typing import NamedTuple

from annotation.imports.catalog import Catalog, Status
from annotation.imports.judgments.answers import AnswerReader, member
from annotation.imports.judgments.layout import LAYOUT, TEXT_FIELDS
from annotation.imports.kpis import KpiReader
from annotation.models import Claim, CounterNarrative, Pair
from annotation.models.topics import KEY_LENGTH
from annotation.tables import cells
from annotation.tables.columns.header import plain_name
from annotation.tables.dates import DateColumn
from annotation.tables.numbers import NumberColumn
from annotation.tables.table import CellError, Row, Table, quoted

NOTE_LENGTH = 200
PAIR_TYPES = cells.Choices([entry for entry in Pair.Type.choices if entry[0] not in Pair.UNJUDGED])
# Nobody usually takes over five minutes for a pair.
LONGEST_USUAL_SECONDS = 300


class Showing(NamedTuple):
    """Two texts as one annotator saw them. Fields hold the ids of an export."""

    annotator: str
    claim: str
    left: str
    right: str
    pair_type: str
    gold: str
    note: str


class Choice(NamedTuple):
    showing: Showing
    kpi: str
    # Empty for a tie.
    chosen: str
    seconds: float | None
    submitted_at: datetime | None


class ChoiceReader:
    """Checks each row against itself and those before it."""

    def __init__(self, table: Table, catalog: Catalog, kpis: KpiReader) -> None:
        self.table = table
        self.catalog = catalog
        self.kpis = kpis
        self.answers = AnswerReader(table)
        self.in_milliseconds = "milliseconds" in table.headers and "seconds" not in table.headers
        self.seconds = NumberColumn(table, "milliseconds" if self.in_milliseconds else "seconds")
        # The paper's files have this column, and put the day first.
        from_paper = plain_name(table.headers.get("submitted_at", "")) == "submissiondate"
        self.times = DateColumn(table, "submitted_at", day_first=from_paper)
        self.text_columns = {
            side: [name for field in TEXT_FIELDS if (name := f"{side}_{field}") in table.headers]
            for side in ("left", "right")
        }
        described = [*self.text_columns["left"], *self.text_columns["right"]]
        self._showing_columns = [*Showing._fields, "claim_text", *described]
        self._last: tuple[tuple[str | None, ...], Showing] | None = None
        self.choices: list[Choice] = []
        self.texts: dict[tuple[str, str], CounterNarrative] = {}
        # For the annotators of whom the file says so, whether excluded and in which row.
        self.excluded: dict[str, tuple[bool, int]] = {}
        self.rehearsal = False
        self.simulated = False
        self._described: set[tuple[str | None, ...]] = set()
        self._choice_rows: dict[tuple[str, ...], int] = {}
        self._golds: dict[tuple[str, ...], tuple[str, int]] = {}

    def read(self, row: Row) -> None:
        # The rows of one pair's KPIs usually follow each other.
        said = tuple(map(row.cells.get, self._showing_columns))
        if self._last is None or self._last[0] != said:
            self._last = said, self._read_showing(row)
        showing = self._last[1]
        taken = self.seconds.read(row)
        choice = Choice(
            showing,
            self.kpis.read(row).slug,
            self.answers.read(row, showing.left, showing.right),
            taken / 1000 if taken and self.in_milliseconds else taken,
            self.times.read(row),
        )
        if choice.seconds is not None and choice.seconds < 0:
            raise CellError(self.seconds.column, "a time cannot be negative")
        self.rehearsal |= bool(cells.flag(row, "rehearsal"))
        self.simulated |= bool(cells.flag(row, "simulated"))
        self._read_excluded(row, showing.annotator)
        self._check_against_earlier(row, choice)
        self.choices.append(choice)

    def warnings(self) -> list[str]:
        usual = median([choice.seconds for choice in self.choices if choice.seconds] or [0])
        if usual <= LONGEST_USUAL_SECONDS or self.in_milliseconds:
            return []
        return [
            f"The times in {quoted(self.table.headers['seconds'])} look like milliseconds: a usual "
            f"pair would have taken {usual:,.0f} seconds. If they are, read that column as "
            "milliseconds."
        ]

    def _read_showing(self, row: Row) -> Showing:
        annotator = _id(row, "annotator")
        left, right = self._text_id(row, "left"), self._text_id(row, "right")
        if left == right:
            raise CellError(self._source("right"), "the same text is on both sides")
        claim = self.catalog.find_claim(row) or self.catalog.add_claim(
            _id(row, "claim"), row.get("claim_text"), row
        )
        self._read_text(row, claim, "left")
        self._read_text(row, claim, "right")
        return Showing(
            annotator,
            claim.key,
            left,
            right,
            PAIR_TYPES.read(row, "pair_type") or "ordinary",
            member(row, "gold", left, right),
            cells.label(row, "note", NOTE_LENGTH),
        )

    def _text_id(self, row: Row, side: str) -> str:
        try:
            return _id(row, side)
        except CellError as error:
            raise CellError(self._source(side), error.cause) from error

    def _source(self, side: str) -> str:
        """The file's own column behind a side's id, which may have been made up."""
        return next(name for name in (side, *LAYOUT.stand_ins[side]) if name in self.table.headers)

    def _read_text(self, row: Row, claim: Claim, side: str) -> None:
        key = row.cells[side]
        # Most rows repeat what earlier ones said of a text.
        said = (claim.key, side, key, *map(row.cells.get, self.text_columns[side]))
        if said in self._described:
            return
        text = self.catalog.texts.get((claim.key, key)) or self.catalog.add_text(claim, key)
        self.texts[claim.key, key] = text
        was_blank = not text.text
        self.catalog.describe(text, self.catalog.read_description(row, f"{side}_"), row, f"{side}_")
        if was_blank and text.text and text.status == Status.PENDING:
            self.catalog.review(text, Status.APPROVED)
        self._described.add(said)

    def _read_excluded(self, row: Row, annotator: str) -> None:
        if "excluded" not in self.table.headers:
            return
        excluded = bool(cells.flag(row, "excluded"))
        earlier, number = self.excluded.setdefault(annotator, (excluded, row.number))
        if earlier != excluded:
            raise CellError(
                "excluded",
                f"annotator {quoted(annotator)} is {'' if earlier else 'not '}excluded in "
                f"{self.table.place(number)}. All of an annotator's rows must agree",
            )

    def _check_against_earlier(self, row: Row, choice: Choice) -> None:
        shown = choice.showing
        question = (shown.claim, *sorted((shown.left, shown.right)), choice.kpi, shown.pair_type)
        number = self._choice_rows.setdefault((shown.annotator, *question), row.number)
        if number != row.number:
            advice = "" if shown.pair_type == "repeat" else ", or give it the pair_type repeat"
            raise CellError(
                "annotator",
                f"they already judged {quoted(shown.left)} and {quoted(shown.right)} on "
                f"{choice.kpi} in {self.table.place(number)}. Remove the duplicate{advice}",
            )
        if shown.gold:
            gold, number = self._golds.setdefault(question, (shown.gold, row.number))
            if gold != shown.gold:
                raise CellError(
                    "gold", f"this pair's gold is {quoted(gold)} in {self.table.place(number)}"
                )


def _id(row: Row, column: str) -> str:
    return cells.key(row, column, KEY_LENGTH) or cells.required(row, column)
