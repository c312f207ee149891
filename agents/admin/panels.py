"""Panels of personas."""

from typing import Any

from django import forms
from django.contrib import admin
from unfold.admin import StackedInline
from unfold.widgets import UnfoldAdminTextareaWidget

from agents.admin.persona_import import upload_personas
from agents.admin.sensitive import SensitiveMixin
from agents.material.handles import mask_post, refuse_handle
from agents.material.sampling import require_no_leak
from agents.models import Panel, Persona
from annotation.access.admin import TopicScoped
from annotation.admin.forms import TopicScopedForm, UniqueNamesFormSet
from annotation.admin.pages import AdminWithPages, Page
from annotation.admin.topics import SHORT_TEXT
from annotation.errors import InputError


class PostsField(forms.CharField):
    def __init__(self, purpose: str = "") -> None:
        widget = UnfoldAdminTextareaWidget(attrs={"rows": 5})
        help_text = f"Optional. One post a line. {purpose}".strip()
        super().__init__(required=False, widget=widget, help_text=help_text)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return "\n".join(" ".join(post.splitlines()) for post in value)
        return value

    def clean(self, value: Any) -> list[str]:
        lines = super().clean(value).splitlines()
        return [mask_post(line.strip()) for line in lines if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "").splitlines() != (data or "").splitlines()


class PersonaForm(forms.ModelForm):
    own_posts = PostsField()
    contrasting_posts = PostsField("By other people.")
    held_out_posts = PostsField("More of its own, kept out of its prompt for the fidelity test.")

    def clean_pseudonym(self) -> str:
        try:
            return refuse_handle(self.cleaned_data["pseudonym"])
        except ValueError as error:
            raise forms.ValidationError(f"This {error}.") from error

    def clean_summary(self) -> str:
        return mask_post(self.cleaned_data["summary"])


class PersonaFormSet(UniqueNamesFormSet):
    def clean(self) -> None:
        super().clean()
        kept = [
            form.instance
            for form in self.forms
            if form.is_valid() and form.cleaned_data and not form.cleaned_data.get("DELETE")
        ]
        try:
            require_no_leak(kept)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class PersonaInline(SensitiveMixin, StackedInline):
    model = Persona
    form = PersonaForm
    formset = PersonaFormSet
    extra = 0
    formfield_overrides = SHORT_TEXT


@admin.register(Panel)
class PanelAdmin(SensitiveMixin, TopicScoped, AdminWithPages):
    pages = [Page("import/", upload_personas, "import_personas", "agents.add_panel")]
    list_before_template = "admin/pages/panel_list_buttons.html"
    form = TopicScopedForm
    list_display = ["__str__", "topic", "audience"]
    list_filter = ["topic", "audience"]
    change_form_outer_before_template = "admin/pages/panel_buttons.html"
    inlines = [PersonaInline]
    deletion_note = (
        "Runs keep their own copies of personas. Calibrations of a deleted panel no longer apply."
    )
