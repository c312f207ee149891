"""The pages of an experiment or a rating study. A form names its page by position alone."""

from collections.abc import Iterator
from functools import partial

from django.http import HttpResponse, QueryDict

from annotation.allocation.scales.queues import (
    claims_each,
    dealable_claims,
    queue_length,
    showable,
    texts_each,
)
from annotation.judging.scales import answers
from annotation.judging.scales.allotting import allot
from annotation.judging.scales.forms import ItemForm
from annotation.models import Item, Study
from annotation.views.screens import Screen, whole_number
from annotation.views.steps.step import NOTES, Sample, Step, Visit, saving

Kind = Item.Kind
REPLIES_PREVIEWED = 3


class Allotting(Step):
    is_work = True

    def is_due(self, visit: Visit) -> bool:
        return not visit.allotted

    def show(self, visit: Visit) -> HttpResponse | None:
        if allot(visit.participant):
            return None
        # Every text has been withdrawn, which to them is a pause.
        return visit.screen.show("closed", consented=True)


class Items(Step):
    is_work = True

    def is_due(self, visit: Visit) -> bool:
        return visit.item is not None

    def show(self, visit: Visit) -> HttpResponse:
        assert visit.item
        return _own_page(visit, ItemForm(visit.study, visit.item), note=visit.note)

    def accept(self, visit: Visit) -> HttpResponse | str | None:
        if "item" not in visit.data:
            return None
        participant, position = visit.participant, whole_number(visit.data.get("item"))
        if position is None:
            return "gone"
        item = visit.item
        if item is None or item.position != position:
            item = participant.items.filter(position=position).first()
        if item is None:
            return "gone"
        form = ItemForm(visit.study, item, visit.data)
        if form.is_from_earlier_opening():
            return "gone"
        # Only the page that is due is ever shown, and none once they may have read the debrief.
        if item != visit.item or participant.ended:
            if not form.is_valid():
                return ""
            return NOTES[answers.compare_with_stored(participant, item, form.values())]
        if not form.is_valid():
            return _own_page(visit, form, 422)
        save = partial(answers.save_item, participant, item, form.values(), form.seconds())
        return saving(visit, save, partial(_own_page, visit, form))

    def preview(self, study: Study) -> Iterator[Sample]:
        total = queue_length(study)
        examples = _of_experiment(study) if study.is_experiment else _of_ratings(study)
        for title, item in examples:
            yield _sample(study, title, item, total)


def _own_page(visit: Visit, form: ItemForm, status: int = 200, note: str = "") -> HttpResponse:
    participant, item = visit.participant, form.item
    if item.kind == Kind.CHECK:
        form.ask_for(answers.check_value(participant, item, form.scales[0]))
    return visit.screen.show("item", status, form=form, total=participant.items.count(), note=note)


def _sample(study: Study, title: str, item: Item, total: int) -> Sample:
    def page(screen: Screen, data: QueryDict | None = None) -> HttpResponse:
        form = ItemForm(study, item, data)
        if item.kind == Kind.CHECK:
            points = answers.points(form.scales[0])
            form.ask_for(points[len(points) // 3])
        caption = title if item.kind == Kind.READING else ""
        status = 422 if form.errors else 200
        return screen.show("item", status, form=form, total=total, caption=caption)

    def refuse(screen: Screen) -> HttpResponse | None:
        data = screen.request.POST
        return None if ItemForm(study, item, data).is_valid() else page(screen, data)

    return Sample(title, page, refuse)


def _of_experiment(study: Study) -> Iterator[tuple[str, Item]]:
    """One claim, read once in each arm that has an approved text for it."""
    claim = dealable_claims(study).first() or study.claims.first()
    if claim is None:
        return
    if study.asks_before:
        yield "Rating before", Item(kind=Kind.BEFORE, claim=claim, position=0)
    first = claims_each(study) * study.asks_before
    if study.check_pairs:
        yield "Attention check", Item(kind=Kind.CHECK, position=first)
    first += study.check_pairs
    for arm in study.arms.all():
        shown = showable(study).filter(arm=arm, text__claim=claim).select_related("text").first()
        text = shown.text if shown else None
        reading = Item(kind=Kind.READING, claim=claim, text=text, position=first)
        if text or arm.is_control:
            yield f"Reading, in the condition “{arm}”", reading
    yield "Rating after", Item(kind=Kind.AFTER, claim=claim, position=first + 1)


def _of_ratings(study: Study) -> Iterator[tuple[str, Item]]:
    some = showable(study).select_related("text__claim")[
        : min(REPLIES_PREVIEWED, texts_each(study))
    ]
    for position, text in enumerate(stimulus.text for stimulus in some):
        item = Item(kind=Kind.RATING, claim=text.claim, text=text, position=position)
        yield f"Rating a reply, example {position + 1}", item
    if some and study.check_pairs:
        yield "Attention check", Item(kind=Kind.CHECK, position=len(some))
