"""Storing what joins the queues of an opened study, all at once to its readers."""

from collections.abc import Callable, Iterable, Sequence

from django.db import connection, transaction
from django.db.models import BigIntegerField, CharField
from django.db.models.functions import Cast

from annotation.allocation.locks import Overtaken
from annotation.allocation.material import Shares
from annotation.allocation.places import open_places
from annotation.allocation.queues import ends_of, ordered, store
from annotation.batches import writing
from annotation.batches.staging import hidden_slug, staged
from annotation.judging.notices import correct_writers
from annotation.models import TAKING_PART, Claim, Study
from annotation.naming import unused_keys
from annotation.studies.life_cycle import is_rehearsal

# What an addition may have changed.
CHANGING = ["annotator_count", "conditions", "allocation", "judges_per_pair", "rehearsal"]


def taking_part(study: Study) -> list[int]:
    return list(study.participants.counted().filter(TAKING_PART).values_list("pk", flat=True))


def hand_out(
    study: Study,
    lock: Callable[[], None],
    present: Sequence[int],
    shares: Shares,
    claims: Iterable[Claim | int] = (),
) -> int:
    """Give the shares to those `present` or, with none, to new places. Returns how many pairs.

    Call it from `with_lock_last`, which gives the `lock`.
    """
    new, ends = 0 if present else len(shares), ends_of(present)
    queues = ordered(study, shares, study.participants.count() + new, ends)
    pairs = len({id(one.pair) for share in shares for one in share})
    if new and len(queues.assignments) > writing.MANY_ROWS and not connection.in_atomic_block:
        with staged() as (topic, lease):
            holder = Study.objects.create(topic=topic, name=study.name, slug=hidden_slug())
            store(study, queues, open_places(holder, new, lease), lease, holder)
            with transaction.atomic():
                lock()
                with lease.fenced():
                    _move(holder, study)
                    _record(study, new, claims)
        return pairs
    with transaction.atomic():
        lock()
        if present and (ends_of(present) != ends or not {*present} <= {*taking_part(study)}):
            raise Overtaken
        store(study, queues, present or open_places(study, new))
        _record(study, new, claims)
    return pairs


def _move(holder: Study, study: Study) -> None:
    """Assignments follow their places. Those are numbered now, since a crowd adds its own."""
    first = int(next(unused_keys(study.participants.values_list("pseudonym", flat=True))))
    number = Cast("pseudonym", BigIntegerField()) + (first - 1)
    holder.participants.update(study=study, pseudonym=Cast(number, CharField()))
    holder.pairs.update(study=study)


def _record(study: Study, new: int, claims: Iterable[Claim | int]) -> None:
    study.claims.add(*claims)
    correct_writers(study)
    study.annotator_count += new
    study.rehearsal = is_rehearsal(study)
    study.save(update_fields=CHANGING)
