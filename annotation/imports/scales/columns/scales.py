"""The scales that a file's ratings lie on, and whether each rating fits its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from annotation.imports.categories import NAME_LENGTH
from annotation.imports.kpis import QUESTION_LENGTH
from annotation.imports.scales.columns.points import LARGEST, Points
from annotation.imports.scales.columns.values import Agreed, Numbers, word_in
from annotation.models import Scale
from annotation.tables import cells
from annotation.tables.table import CellError, Row, Table

MAX_SCALES = 50
AIMS = cells.Choices(Scale.Aim.choices)
ENDS = {"scale_min": "lowest", "scale_max": "highest"}
# What survey tools and coders write for no answer.
CODE = re.compile(r"-?9*9[789]|-[789]|-?(77+|88+)")


class Scales:
    """`named` gives the short name and the name of a row's scale, which is in `column`."""

    def __init__(
        self,
        table: Table,
        column: str,
        named: Callable[[Row], tuple[str, str]],
        points: Points,
    ) -> None:
        self.found: dict[str, Scale] = {}
        self.points = points
        self._column, self._named = column, named
        self._columns: Sequence[str] = (column, f"{column}_name", "question", "aim", *ENDS)
        self._ends = {name: Numbers(table, name) for name in ENDS}
        self._agreed = Agreed(table)
        self._described: set[tuple[str | None, ...]] = set()
        self._by_cell: dict[str, Scale] = {}
        self._used: dict[str, set[float]] = defaultdict(set)

    def describe(self, rows: Table) -> None:
        """Before any rating is read, since any row may state the ends."""
        rows.for_each(self._describe)
        if self.points.labels:
            rows.for_each(lambda row: self.points.fit(row, self.of(row)))

    def _describe(self, row: Row) -> None:
        said = tuple(map(row.cells.get, self._columns))
        if said in self._described:
            return
        slug, name = self._named(row)
        if slug not in self.found and len(self.found) == MAX_SCALES:
            raise CellError(self._column, f"a study has up to {MAX_SCALES}. Check the column")
        scale = self.found.setdefault(slug, Scale(slug=slug, name=name[:NAME_LENGTH]))
        self._by_cell[row.get(self._column)] = scale
        own_name = f"{self._column}_name"
        for column, most in ((own_name, NAME_LENGTH), ("question", QUESTION_LENGTH)):
            cells.label(row, column, most)
        values: dict[str, tuple[str, object]] = {
            own_name: ("name", word_in(row, own_name) or None),
            "question": ("wording", word_in(row, "question") or None),
            "aim": ("aim", AIMS.read(row, "aim") or None),
            **{column: (field, self._end(row, column)) for column, field in ENDS.items()},
        }
        for column, (field, value) in values.items():
            if value is not None:
                self._agreed.say(row, column, slug, value, "{row} has {earlier} for this scale")
                setattr(scale, field, value)
        if scale.lowest is not None and scale.highest is not None and scale.lowest >= scale.highest:
            raise CellError("scale_max", f"it must be above the lowest point, {scale.lowest}")
        self._described.add(said)

    def of(self, row: Row) -> Scale:
        return self._by_cell[row.get(self._column)]

    def point(self, row: Row, column: str, scale: Scale) -> float | None:
        point = self.points.read(row, column, scale)
        if point is None:
            return None
        advice = "If it stands for no answer, empty the cell"
        if scale.lowest is not None and point < scale.lowest:
            raise CellError(column, f"the scale starts at {scale.lowest}. {advice}")
        if scale.highest is not None and point > scale.highest:
            raise CellError(column, f"the scale ends at {scale.highest}. {advice}")
        self._used[scale.slug].add(point)
        return point

    def refuse_codes(self, rows: Table, columns: Sequence[str]) -> None:
        """With no stated end, a -99 among ratings from 1 to 7 would pass for a rating."""
        codes = {slug: _codes(self.found[slug], used) for slug, used in self._used.items()}

        def check(row: Row) -> None:
            scale = self.of(row)
            for column in columns:
                if self.points.read(row, column, scale) in codes.get(scale.slug, ()):
                    raise CellError(
                        column,
                        "this is far from the other ratings, and looks like a code for no answer. "
                        "Empty such cells, or keep them by giving scale_min and scale_max",
                    )

        if any(codes.values()):
            rows.for_each(check)

    def _end(self, row: Row, column: str) -> int | None:
        end = self._ends[column].read(row)
        if end is not None and not (end.is_integer() and abs(end) <= LARGEST):
            raise CellError(column, f"use a whole number from -{LARGEST:,} to {LARGEST:,}")
        return None if end is None else int(end)


def _codes(scale: Scale, used: set[float]) -> set[float]:
    suspects = {point for point in used if CODE.fullmatch(f"{point:g}")}
    if not (others := used - suspects):
        return set()
    far = 5 * max(map(abs, others))
    low = {p for p in suspects if p < 0 and (min(others) >= 0 or -p > far)}
    high = {p for p in suspects if p > far}
    return (low if scale.lowest is None else set()) | (high if scale.highest is None else set())
