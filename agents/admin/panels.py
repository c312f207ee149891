"""Panels of personas, and the topic files that can bring them."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import StackedInline
from unfold.widgets import UnfoldAdminTextareaWidget

from agents.admin.sensitive import SENSITIVE, SensitiveMixin
from agents.handles import mask_handles, refuse_handle
from agents.models import Panel, Persona
from agents.topic_loading import merge_topic_file, shipped_topics, topic_source
from annotation.admin.forms import TopicScopedForm, UploadForm
from annotation.admin.pages import AdminWithPages, Page, form_page, posted, warn
from annotation.admin.topics import SHORT_TEXT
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
    if not request.user.has_perms([SENSITIVE, "agents.add_panel"]):
        raise PermissionDenied
    form = TopicFileForm(*posted(request))

    def save() -> HttpResponse:
        shipped = form.cleaned_data["shipped"]
        if bool(shipped) == bool(form.cleaned_data["file"]):
            raise InputError("Choose either a shipped topic or a file.")
        loaded = merge_topic_file(*(topic_source(shipped) if shipped else form.upload()))
        warn(request, loaded.differences)
        messages.success(request, loaded.changes)
        return redirect("admin:annotation_topic_change", loaded.topic.pk)

    intro = "This adds a topic's claims, texts and personas. Whatever is already there is kept."
    return form_page(request, form, save, "Load a topic", Topic, intro=intro, button="Load")


class PostsField(forms.CharField):
    def __init__(self) -> None:
        widget = UnfoldAdminTextareaWidget(attrs={"rows": 5})
        super().__init__(required=False, widget=widget, help_text="Optional. One post a line.")

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return "\n".join(" ".join(post.splitlines()) for post in value)
        return value

    def clean(self, value: Any) -> list[str]:
        lines = super().clean(value).splitlines()
        return [mask_handles(line.strip()) for line in lines if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").splitlines() != (data or "").splitlines()


class PersonaForm(forms.ModelForm):
    own_posts = PostsField()
    contrasting_posts = PostsField()

    def clean_pseudonym(self) -> str:
        try:
            return refuse_handle(self.cleaned_data["pseudonym"])
        except ValueError as error:
            raise forms.ValidationError(f"This {error}.") from error

    def clean_summary(self) -> str:
        return mask_handles(self.cleaned_data["summary"])


class PersonaInline(SensitiveMixin, StackedInline):
    model = Persona
    form = PersonaForm
    extra = 0
    formfield_overrides = SHORT_TEXT


@admin.register(Panel)
class PanelAdmin(SensitiveMixin, AdminWithPages):
    form = TopicScopedForm
    list_display = ["name", "topic", "audience"]
    inlines = [PersonaInline]
    pages = [Page("load-topic/", upload_topic, "load_topic", "annotation.add_topic")]
