"""Agreeing to take part, and agreeing again if what they were told no longer holds."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation.allocation.material import approved_pairs
from annotation.allocation.scales.queues import queue_length
from annotation.judging import flow, notices
from annotation.judging.consent import current_consent
from annotation.judging.enrolment import longest_share
from annotation.models import ConsentVersion, Study
from annotation.views.screens import Screen, whole_number
from annotation.views.steps.step import ANSWERED, Sample, Step, Visit


class Consent(Step):
    def is_due(self, visit: Visit) -> bool:
        return visit.participant.consented_at is None

    def show(self, visit: Visit) -> HttpResponse:
        study = visit.study
        total = queue_length(study) if study.uses_scales else visit.participant.assignments.count()
        return consent_page(visit.screen, study, total, visit.note)

    def accept(self, visit: Visit) -> str | None:
        """Until they agree, no other step gets a form."""
        if not self.is_due(visit):
            return None
        if any(name in visit.data for name in ANSWERED):
            # The study went back to draft while that page was on screen.
            return "gone"
        if visit.is_open and visit.data.get("consent") == "yes":
            request = visit.screen.request
            if (version := agreed_version(request, visit.study)) is None:
                return "consent_changed"
            flow.give_consent(visit.participant, version, shares_comments(request))
        return ""

    def preview(self, study: Study) -> Iterator[Sample]:
        def show(screen: Screen) -> HttpResponse:
            total = longest_share(study) or approved_pairs(study).count()
            return consent_page(screen, study, total)

        yield Sample("Consent", show)


class Correction(Step):
    def is_due(self, visit: Visit) -> bool:
        return notices.is_misinformed(visit.participant)

    def show(self, visit: Visit) -> HttpResponse:
        writers = notices.writers_notice(visit.study)
        return visit.screen.show("corrected", note=visit.note, writers=writers)

    def accept(self, visit: Visit) -> str | None:
        if "corrected" not in visit.data:
            return None
        notices.note_corrected(visit.participant)
        return ""


def consent_page(
    screen: Screen, study: Study, total: int, note: str = "", **context: Any
) -> HttpResponse:
    # A draft that was once open has versions too, and its own text may be newer.
    version = current_consent(study) if study.opened_at and not screen.preview else None
    return screen.show("consent", version=version, total=total, note=note, **context)


def agreed_version(request: HttpRequest, study: Study) -> ConsentVersion | None:
    """The current consent, unless it has changed since their page was sent."""
    current = current_consent(study)
    read = whole_number(request.POST.get("version"))
    return current if read in (None, current.number) else None


def shares_comments(request: HttpRequest) -> bool:
    return request.POST.get("share_comments") == "yes"
