"""The page that opens more places in an experiment or a rating study."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from analysis.phrases import count
from annotation.admin.forms import StyledForm
from annotation.admin.pages import form_page, posted
from annotation.limits import ID
from annotation.models import Study
from annotation.models.scales.words import words_of
from annotation.studies.scales import changes


class MorePeopleForm(StyledForm, forms.Form):
    more = forms.IntegerField(label="How many more", **changes.AT_A_TIME.bounds)
    seen = forms.IntegerField(widget=forms.HiddenInput, required=False, **ID.bounds)


def add_people(request: HttpRequest, study: Study) -> HttpResponse:
    people = f"{words_of(study).person}s"
    if study.opened_at is None:
        draft = f"Set the number of {people} in the draft's design."
        imported = f"An imported study takes no more {people}."
        messages.info(request, imported if study.kind == Study.Kind.IMPORTED else draft)
        return redirect("admin:study", study.pk)
    places = study.participants.count()
    form = MorePeopleForm(*posted(request), initial={"seen": places})

    def save() -> HttpResponse:
        # If the page comes back, it knows how many there are now.
        form.data = request.POST.dict() | {"seen": places}
        changes.add_people(study, **form.cleaned_data)
        messages.success(request, f"Places added: {form.cleaned_data['more']:,}.")
        return redirect("admin:study", study.pk)

    title = f"Add {people}"
    return form_page(request, form, save, title, study, intro=_intro(study), button=title)


def _intro(study: Study) -> str:
    planned = count(study.annotator_count, words_of(study).person)
    if study.is_experiment:
        return (
            f"The study is planned for {planned}. New ones are assigned by chance, like the "
            "others. Adding people because the result is nearly significant makes a false effect "
            "more likely, so decide without looking at it. This cannot be undone."
        )
    return (
        f"The texts were dealt into shares for {planned}. Each new one gets the share that fewest "
        f"have, so {study.annotator_count:,} more would double the ratings of every text. This "
        "cannot be undone."
    )
