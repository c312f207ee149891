"""Source passages: a list of their own, and a part of each claim's page."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.text import Truncator
from unfold.admin import StackedInline

from agents.material.source_import import LAYOUT, SourceImport, plan_sources
from agents.models import Source
from annotation.access.admin import TopicScoped
from annotation.admin.forms import TopicScopedForm
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.page import import_page
from annotation.admin.pages import AdminWithPages, Page, ask_for_topic, chosen_topic, posted
from annotation.admin.topics import SHORT_TEXT, ClaimAdmin, NamesTopics
from annotation.imports.importer import Importer, Upload
from annotation.imports.plans import Plan
from annotation.models import Claim


class SourceImporter(Importer):
    layout = LAYOUT

    def plan(self, upload: Upload) -> Plan[SourceImport]:
        return plan_sources(upload.content, upload.filename, self.topic(), upload.options)

    def next_url(self, result: SourceImport) -> str:
        listed = reverse("admin:agents_source_changelist")
        return f"{listed}?claim__topic__id__exact={result.topic.pk}"


def upload_sources(request: HttpRequest) -> HttpResponse:
    if (topic := chosen_topic(request)) is None:
        return ask_for_topic(request, "Import sources", Source)
    intro = "One row a passage, with its title and its claim, by id or wording."
    form = UploadForm(*posted(request))
    title = f"Import sources: {topic}"
    return import_page(request, form, SourceImporter, title, Source, intro, topic)


@admin.register(Source)
class SourceAdmin(NamesTopics, TopicScoped, AdminWithPages):
    form = TopicScopedForm
    pages = [Page("import/", upload_sources, "import_sources", "agents.add_source")]
    list_before_template = "admin/pages/source_list_buttons.html"
    list_display = ["title", "opening", "claim_key"]
    list_filter = ["claim__topic"]
    list_select_related = ["claim__topic"]
    search_fields = ["title", "passage"]

    @admin.display(description="Passage")
    def opening(self, source: Source) -> str:
        return Truncator(source.passage).chars(120)

    @admin.display(description="Claim", ordering="claim")
    def claim_key(self, source: Source) -> str:
        return f"{source.claim.topic}: {source.claim.key}"


class SourceInline(StackedInline):
    model = Source
    extra = 0
    formfield_overrides = SHORT_TEXT


admin.site.unregister(Claim)


@admin.register(Claim)
class SourcedClaimAdmin(ClaimAdmin):
    def get_inlines(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        """A new claim has no topic yet in which to ask for the permission."""
        return [SourceInline] if obj else []
