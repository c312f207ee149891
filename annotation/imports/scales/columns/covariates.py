"""The columns that an imported experiment's effects are adjusted for."""

from annotation.errors import InputError
from annotation.imports.scales.columns.values import NO_NUMBER, NO_WORD, Numbers, word_in
from annotation.imports.scales.layouts import COVARIATE
from annotation.models.topics import KEY_LENGTH
from annotation.tables import cells
from annotation.tables.ids import alike_groups, loose
from annotation.tables.numbers import GROUPED, PLAIN
from annotation.tables.table import CellError, Row, Table, quoted, some

MAX_COVARIATES = 20
MAX_CATEGORIES = 50
LARGEST = 1e12
# Beside more different numbers than this, a word is a slip or a gap, and no category like "3+".
FEW_NUMBERS = 7


class Covariates:
    """Each is a column of numbers or one of categories. A gap has no entry."""

    def __init__(self, table: Table) -> None:
        self._columns = table.prefixed(COVARIATE)
        self.names = list(self._columns.values())
        self.warnings: list[str] = []
        if len(self.names) > MAX_COVARIATES:
            raise InputError(
                f"There are {len(self.names)} covariates, and the most is {MAX_COVARIATES}. "
                "Leave some out."
            )
        self._numbers = {
            column: Numbers(table, column)
            for column in self._columns
            if self._holds_numbers(table, column)
        }

    def read(self, row: Row) -> dict[str, float | str]:
        values = {name: self._value(row, column) for column, name in self._columns.items()}
        return {name: value for name, value in values.items() if value is not None}

    def _value(self, row: Row, column: str) -> float | str | None:
        if column not in self._numbers:
            cells.label(row, column, KEY_LENGTH)
            return word_in(row, column) or None
        try:
            number = self._numbers[column].read(row)
        except CellError as error:
            advice = ", as the column's others are. For a gap, leave the cell empty"
            is_word = not _is_number(row.get(column))
            raise CellError(column, error.cause + advice * is_word) from error
        if number is not None and abs(number) > LARGEST:
            raise CellError(column, f"a covariate lies within {LARGEST:,.0f} of 0")
        return int(number) if number is not None and number.is_integer() else number

    def _holds_numbers(self, table: Table, column: str) -> bool:
        name, values = quoted(self._columns[column]), table.values([column])
        if len(self._columns[column]) > KEY_LENGTH:
            raise InputError(f"The covariate {name} needs a name of up to {KEY_LENGTH} characters.")
        given = {value for value in values if value.lower() not in NO_NUMBER}
        numbers = set(filter(_is_number, given))
        if not given:
            raise InputError(f"The covariate {name} is empty in every row. Leave it out.")
        if numbers == given or len(numbers) > FEW_NUMBERS:
            return True
        categories = sorted(value for value in values if value.lower() not in NO_WORD)
        if len(categories) > MAX_CATEGORIES:
            raise InputError(
                f"The covariate {name} has {len(categories):,} different words, and the most is "
                f"{MAX_CATEGORIES}. Group them, or leave it out."
            )
        if numbers:
            self.warnings.append(
                f"The covariate {name} has words among its numbers, so each value was read as a "
                f"category: {some(sorted(given - numbers))}. If they are gaps, empty those cells."
            )
        if alike := alike_groups(categories, loose):
            spellings = some(value for group in alike for value in group)
            self.warnings.append(f"In {name}, words that look alike were kept apart: {spellings}.")
        return False


def _is_number(value: str) -> bool:
    return bool(PLAIN.fullmatch(value) or GROUPED.fullmatch(value))
