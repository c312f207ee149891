"""The texts that the library lists, in their order."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet

from agents.library.rankings import Evidence, Placing, Ranking
from annotation.allocation.material import APPROVED, replies
from annotation.models import CounterNarrative, Kpi


class Entry(NamedTuple):
    text_id: int
    # Both are None for a text with no judgment on the KPI.
    ranking: Ranking | None = None
    placing: Placing | None = None


def library_texts() -> QuerySet[CounterNarrative]:
    """Withdrawing a text rejects it, so none of those is among them."""
    return replies().filter(status=APPROVED).worded()


def entries(text_ids: Sequence[int], kpi: Kpi, evidence: Evidence) -> list[Entry]:
    """The judged texts of each wording of the question, and then the unjudged."""
    listed = set(text_ids)
    judged = [
        Entry(placing.text_id, ranking, placing)
        for ranking in evidence.rankings
        if ranking.kpi_id == kpi.pk
        for placing in _renumbered([one for one in ranking.placings if one.text_id in listed])
    ]
    unjudged = listed - {entry.text_id for entry in judged}
    return judged + [Entry(pk) for pk in text_ids if pk in unjudged]


def _renumbered(placings: Sequence[Placing]) -> Iterator[Placing]:
    """A text that is not listed still shapes the fit, but leaves no gap in the numbers."""
    for number, (_, group) in enumerate(groupby(placings, lambda one: one.group), start=1):
        ranks: dict[int, int] = {}
        for place, placing in enumerate(group, start=1):
            yield placing._replace(group=number, rank=ranks.setdefault(placing.rank, place))
