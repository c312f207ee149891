"""Panels of personas."""

from typing import Any

from django import forms
from django.contrib import admin
from unfold.admin import ModelAdmin, StackedInline
from unfold.widgets import UnfoldAdminTextareaWidget

from agents.admin.sensitive import SensitiveMixin
from agents.handles import mask_handles, refuse_handle
from agents.models import Panel, Persona
from annotation.admin.forms import TopicScopedForm, UniqueNamesFormSet
from annotation.admin.topics import SHORT_TEXT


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
    formset = UniqueNamesFormSet
    extra = 0
    formfield_overrides = SHORT_TEXT


@admin.register(Panel)
class PanelAdmin(SensitiveMixin, ModelAdmin):
    form = TopicScopedForm
    list_display = ["name", "topic", "audience"]
    inlines = [PersonaInline]
