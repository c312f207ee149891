"""Dealing pairs so that each annotator sees a few claims. Nothing here writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from analysis.design.crowds.hands import Meeting, deal_crowd
from analysis.design.crowds.seating import Seating
from analysis.design.crowds.sizes import fair_seating
from analysis.design.designs import DesignError
from annotation.allocation.material import Dealt, Shares, judges_per_pair
from annotation.errors import InputError
from annotation.models import Pair, Study


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except DesignError as error:
        raise InputError(str(error)) from error


def deal_to_crowd(
    study: Study,
    pairs: Sequence[Pair],
    annotators: int,
    judges: int,
    seed: str,
    further: bool = False,
) -> Shares:
    """The pairs should come with their texts loaded. `further` ones join an opened study."""
    leads, meetings = zip(*map(_meeting, pairs), strict=True)
    each = study.claims_per_annotator
    with refusing():
        cards = deal_crowd(meetings, annotators, judges, each, seed, further)
    shares: Shares = [[] for _ in range(annotators)]
    for annotator, index, first_on_left in cards:
        shares[annotator].append(Dealt(pairs[index], leads[index][not first_on_left]))
    return shares


def seating_of(study: Study, pairs: Sequence[int]) -> Seating:
    """The seating that claims with so many pairs would get."""
    judges = judges_per_pair(study, study.annotator_count)
    with refusing():
        return fair_seating(pairs, study.annotator_count, judges, study.claims_per_annotator)


def _meeting(pair: Pair) -> tuple[tuple[int, int], Meeting]:
    """With the ids of its texts in the meeting's order. A gold text's side matters most."""
    kind = pair.pair_type, pair.kpi_id
    first, second = sorted(
        (pair.first, pair.second), key=lambda text: (text.pk != pair.gold_id, text.condition)
    )
    # Booleans, since no condition can be taken for one.
    one, other = (True, False) if pair.gold_id else (first.condition, second.condition)
    return (first.pk, second.pk), Meeting(pair.claim_id, one, other, kind)
