"""The page that imports a table of personas."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from agents.material.persona_import import LAYOUT, PersonaImport, import_personas, masked_rows
from agents.models import Panel
from agents.permissions import SENSITIVE
from annotation.access.rights import require
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.page import Importer, Upload, import_page
from annotation.admin.pages import ask_for_topic, chosen_topic, posted


class PersonaUploadForm(UploadForm):
    name = forms.CharField(label="Panel", max_length=200, help_text="A new name makes a panel.")
    audience = forms.ChoiceField(choices=Panel.Audience.choices)


def upload_personas(request: HttpRequest) -> HttpResponse:
    if (topic := chosen_topic(request)) is None:
        return ask_for_topic(request, "Import personas", Panel)
    require(request.user, SENSITIVE)
    form = PersonaUploadForm(*posted(request))

    def run(upload: Upload) -> PersonaImport:
        panel = form.cleaned_data["name"], form.cleaned_data["audience"]
        return import_personas(upload.content, upload.filename, topic, *panel, upload.options)

    def panel_page(result: PersonaImport) -> str:
        return reverse("admin:agents_panel_change", args=[result.panel.pk])

    intro = (
        "One row a persona, with the columns pseudonym, summary and invented (1 or 0). Optional: "
        "held_out (1 keeps it for confirming gains) and, with one post a line, own_posts, "
        "contrasting_posts and held_out_posts."
    )
    importer = Importer(LAYOUT, run, panel_page, masked=masked_rows)
    return import_page(request, form, importer, f"Import personas: {topic}", Panel, intro)
