"""People who answer an experiment or a rating study with no page in between."""

from itertools import islice

from annotation.judging.answers import Outcome
from annotation.judging.background import finish_briefing
from annotation.judging.flow import give_consent
from annotation.judging.scales.allotting import allot
from annotation.judging.scales.answers import check_value, next_item, save_item, scales_asked
from annotation.models import Item


def varied(item, scale):
    return scale.lowest + (7 * item.pk + 3 * scale.pk) % (scale.highest - scale.lowest + 1)


def record_pages(person, pages=None, rate=varied, seconds=9, attentive=True, background=None):
    """Consent, pass the briefing and answer: that many pages, or all that are left."""
    give_consent(person)
    finish_briefing(person, background or {})
    allot(person)
    for item in islice(iter(lambda: next_item(person), None), pages):
        scales = scales_asked(person.study, item.kind)
        values = {scale.pk: rate(item, scale) for scale in scales}
        if item.kind == Item.Kind.CHECK:
            [scale] = scales
            right = check_value(person, item, scale)
            wrong = scale.highest if right == scale.lowest else scale.lowest
            values = {scale.pk: right if attentive else wrong}
        took = seconds(item) if callable(seconds) else seconds
        assert save_item(person, item, values, took) is Outcome.SAVED
        if person.screened_out_at:
            break
    person.refresh_from_db()
    return person
