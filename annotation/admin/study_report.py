"""A study's report and its downloads."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from annotation.admin.pages import Page, json_download, show
from annotation.models import Study
from annotation.reports import report_document, report_json, study_report

VIEW = "annotation.view_study"


def report(request: HttpRequest, study: Study) -> HttpResponse:
    document = report_document(study, study_report(study))
    title = f"Report: {study}"
    return show(request, "admin/pages/report.html", title, study, study=study, document=document)


def report_file(request: HttpRequest, study: Study) -> JsonResponse:
    return json_download(f"{study.slug}-report", report_json(study, study_report(study)))


PAGES = [
    Page("<int:pk>/report/", report, "study_report", VIEW),
    Page("<int:pk>/report.json", report_file, "study_report_json", VIEW),
]
