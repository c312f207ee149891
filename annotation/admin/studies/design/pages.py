"""The pages that design a study, check its allocation and change its settings."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.admin.pages import ask_for_topic, chosen_topic, form_page, show, warn
from annotation.admin.stale_pages import merged_form
from annotation.admin.studies.design.choosing import form_by_question
from annotation.admin.studies.design.forms import DesignForm, ReadyPairsForm, SettingsForm
from annotation.admin.studies.design.guards import for_pairs
from annotation.admin.studies.life_cycle import refuse
from annotation.allocation.summary import balance, design_warnings, whole_balance
from annotation.errors import InputError
from annotation.models import Study
from annotation.models.scales.words import words_of
from annotation.studies.life_cycle import (
    claims_with_texts,
    require_editable,
    save_settings,
    unused_seed,
)
from annotation.studies.redrafting import settings_warnings

MEETINGS_SHOWN = 2000


def new_study(request: HttpRequest) -> HttpResponse:
    topic = chosen_topic(request)
    if topic is None:
        return ask_for_topic(request, "New study", Study)
    intro = (
        "Who sees what is drawn at random, and balanced. "
        "You can check the draft before anyone sees it."
    )
    if not claims_with_texts(topic).exists():
        messages.warning(request, f"{topic} has no approved texts to compare. Import some first.")
        return redirect("admin:topic_pipeline", topic.pk)
    form, context = form_by_question(request, Study(topic=topic, seed=unused_seed()))
    return _design_page(request, form, f"New study of {topic}", Study, intro=intro, **context)


def edit_study(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        require_editable(study)
    except InputError as error:
        refused = refuse(request, study, error)
        # What was typed before someone opened the study comes back on its form.
        if request.method != "POST" or study.opened_at is None:
            return refused
    form: DesignForm
    if study.draws_pairs or study.uses_scales:
        form, context = form_by_question(request, study)
    else:
        form, context = (
            merged_form(request, lambda *data: ReadyPairsForm(*data, instance=study)),
            {},
        )
    intro = f"{words_of(study).person.capitalize()}s who remain keep their links."
    return _design_page(request, form, "Edit the design", study, intro=intro, **context)


def edit_settings(request: HttpRequest, study: Study) -> HttpResponse:
    if study.opened_at is None and request.method != "POST":
        return redirect("admin:study_design", study.pk)
    form = merged_form(request, lambda *data: SettingsForm(*data, instance=study))

    def save() -> HttpResponse:
        save_settings(form.instance)
        messages.success(request, "The settings are saved.")
        warn(request, settings_warnings(form.instance))
        return redirect("admin:study", study.pk)

    intro = (
        "Changes show at once. Changed consent becomes a new version for those who have yet to "
        "agree; everyone else's record keeps the version that they read."
    )
    return form_page(request, form, save, "Settings", study, intro=intro, button="Save")


@for_pairs
def check_design(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        found = whole_balance(study)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("admin:study", study.pk)
    warnings = design_warnings(study, found.claims)
    context = {"study": study, "claims": found.claims, "balance": found, "warnings": warnings}
    context |= {"meetings": found.systems[:MEETINGS_SHOWN], "more": found.systems[MEETINGS_SHOWN:]}
    return show(request, "admin/pages/allocation.html", "Allocation", study, **context)


def _design_page(
    request: HttpRequest,
    form: DesignForm,
    title: str,
    about: Study | type[Study],
    **context: Any,
) -> HttpResponse:
    def save() -> HttpResponse:
        warn(request, form.save_design() + settings_warnings(form.instance))
        if form.instance.draws_pairs and not form.instance.allocating:
            warn(request, design_warnings(form.instance, balance(form.instance)))
        return redirect("admin:study", form.instance.pk)

    template = "admin/pages/study_design.html"
    return form_page(request, form, save, title, about, template, button="Save draft", **context)
