"""The page that gives a topic what agents need, on the way to a launch form."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from unfold.widgets import UnfoldAdminRadioSelectWidget

from agents.admin.profiles import add_model_url
from agents.material.starters import MODEL, PANEL, RHETORIC, add_starters, lacking
from agents.permissions import SENSITIVE
from analysis.phrases import listed
from annotation.admin.forms import StyledForm
from annotation.admin.pages import Page, form_page
from annotation.admin.stale_pages import merged_form
from annotation.models import Topic

CHANGE = "annotation.change_topic"
REHEARSAL, REAL = "rehearsal", "real"
PERMISSIONS = {
    RHETORIC: ["annotation.add_technique", "annotation.add_style", "annotation.change_kpi"],
    PANEL: [SENSITIVE, "agents.add_panel"],
    MODEL: ["agents.add_modelprofile"],
}


class StartersForm(StyledForm, forms.Form):
    stance = forms.CharField(
        required=False,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="Optional. The position that replies argue from. Generators are told it.",
    )
    rhetoric = forms.BooleanField(
        initial=True,
        required=False,
        label="Add the standard techniques and styles",
        help_text="Ways to argue, such as analogy, and to sound, such as empathic. Each KPI also "
        "gets one of each to start refinement from. You can edit them in the topic's settings.",
    )
    panel = forms.BooleanField(
        initial=True,
        required=False,
        label="Add a starter panel",
        help_text="Invented readers who rate replies and claims. They know nothing of your "
        "subject, so edit them under Panels, or build a panel from posts, before a real run.",
    )
    model = forms.ChoiceField(
        initial=REHEARSAL,
        required=False,
        label="Add a model",
        choices=[
            (REHEARSAL, "The rehearsal model: a free dry run that writes labelled placeholders"),
            (REAL, "A real model: choose a provider and paste its key on the next page"),
        ],
        widget=UnfoldAdminRadioSelectWidget,
    )

    def __init__(self, *args: Any, topic: Topic, offered: Collection[str]) -> None:
        super().__init__(*args, initial={"stance": topic.stance})
        for part in self.fields.keys() - offered:
            del self.fields[part]


def detour(request: HttpRequest, topic: Topic, needs: Collection[str]) -> HttpResponse | None:
    """To this page and back, if it can supply any of `needs`."""
    if not request.user.has_perm(CHANGE) or not _offered(request, topic, needs):
        return None
    query = urlencode({"for": list(needs), "next": request.get_full_path()}, doseq=True)
    return redirect(f"{reverse('admin:topic_starters', args=[topic.pk])}?{query}")


def starters(request: HttpRequest, topic: Topic) -> HttpResponse:
    needs = request.GET.getlist("for") or list(PERMISSIONS)
    # Only generators are told the stance, and every run that has any needs rhetoric too.
    offered = [*_offered(request, topic, needs), *["stance"] * (RHETORIC in needs)]
    form = merged_form(request, lambda *data: StartersForm(*data, topic=topic, offered=offered))

    @transaction.atomic
    def save() -> HttpResponse:
        if "stance" in form.fields:
            Topic.objects.filter(pk=topic.pk).update(stance=form.cleaned_data["stance"])
        chosen = [part for part in PERMISSIONS if form.cleaned_data.get(part)]
        if wants_real := form.cleaned_data.get(MODEL) == REAL:
            chosen.remove(MODEL)
        if added := add_starters(topic, chosen):
            messages.success(request, f"Added {listed(added)}.")
        onward = request.GET.get("next", "")
        is_ours = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
        # With nothing added, the launch form would only send them back here.
        if not is_ours or not (added or wants_real):
            onward = reverse("admin:topic_pipeline", args=[topic.pk])
        return redirect(add_model_url(onward) if wants_real else onward)

    intro = "Agents need a few things before they can write or rate replies. These get you started."
    title = f"Get ready for agents: {topic}"
    return form_page(request, form, save, title, topic, intro=intro, button="Continue")


def _offered(request: HttpRequest, topic: Topic, needs: Collection[str]) -> list[str]:
    wanted = [part for part in lacking(topic) if part in needs]
    return [part for part in wanted if request.user.has_perms(PERMISSIONS[part])]


PAGES = [Page("<int:pk>/starters/", starters, "topic_starters", CHANGE)]
