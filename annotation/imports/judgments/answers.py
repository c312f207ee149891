"""What a row of judgments answers: one of its two texts, or a tie."""

import re
from collections import Counter
from functools import cached_property

from annotation.imports.judgments.layout import ANSWER_COLUMNS, BOTH, TEXT_FIELDS
from annotation.tables import cells
from annotation.tables.columns.header import plain_name
from annotation.tables.table import CellError, Row, Table, quoted, some

# In place of the chosen text's id, as in an export.
TIE = ""
SIDES = cells.Choices([("left", "A"), ("right", "B")])
SIDES.values |= dict.fromkeys(["first", "replya", "modela"], "left")
SIDES.values |= dict.fromkeys(["second", "replyb", "modelb"], "right")
TIME_COLUMNS = ("seconds", "milliseconds", "submitted_at")

HALF = re.compile(r"0?[.,]50*")
TIE_WORDS = {"t", "tie", "tied", "draw", "equal", "same", "aboutthesame", "nopreference"}
# These say more than that neither text is better, and the rest is lost.
QUALIFIED_TIES = {"both", "bothgood", "bothbad", "neither", "equallygood", "equallybad"}
QUALIFIED_TIES |= {"tiebothgood", "tiebothbad", "botharegood", "botharebad"}


def says_tie(cell: str) -> bool:
    word = plain_name(cell)
    return word in TIE_WORDS or word in QUALIFIED_TIES or cell == "="


def member(row: Row, column: str, left: str, right: str) -> str:
    """The id of one of the pair's texts, or "" where the cell gives none."""
    value = row.get(column)
    if value in (left, right):
        return value
    if cells.is_missing(value):
        return ""
    raise CellError(column, f"this text is not in the pair {quoted(left)} and {quoted(right)}")


class AnswerReader:
    """Reads `left_chosen`, `chosen` and `choice`. Those that a row fills must agree."""

    def __init__(self, table: Table) -> None:
        self.table = table
        readers = zip(ANSWER_COLUMNS, (self._left_chosen, self._chosen, self._choice), strict=True)
        self._readers = {column: read for column, read in readers if column in table.headers}
        self._qualified: set[str] = set()
        self._empty_rows: list[Row] = []

    def read(self, row: Row, left: str, right: str) -> str:
        """The chosen text's id, or TIE."""
        answers = {
            column: answer
            for column, read in self._readers.items()
            if (answer := read(row, left, right)) is not None
        }
        if not answers:
            return self._unanswered(row)
        first, *others = answers
        for column in others:
            if answers[column] != answers[first]:
                said = f"{quoted(answers[first])} was chosen" if answers[first] else "it is a tie"
                raise CellError(column, f"{self.table.headers[first]} says that {said}")
        if "choice" in answers and "chosen" not in answers:
            _refuse_name_of_other_text(row, answers["choice"], left, right)
        return answers[first]

    def warnings(self) -> list[str]:
        warnings = []
        if self._qualified:
            warnings.append(f"These answers were read as ties: {some(sorted(self._qualified))}.")
        if rows := self._empty_rows:
            [(who, most)] = Counter(row.get("annotator") for row in rows).most_common(1)
            theirs = sum(row.get("annotator") == who for row in self.table.rows)
            warnings.append(
                f"Rows with an empty {quoted(self.table.headers['chosen'])} were read as ties: "
                f"{len(rows):,}, the first in {self.table.place(rows[0].number)}. Annotator "
                f"{quoted(who)} has the most, {most:,} of {theirs:,}. If nobody judged them, they "
                "would blur every result: import the file without them instead."
            )
        return warnings

    def _left_chosen(self, row: Row, left: str, right: str) -> str | None:
        try:
            # First, since T is TRUE here.
            flag = cells.flag(row, "left_chosen")
        except CellError as error:
            if self._is_tie(row.get("left_chosen")):
                return TIE
            raise CellError("left_chosen", f"{error.cause}, or 0.5 for a tie") from error
        return None if flag is None else left if flag else right

    def _chosen(self, row: Row, left: str, right: str) -> str | None:
        value = row.get("chosen")
        if value in (left, right):
            return value
        if value and value not in self._names and self._is_tie(value):
            return TIE
        return member(row, "chosen", left, right) or None

    def _choice(self, row: Row, left: str, right: str) -> str | None:
        try:
            side = SIDES.read(row, "choice")
        except CellError as error:
            value = row.get("choice")
            if self._is_tie(value):
                return TIE
            columns = (*BOTH, *(f"{side}_{field}" for side in BOTH for field in TEXT_FIELDS))
            if value in (row.get(name) for name in columns if name in self.table.headers):
                cause = "this names a text, so read the column as chosen"
            else:
                cause = f"{error.cause}, tie"
            raise CellError("choice", cause) from error
        return {"left": left, "right": right, "": None}[side]

    def _is_tie(self, cell: str) -> bool:
        if plain_name(cell) in QUALIFIED_TIES:
            self._qualified.add(cell)
        return says_tie(cell) or bool(HALF.fullmatch(cell))

    def _unanswered(self, row: Row) -> str:
        if not row.get("chosen") and self._empty_is_tie and all(map(row.get, self._times)):
            self._empty_rows.append(row)
            return TIE
        cause = "no choice is given. Remove the rows that nobody judged, and write tie for a tie"
        raise CellError(next(iter(self._readers)), cause)

    @cached_property
    def _names(self) -> set[str]:
        """Where a text or a system is called T or Both, that is no word for a tie."""
        # Not by the file's headers, since the import may have given the texts their ids.
        columns = [*BOTH, *(f"{side}_condition" for side in BOTH)]
        return {row.get(column) for row in self.table.rows for column in columns}

    @cached_property
    def _times(self) -> list[str]:
        """The columns of time that every answered row fills, as a real tie would."""
        answered = [row for row in self.table.rows if row.get("chosen")]
        return [name for name in TIME_COLUMNS if all(row.get(name) for row in answered)]

    @cached_property
    def _empty_is_tie(self) -> bool:
        """Only in a file that has answers, and no other way to give a tie."""
        given = self.table.values(["chosen"])
        return list(self._readers) == ["chosen"] and bool(given) and given <= self._names


def _refuse_name_of_other_text(row: Row, chosen: str, left: str, right: str) -> None:
    """As where the systems are called A and B, and the choice might mean either."""
    named = {
        text
        for side, text in zip(BOTH, (left, right), strict=True)
        if row.get("choice") in (text, row.get(f"{side}_condition"))
    }
    if named and not chosen:
        raise CellError("choice", "this is a word for a tie, and also names one of the texts")
    if named and chosen not in named:
        raise CellError(
            "choice", "this names one side and the text on the other. Use left or right"
        )
