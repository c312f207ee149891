"""The instructions and the background questions."""

from collections.abc import Iterator
from functools import partial

from django.http import HttpResponse

from annotation.judging import flow
from annotation.judging.background import BackgroundForm, finish_briefing
from annotation.models import Study
from annotation.views.screens import Screen
from annotation.views.steps.step import Sample, Step, Visit


class Briefing(Step):
    def is_due(self, visit: Visit) -> bool:
        return flow.needs_briefing(visit.participant)

    def show(self, visit: Visit) -> HttpResponse:
        return _page(visit.study, visit.screen)

    def accept(self, visit: Visit) -> HttpResponse | str | None:
        if "briefed" not in visit.data:
            return None
        form = BackgroundForm(visit.study, visit.data)
        if not (form.is_valid() and visit.is_open):
            note = "" if visit.is_open else visit.study.status
            return visit.screen.show("briefing", 422, form=form, note=note)
        finish_briefing(visit.participant, form.answers())
        return ""

    def preview(self, study: Study) -> Iterator[Sample]:
        parts = ["instructions"] * bool(study.instructions)
        parts += ["background questions"] * bool(study.background_questions)
        if parts:
            yield Sample(" and ".join(parts).capitalize(), partial(_page, study))


def _page(study: Study, screen: Screen) -> HttpResponse:
    return screen.show("briefing", form=BackgroundForm(study))
