"""The page that imports a table of personas."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from agents.material.persona_import import LAYOUT, PersonaImport, masked_rows, plan_personas
from agents.models import Panel
from agents.permissions import SENSITIVE
from annotation.access.rights import require
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.page import import_page
from annotation.admin.pages import ask_for_topic, chosen_topic, posted
from annotation.imports.importer import Importer, Upload
from annotation.imports.plans import Plan


class PersonaUploadForm(UploadForm):
    name = forms.CharField(label="Panel", max_length=200, help_text="A new name makes a panel.")
    audience = forms.ChoiceField(choices=Panel.Audience.choices)


class PersonaImporter(Importer):
    layout = LAYOUT
    permissions = (SENSITIVE,)
    masked = staticmethod(masked_rows)

    def plan(self, upload: Upload) -> Plan[PersonaImport]:
        where = self.topic(), self.given["name"], self.given["audience"]
        return plan_personas(upload.content, upload.filename, *where, upload.options)

    def next_url(self, result: PersonaImport) -> str:
        return reverse("admin:agents_panel_change", args=[result.panel.pk])


def upload_personas(request: HttpRequest) -> HttpResponse:
    if (topic := chosen_topic(request)) is None:
        return ask_for_topic(request, "Import personas", Panel)
    require(request.user, SENSITIVE)
    form = PersonaUploadForm(*posted(request))
    intro = (
        "One row a persona, with the columns pseudonym, summary and invented (1 or 0). Optional: "
        "held_out (1 keeps it for confirming gains) and, with one post a line, own_posts, "
        "contrasting_posts and held_out_posts."
    )
    title = f"Import personas: {topic}"
    return import_page(request, form, PersonaImporter, title, Panel, intro, topic)
