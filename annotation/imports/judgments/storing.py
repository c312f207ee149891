"""Checked choices to a study's participants, pairs, assignments and judgments.

On SQLite every annotator waits while an import writes. So the rows are laid out first, with
places in lists for ids, and then written without building a model for each.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Model

from annotation.imports.catalog import BATCH_SIZE
from annotation.imports.judgments.choices import Choice, Showing
from annotation.models import (
    Assignment,
    CounterNarrative,
    Judgment,
    Kpi,
    Pair,
    Participant,
    Preference,
    Study,
)
from annotation.query_plans import refresh_statistics


class _Pair(NamedTuple):
    claim: str
    first: str
    second: str
    kpi: str | None
    pair_type: str
    gold: str
    note: str


@dataclass(slots=True)
class _Assignment:
    shown: Showing
    place: int
    pair: int
    position: int
    lean: int = 0
    seconds: float | None = None
    answered_at: datetime | None = None

    def add(self, choice: Choice) -> None:
        sides = {self.shown.left: Preference.LEFT, self.shown.right: Preference.RIGHT}
        self.lean += sides[choice.chosen] if choice.chosen else Preference.TIE
        if choice.seconds is not None:
            self.seconds = max(self.seconds or 0, choice.seconds)
        if moment := choice.submitted_at:
            self.answered_at = max(self.answered_at or moment, moment)


class StudyRows:
    """The rows that some choices make, in their order, which exports keep."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        kpi_count = len({choice.kpi for choice in choices})
        answered = Counter(choice.showing for choice in choices)
        self.warnings = _gap_warnings(answered, kpi_count)
        self._pairs: dict[_Pair, int] = {}
        self._assignments: dict[tuple[Showing, str | None], _Assignment] = {}
        self._queue_lengths: Counter[str] = Counter()
        self._judgments = []
        for choice in choices:
            # A pair asks one KPI or all. Texts judged on only some become one pair for each.
            asked = choice.showing, None if answered[choice.showing] == kpi_count else choice.kpi
            assignment = self._assignments.get(asked) or self._assign(*asked)
            assignment.add(choice)
            self._judgments.append((assignment.place, choice))

    def _assign(self, shown: Showing, kpi: str | None) -> _Assignment:
        first, second = sorted((shown.left, shown.right))
        pair = _Pair(shown.claim, first, second, kpi, shown.pair_type, shown.gold, shown.note)
        pair_place = self._pairs.setdefault(pair, len(self._pairs))
        position = self._queue_lengths[shown.annotator]
        self._queue_lengths[shown.annotator] += 1
        assignment = _Assignment(shown, len(self._assignments), pair_place, position)
        self._assignments[shown, kpi] = assignment
        return assignment

    def store(
        self,
        study: Study,
        texts: Mapping[tuple[str, str], CounterNarrative],
        kpis: Sequence[Kpi],
        excluded: set[str],
    ) -> None:
        """Write them to a study that has none yet."""
        people = Participant.objects.bulk_create(
            (
                Participant(study=study, pseudonym=name, excluded=name in excluded)
                for name in self._queue_lengths
            ),
            BATCH_SIZE,
        )
        person_ids = {person.pseudonym: person.pk for person in people}
        kpi_ids: dict[str | None, int] = {kpi.slug: kpi.pk for kpi in kpis}
        ids = {name: text.pk for name, text in texts.items()}
        claim_ids = {claim: text.claim_id for (claim, _), text in texts.items()}
        stamp = cache(connection.ops.adapt_datetimefield_value)

        _insert(
            Pair,
            ["study", "claim", "first", "second", "kpi", "pair_type", "gold", "note"],
            (
                (
                    study.pk,
                    claim_ids[claim],
                    ids[claim, first],
                    ids[claim, second],
                    kpi_ids.get(kpi),
                    pair_type,
                    ids[claim, gold] if gold else None,
                    note,
                )
                for claim, first, second, kpi, pair_type, gold, note in self._pairs
            ),
        )
        # Ids rise in the order of insertion.
        pair_ids = list(study.pairs.order_by("pk").values_list("pk", flat=True))
        _insert(
            Assignment,
            [
                "participant",
                "pair",
                "position",
                "left",
                "right",
                "done",
                "lean",
                "seconds",
                "answered_at",
            ],
            (
                (
                    person_ids[shown.annotator],
                    pair_ids[one.pair],
                    one.position,
                    ids[shown.claim, shown.left],
                    ids[shown.claim, shown.right],
                    True,
                    one.lean,
                    one.seconds,
                    stamp(one.answered_at),
                )
                for (shown, _), one in self._assignments.items()
            ),
        )
        refresh_statistics([Assignment, CounterNarrative, Pair, Participant])
        stored = Assignment.objects.filter(participant__study=study)
        assignment_ids = list(stored.order_by("pk").values_list("pk", flat=True))
        _insert(
            Judgment,
            ["assignment", "kpi", "chosen", "seconds", "submitted_at"],
            (
                (
                    assignment_ids[place],
                    kpi_ids[kpi],
                    ids[shown.claim, chosen] if chosen else None,
                    seconds,
                    stamp(at),
                )
                for place, (shown, kpi, chosen, seconds, at) in self._judgments
            ),
        )
        refresh_statistics([Judgment])


def _insert(model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Fields that are not named get their defaults."""
    fields = {field.name: field for field in model._meta.concrete_fields if not field.primary_key}
    others = [name for name in fields if name not in names]
    defaults = tuple(fields[name].get_default() for name in others)
    columns = [connection.ops.quote_name(str(fields[name].column)) for name in (*names, *others)]
    slots = ", ".join(["%s"] * len(columns))
    sql = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({slots})"
    with _room_for_indexes(), connection.cursor() as cursor:
        cursor.executemany(sql, [row + defaults for row in rows])


@contextmanager
def _room_for_indexes() -> Iterator[None]:
    """In its usual 2 MB of cache, SQLite would write each page of an index many times over."""
    if connection.vendor != "sqlite":
        yield
        return
    [usual] = connection.connection.execute("PRAGMA cache_size").fetchone()
    connection.connection.execute("PRAGMA cache_size = -200000")
    try:
        yield
    finally:
        connection.connection.execute(f"PRAGMA cache_size = {usual}")


def _gap_warnings(answered: Counter[Showing], kpi_count: int) -> list[str]:
    """Where some ordinary pairs were judged on every KPI, the others may have lost rows."""
    counts = [count for shown, count in answered.items() if shown.pair_type == Pair.Type.ORDINARY]
    gaps = len(counts) - counts.count(kpi_count)
    if 0 < gaps < len(counts):
        return [f"Pairs judged on only some of the {kpi_count} KPIs: {gaps:,} of {len(counts):,}."]
    return []
