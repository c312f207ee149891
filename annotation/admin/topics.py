"""Topics, with their KPIs, techniques, styles and themes; and claims."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, ForeignKey, QuerySet, TextField
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from django.utils.text import Truncator
from unfold.admin import StackedInline, TabularInline
from unfold.widgets import UnfoldAdminTextareaWidget

from annotation.access.admin import TopicScoped
from annotation.access.members import make_founder
from annotation.admin import members
from annotation.admin.downloads import table_download
from annotation.admin.holds.clearing import clearing
from annotation.admin.holds.forms import AskingInline, AsksFirst
from annotation.admin.importing.uploads import upload_claims
from annotation.admin.material.forms import CategoryForm, ClaimForm, KpiForm, ListFormSet, TopicForm
from annotation.admin.pages import AdminWithPages, Page
from annotation.defaults import add_default_kpis
from annotation.exports.rows import TEXT_COLUMNS, text_rows
from annotation.models import Claim, Kpi, Style, Technique, Theme, Topic

SHORT_TEXT: dict[Any, Any] = {TextField: {"widget": UnfoldAdminTextareaWidget(attrs={"rows": 3})}}


def export_texts(request: HttpRequest, topic: Topic) -> HttpResponseBase:
    return table_download(request, f"{topic.slug}-texts", TEXT_COLUMNS, text_rows(topic))


class NamesTopics(admin.ModelAdmin):
    """A menu of claims names the topic of each. So does any other that spans several topics."""

    def formfield_for_foreignkey(
        self, db_field: ForeignKey, request: HttpRequest, **kwargs: Any
    ) -> Any:
        field: Any = super().formfield_for_foreignkey(db_field, request, **kwargs)
        spans = not getattr(request.user, "topic_in_focus", None)
        model = db_field.related_model
        if model is Claim or (spans and model in (Technique, Style, Theme)):
            field.queryset = field.queryset.select_related("topic").order_by("topic", "pk")
            field.label_from_instance = lambda row: f"{row.topic}: {Truncator(row).chars(100)}"
        return field


class KpiInline(AskingInline, StackedInline):
    model = Kpi
    form = KpiForm
    formset = ListFormSet
    fields = ["name", "slug", "question", "definition", "default_technique", "default_style"]
    extra = 0
    tab = True
    formfield_overrides = SHORT_TEXT

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        formset = super().get_formset(request, obj, **kwargs)
        for name in ("default_technique", "default_style"):
            field = formset.form.base_fields[name]
            field.queryset = field.queryset.filter(topic=obj)
        return formset


class CategoryInline(AskingInline, TabularInline):
    form = CategoryForm
    formset = ListFormSet
    fields = ["name", "key", "definition"]
    extra = 0
    tab = True
    formfield_overrides = SHORT_TEXT


class TechniqueInline(CategoryInline):
    model = Technique


class StyleInline(CategoryInline):
    model = Style


class ThemeInline(CategoryInline):
    model = Theme


@admin.register(Topic)
class TopicAdmin(TopicScoped, AsksFirst, AdminWithPages):
    form = TopicForm
    list_display = ["name", "slug", "claim_count", "text_count"]
    formfield_overrides = SHORT_TEXT
    list_before_template = "admin/pages/topic_list_buttons.html"
    change_form_outer_before_template = "admin/pages/topic_buttons.html"
    pages = [
        Page("<int:pk>/texts.csv", export_texts, "topic_texts", "annotation.view_counternarrative"),
        *members.PAGES,
    ]

    def get_urls(self) -> list[URLPattern]:
        # No `Page`: whoever has deleted their only topic holds no permission any more.
        progress = path("clearing/", self.admin_site.admin_view(clearing), name="clearing")
        return [progress, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Topic]:
        counts = {
            "claim_total": Count("claims", distinct=True),
            "text_total": Count("claims__texts"),
        }
        return super().get_queryset(request).annotate(**counts).order_by("name")

    def get_inlines(self, request: HttpRequest, obj: Topic | None) -> list[type]:
        return [KpiInline, TechniqueInline, StyleInline, ThemeInline] if obj else []

    def save_model(self, request: HttpRequest, obj: Topic, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            add_default_kpis(obj)
            make_founder(request.user, obj)

    @admin.display(description="Claims", ordering="claim_total")
    def claim_count(self, topic: Any) -> int:
        return topic.claim_total

    @admin.display(description="Texts", ordering="text_total")
    def text_count(self, topic: Any) -> int:
        return topic.text_total


@admin.register(Claim)
class ClaimAdmin(NamesTopics, TopicScoped, AsksFirst, AdminWithPages):
    pages = [Page("import/", upload_claims, "import_claims", "annotation.add_claim")]
    list_before_template = "admin/pages/claim_list_buttons.html"
    form = ClaimForm
    fields = ["topic", "text", "key", "theme", "claim_set", "correction"]
    list_display = ["__str__", "topic", "theme", "claim_set"]
    list_filter = ["topic", "claim_set"]
    list_select_related = ["topic", "theme"]
    search_fields = ["text", "=key"]
    formfield_overrides = SHORT_TEXT
    instead_of_deleting = "A claim that stays can still be left out of later studies and runs."
