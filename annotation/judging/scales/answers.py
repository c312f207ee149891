"""Finding someone's next page, and saving their answer to it. There is no going back."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.allocation.material import APPROVED
from annotation.allocation.scales.chance import stream
from annotation.errors import InputError
from annotation.judging.answers import Outcome, screen_out_if_due
from annotation.judging.queue_sql import hold_place
from annotation.models import Item, Participant, Rating, Scale, Study
from annotation.models.judgments import PASSED_OVER

Kind = Item.Kind
# By the id of each scale that the page asks. None is a skip.
Values = Mapping[int, int] | None


def next_item(participant: Participant) -> Item | None:
    """It passes over a page whose text has been withdrawn, and the rating that would follow."""
    while item := _waiting(participant).select_related("claim", "text").first():
        if item.kind == Kind.AFTER or item.text is None or item.text.status == APPROVED:
            return item
        with transaction.atomic():
            # Another tab may have saved this page meanwhile, and then its rating is still due.
            if _pass_over(_waiting(participant).filter(pk=item.pk)):
                _pass_over(_waiting(participant).filter(text=item.text))
    return None


def scales_asked(study: Study, kind: str) -> list[Scale]:
    scales = [] if kind == Kind.READING else study.asked_scales()
    return scales[:1] if kind == Kind.CHECK else scales


def points(scale: Scale) -> range:
    """Only an imported scale lacks its ends, and nobody answers on those."""
    return range(scale.lowest or 0, (scale.highest or 0) + 1)


def check_value(participant: Participant, item: Item, scale: Scale) -> int:
    """What an attention check tells them to answer. It avoids the points of a careless click."""
    own = points(scale)
    unlikely = [point for point in own[1:-1] if 2 * point != own[0] + own[-1]]
    chance = stream(participant.study.seed, "check", participant.pseudonym, item.position)
    return chance.choice(unlikely or own)


def save_item(
    participant: Participant, item: Item, values: Values, seconds: float | None = None
) -> Outcome:
    """Only their next page can be saved, and the first answer stands.

    `values` are by scale id, and empty for a page that is only read. None skips the page, and in
    an experiment all that is left of its claim.
    """
    scales, now = scales_asked(participant.study, item.kind), timezone.now()
    _require_answerable(item, scales, values)
    failed = item.kind == Kind.CHECK and _fails(participant, item, scales[0], values)
    answer = {"skipped": values is None, "failed": failed, "seconds": seconds, "answered_at": now}
    with transaction.atomic():
        due = hold_place(participant, now) and next_item(participant) == item
        if due and _waiting(participant).filter(pk=item.pk).update(done=True, **answer):
            _store(participant, item, values, seconds, now)
            if failed:
                screen_out_if_due(participant, participant.items.filter(failed=True), now)
            return Outcome.SAVED
    return compare_with_stored(participant, item, values)


def compare_with_stored(participant: Participant, item: Item, values: Values) -> Outcome:
    """What to tell someone whose answer was not written."""
    stored = Item.objects.filter(pk=item.pk, done=True).exclude(PASSED_OVER).first()
    if stored is None:
        return Outcome.GONE
    if stored.skipped or values is None:
        same = stored.skipped and values is None
    elif item.kind == Kind.CHECK:
        [scale] = scales_asked(participant.study, item.kind)
        same = stored.failed == _fails(participant, item, scale, values)
    elif item.kind == Kind.RATING:
        ratings = participant.ratings.filter(text=item.text_id)
        same = values == dict(ratings.values_list("scale", "value"))
    else:
        rows = participant.responses.filter(claim=item.claim_id)
        same = item.kind == Kind.READING or values == dict(rows.values_list("scale", item.kind))
    return Outcome.REPEATED if same else Outcome.OVERTAKEN


def _store(
    participant: Participant, item: Item, values: Values, seconds: float | None, now: datetime
) -> None:
    responses = participant.responses.filter(claim=item.claim_id)
    if values is None:
        if participant.study.is_experiment:
            _pass_over(_waiting(participant).filter(claim=item.claim_id))
    elif item.kind == Kind.RATING:
        shared = {"text_id": item.text_id, "seconds": seconds, "submitted_at": now}
        Rating.objects.bulk_create(
            Rating(participant=participant, scale_id=scale, value=value, **shared)
            for scale, value in values.items()
        )
    elif item.kind == Kind.READING:
        responses.update(seconds=seconds)
    elif item.kind == Kind.BEFORE:
        for scale, value in values.items():
            responses.filter(scale=scale).update(before=value)
    elif item.kind == Kind.AFTER:
        for scale, value in values.items():
            responses.filter(scale=scale).update(after=value, submitted_at=now)


def _require_answerable(item: Item, scales: list[Scale], values: Values) -> None:
    if values is None:
        if item.kind == Kind.CHECK:
            raise InputError("An attention check cannot be skipped. Give a value for it.")
    elif len(values) != len(scales) or any(values.get(one.pk) not in points(one) for one in scales):
        wanted = ", ".join(f"{one.name} ({one.lowest} to {one.highest})" for one in scales)
        raise InputError(f"This page takes a whole number for each of: {wanted or 'no scale'}.")


def _fails(participant: Participant, item: Item, scale: Scale, values: Values) -> bool:
    return values != {scale.pk: check_value(participant, item, scale)}


def _waiting(participant: Participant) -> QuerySet[Item]:
    return participant.items.filter(done=False).order_by("position")


def _pass_over(items: QuerySet[Item]) -> int:
    return items.update(done=True, skipped=True)
