"""A study's pages with nothing stored: to walk through, or all at once for the study plan."""

import re
from dataclasses import replace

from django.http import HttpRequest, HttpResponse

from annotation.models import Study
from annotation.studies.invites import previewed_study
from annotation.views.screens import Screen, annotator_page, whole_number
from annotation.views.steps import steps_of
from annotation.views.steps.step import Sample

HIDDEN_FIELD = re.compile(r'\s*<input type="hidden"[^>]*>')


@annotator_page
def preview(request: HttpRequest, token: str) -> HttpResponse:
    study = previewed_study(token)
    if study is None:
        return Screen(request).show("unknown", 404)
    step = whole_number(request.GET.get("step")) or 0
    screen = Screen(request, study, f"{request.path}?step={step + 1}", preview=True)
    if study.allocating:
        return screen.show("closed")
    pages = [sample for sample in _samples(study) if sample.on_the_way]
    if request.method == "POST" and 0 < step <= len(pages):
        again = replace(screen, here=f"{request.path}?step={step}")
        if page := pages[step - 1].refuse(again):
            return page
    return pages[min(step, len(pages) - 1)].show(screen)


def screens(study: Study) -> list[tuple[str, str]]:
    """Each page's title for researchers, and the HTML of its main part, with no code or link.

    It is the same each time, until the study changes.
    """
    screen = Screen(HttpRequest(), study, "#", withdraw_url="#", preview=True, bare=True)
    # One of the hidden fields holds the time.
    return [
        (sample.title, HIDDEN_FIELD.sub("", sample.show(screen).text).strip())
        for sample in _samples(study)
    ]


def _samples(study: Study) -> list[Sample]:
    return [sample for step in steps_of(study) for sample in step.preview(study)]
