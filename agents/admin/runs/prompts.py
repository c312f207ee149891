"""Editing the roles' prompts."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents.diffs import marked_changes
from agents.models import Run, TemplateVersion
from agents.runs.snapshot.templates import (
    current_templates,
    installed_roles,
    save_template,
    wordings,
)
from annotation.access.rights import require
from annotation.admin.forms import StyledForm
from annotation.admin.pages import Page, show
from annotation.errors import InputError
from annotation.limits import ID

EDIT = "agents.add_templateversion"
PARTS = {"system": "Standing instructions", "user": "Each call's task"}


class TemplateForm(StyledForm, forms.Form):
    text = forms.CharField(label="Prompt", widget=forms.Textarea(attrs={"rows": 16}))
    note = forms.CharField(required=False, max_length=200, help_text="Why you changed it.")
    based_on = forms.IntegerField(widget=forms.HiddenInput, **ID.bounds)


def _part(name: str) -> str:
    part = name.partition(".")[2]
    return PARTS.get(part, part.replace("_", " ").capitalize())


def prompt_list(request: HttpRequest) -> HttpResponse:
    roles = installed_roles()
    _, versions = current_templates(roles)
    rows = [(role, [(n, _part(n), versions[n]) for n in role.templates]) for role in roles]
    return show(request, "admin/pages/role_prompts.html", "Role prompts", Run, roles=rows)


def prompt_page(request: HttpRequest, name: str) -> HttpResponse:
    role = next((role for role in installed_roles() if name in role.templates), None)
    if role is None:
        raise Http404
    if request.method == "POST":
        require(request.user, EDIT)
    texts = wordings(role, name)
    by_number = {str(number): text for number, text in enumerate(texts)}
    initial = {"text": by_number.get(request.GET.get("from", ""), texts[-1])}
    latest, data = len(texts) - 1, request.POST.copy()
    form = TemplateForm(
        data if request.method == "POST" else None, initial=initial | {"based_on": latest}
    )
    newer = ""
    if (began := data.get("based_on", "")) in by_number and began != str(latest):
        form.add_error(None, f"Someone saved version {latest} meanwhile.")
        newer = marked_changes(by_number[began], texts[latest])
        # Once the page has shown it, saving again may replace it.
        data["based_on"] = str(latest)
    if form.is_valid():
        try:
            saved = save_template(role, name, **form.cleaned_data, user_id=request.user.pk)
        except InputError as error:
            for line in str(error).splitlines():
                form.add_error(None, line)
        else:
            messages.success(request, f"Saved as version {saved.number}. New runs will use it.")
            return redirect("admin:role_prompt", name)
    edits = TemplateVersion.objects.filter(name=name, number__lt=len(texts))
    history = [
        (edit, marked_changes(texts[edit.number - 1], edit.text))
        for edit in edits.select_related("created_by").order_by("-number")
    ]
    return show(
        request,
        "admin/pages/role_prompt.html",
        f"{role.label}: {_part(name).lower()}",
        Run,
        form=form,
        newer=newer,
        placeholders=role.placeholders(name),
        history=history,
        shipped=texts[0],
    )


PROMPT_PAGES = [
    Page("prompts/", prompt_list, "role_prompts", "agents.view_run"),
    Page("prompts/<str:name>/", prompt_page, "role_prompt", "agents.view_run"),
]
