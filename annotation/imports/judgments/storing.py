"""Checked choices to a study's participants, pairs, assignments and judgments.

The rows are laid out with places in lists for ids, and written without building a model for each.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.db import connection

from annotation.imports.judgments.choices import Choice, Showing
from annotation.imports.plans import Plan, Stage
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

    @property
    def annotators(self) -> list[str]:
        return list(self._queue_lengths)

    def add_to(
        self,
        plan: Plan[Any],
        study: Study,
        texts: Mapping[tuple[str, str], CounterNarrative],
        kpis: Sequence[Kpi],
        excluded: set[str],
    ) -> None:
        people = [
            Participant(study=study, pseudonym=name, excluded=name in excluded)
            for name in self.annotators
        ]
        plan.add(people, under="study")
        size = len(self._pairs) + len(self._assignments) + len(self._judgments)
        plan.write(size, lambda stage: self._write(stage, study, people, texts, kpis))

    def _write(
        self,
        stage: Stage,
        study: Study,
        people: Sequence[Participant],
        texts: Mapping[tuple[str, str], CounterNarrative],
        kpis: Sequence[Kpi],
    ) -> None:
        person_ids = {person.pseudonym: person.pk for person in people}
        kpi_ids: dict[str | None, int] = {kpi.slug: kpi.pk for kpi in kpis}
        ids = {name: text.pk for name, text in texts.items()}
        claim_ids = {claim: text.claim.pk for (claim, _), text in texts.items()}
        stamp = cache(connection.ops.adapt_datetimefield_value)

        stage.insert(
            Pair,
            ["study", "claim", "first", "second", "kpi", "pair_type", "gold", "note"],
            [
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
            ],
        )
        # Ids rise in the order of insertion.
        pair_ids = list(
            Pair._base_manager.filter(study=study).order_by("pk").values_list("pk", flat=True)
        )
        stage.insert(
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
            [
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
            ],
        )
        stored = Assignment._base_manager.filter(participant__study=study)
        assignment_ids = list(stored.order_by("pk").values_list("pk", flat=True))
        stage.insert(
            Judgment,
            ["assignment", "kpi", "chosen", "seconds", "submitted_at"],
            [
                (
                    assignment_ids[place],
                    kpi_ids[kpi],
                    ids[shown.claim, chosen] if chosen else None,
                    seconds,
                    stamp(at),
                )
                for place, (shown, kpi, chosen, seconds, at) in self._judgments
            ],
        )


def _gap_warnings(answered: Counter[Showing], kpi_count: int) -> list[str]:
    """Where some ordinary pairs were judged on every KPI, the others may have lost rows."""
    counts = [count for shown, count in answered.items() if shown.pair_type == Pair.Type.ORDINARY]
    gaps = len(counts) - counts.count(kpi_count)
    if 0 < gaps < len(counts):
        return [f"Pairs judged on only some of the {kpi_count} KPIs: {gaps:,} of {len(counts):,}."]
    return []
