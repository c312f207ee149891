"""The topics' admin, with the pages that know of agents: loading a file, and the pipeline."""

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from agents.admin import pipeline, starters
from agents.library import pages as library
from agents.material.topic_loading import merge_topic_file, shipped_topics, topic_source
from agents.runs.jobs import JOBS
from annotation.admin.importing.form import UploadForm
from annotation.admin.pages import Page, form_page, posted, warn
from annotation.admin.topics import TopicAdmin
from annotation.errors import InputError
from annotation.models import Topic


class TopicFileForm(UploadForm):
    shipped = forms.ChoiceField(
        label="A shipped topic",
        required=False,
        choices=lambda: [("", "None"), *((name, name) for name in shipped_topics())],
    )
    file = forms.FileField(label="Or a topic file", required=False, help_text="YAML.")
    field_order = ["shipped", "file"]


def upload_topic(request: HttpRequest) -> HttpResponse:
    form = TopicFileForm(*posted(request))

    def save() -> HttpResponse:
        shipped = form.cleaned_data["shipped"]
        if bool(shipped) == bool(form.cleaned_data["file"]):
            raise InputError("Choose either a shipped topic or a file.")
        loaded = merge_topic_file(
            *(topic_source(shipped) if shipped else form.upload()), user=request.user
        )
        warn(request, loaded.differences)
        messages.success(request, loaded.changes)
        return redirect("admin:topic_pipeline", loaded.topic.pk)

    intro = "This adds a topic's claims, texts and personas. Whatever is already there is kept."
    return form_page(request, form, save, "Load a topic", Topic, intro=intro, button="Load")


admin.site.unregister(Topic)


@admin.register(Topic)
class TopicLoadingAdmin(TopicAdmin):
    list_display = [*TopicAdmin.list_display, "pipeline_link"]
    pages = [
        *TopicAdmin.pages,
        *pipeline.PAGES,
        *library.PAGES,
        *starters.PAGES,
        Page("load/", upload_topic, "load_topic", "annotation.add_topic"),
    ]

    def get_urls(self) -> list[URLPattern]:
        of_kinds = (page for job in JOBS.values() for page in job.topic_pages)
        self.pages = [*TopicLoadingAdmin.pages, *of_kinds]
        return super().get_urls()

    @admin.display(description="Progress")
    def pipeline_link(self, topic: Topic) -> str:
        address = reverse("admin:topic_pipeline", args=[topic.pk])
        return format_html('<span class="cn"><a href="{}">Pipeline</a></span>', address)
