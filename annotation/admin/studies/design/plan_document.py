"""The page of a study's plan."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotation.admin.pages import Page
from annotation.errors import InputError
from annotation.models import Study
from annotation.plan_document import plan_page
from annotation.reports.files import file_response

# Its body was stored, and may have come with a backup.
NO_SCRIPTS = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'"


def plan_document(request: HttpRequest, study: Study) -> HttpResponse:
    back = reverse("admin:study", args=[study.pk])
    try:
        if "download" in request.GET:
            return file_response(f"{study.slug}-plan.html", plan_page(study).encode())
        page = plan_page(study, back=back)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(back)
    return HttpResponse(page, headers={"Content-Security-Policy": NO_SCRIPTS})


PAGES = [Page("<int:pk>/plan/", plan_document, "study_plan_document", "annotation.view_study")]
