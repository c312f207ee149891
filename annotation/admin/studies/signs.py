"""The home page's lines about a study's doubtful annotators and flagged texts."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.admin.pages import Page
from annotation.allocation import APPROVED
from annotation.allocation.material import replies
from annotation.models import Assignment, Study
from annotation.studies.monitoring import progress_of


def signs(request: HttpRequest, study: Study) -> HttpResponse:
    """Those already excluded or withdrawn need nobody."""
    shown = Assignment.objects.filter(participant__study=study)
    flagged = Q(pk__in=shown.filter(left_flagged=True).values("left"))
    flagged |= Q(pk__in=shown.filter(right_flagged=True).values("right"))
    people = progress_of(study, repeats=False)
    context = {
        "study": study,
        "annotators": sum(bool(r.flags) and r.participant.counts for r in people),
        "texts": replies().filter(flagged, status=APPROVED).count(),
    }
    return render(request, "admin/pages/study_signs.html", context)


PAGES = [Page("<int:pk>/signs/", signs, "study_signs", "annotation.view_study")]
