"""The page that says which end of each scale is good."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminRadioSelectWidget

from annotation.admin.forms import StyledForm
from annotation.admin.pages import form_page
from annotation.admin.stale_pages import locked_on_post, merged_form
from annotation.models import Scale, Study

INTRO = (
    "The report needs this to say that a reply worked, or backfired. Without it, the report only "
    "says which way the ratings went. No figure depends on it."
)


class AimsForm(StyledForm, forms.Form):
    def __init__(self, *args: Any, scales: list[Scale]) -> None:
        super().__init__(*args)
        for scale in scales:
            self.fields[f"aim-{scale.slug}"] = forms.ChoiceField(
                choices=[*Scale.Aim.choices, ("", "Neither, or not known")],
                widget=UnfoldAdminRadioSelectWidget,
                required=False,
                initial=scale.aim,
                label=scale.name,
                # A request that leaves one out keeps what it has.
                disabled=self.is_bound and f"aim-{scale.slug}" not in self.data,
            )


def edit_aims(request: HttpRequest, study: Study) -> HttpResponse:
    if not study.uses_scales:
        messages.warning(request, f"“{study.name}” is {study.kind_in_words}, and has no scales.")
        return redirect("admin:study", study.pk)
    with locked_on_post(request, Study.objects.filter(pk=study.pk)):
        scales = list(study.scales.all())
        form = merged_form(request, lambda *data: AimsForm(*data, scales=scales))

        def save() -> HttpResponse:
            for scale in scales:
                scale.aim = form.cleaned_data[f"aim-{scale.slug}"]
            Scale.objects.bulk_update(scales, ["aim"])
            messages.success(request, "Saved. The report follows.")
            return redirect("admin:study", study.pk)

        title = "What does a good reply do?"
        return form_page(request, form, save, title, study, intro=INTRO, button="Save")
