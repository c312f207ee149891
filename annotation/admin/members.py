"""The page on which an owner decides who belongs to a topic."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import get_user_model
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.access.members import membership, remove_member, set_member
from annotation.access.rights import ask_a_superuser
from annotation.admin.forms import StyledForm
from annotation.admin.pages import Page, attempt, form_page, posted
from annotation.admin.stale_pages import merged_form
from annotation.errors import InputError
from annotation.models import Membership, Topic

MANAGE = "annotation.change_membership"
RIGHTS = ["role", "can_spend", "can_see_sensitive"]


class NewMemberForm(StyledForm, forms.ModelForm):
    username = forms.CharField(help_text="Of an account that a superuser has made.")
    field_order = ["username"]

    class Meta:
        model = Membership
        fields = RIGHTS


class RightsForm(StyledForm, forms.ModelForm):
    class Meta:
        model = Membership
        fields = RIGHTS


def members(request: HttpRequest, topic: Topic) -> HttpResponse:
    everyone = topic.memberships.select_related("user")
    if "edit" in request.GET:
        member = next((one for one in everyone if str(one.pk) == request.GET["edit"]), None)
        return _change(request, topic, member.user) if member else _gone(request, topic)
    form = NewMemberForm(*posted(request))

    @transaction.atomic
    def add() -> HttpResponse:
        name = form.cleaned_data.pop("username")
        user = get_user_model().objects.filter(username=name).first()
        if user is None:
            raise InputError(f"There is no account {name!r}. {ask_a_superuser()}")
        if member := membership(topic, user):
            messages.warning(
                request, f"{user} is already a member, and keeps their rights: {member.rights}."
            )
            return redirect(f"{request.path}?edit={member.pk}")
        return _saved(request, set_member(topic, user, **form.cleaned_data, by=request.user))

    template = "admin/pages/members.html"
    context = {"button": "Add member", "members": everyone, "topic": topic}
    return form_page(request, form, add, f"Members of {topic}", topic, template, **context)


@transaction.atomic
def _change(request: HttpRequest, topic: Topic, user: Any) -> HttpResponse:
    if (member := membership(topic, user)) is None:
        return _gone(request, topic)
    form = merged_form(request, lambda *data: RightsForm(*data, initial=vars(member)))

    def save() -> HttpResponse:
        return _saved(request, set_member(topic, user, **form.cleaned_data, by=request.user))

    template, title = "admin/pages/member.html", f"Rights of {member}"
    return form_page(request, form, save, title, topic, template, button="Save", topic=topic)


@require_POST
def remove(request: HttpRequest, topic: Topic, member: int) -> HttpResponse:
    if (found := topic.memberships.filter(pk=member).first()) is None:
        return _gone(request, topic)
    user = found.user
    attempt(request, lambda: remove_member(topic, user), f"{user} is no longer a member.")
    return _back(request, topic, user.pk)


def _saved(request: HttpRequest, member: Membership) -> HttpResponse:
    messages.success(request, f"Saved {member}: {member.rights}.")
    return _back(request, member.topic, member.user_id)


def _gone(request: HttpRequest, topic: Topic) -> HttpResponse:
    messages.warning(request, "That account is no longer a member, so nothing was changed.")
    return redirect("admin:topic_members", topic.pk)


def _back(request: HttpRequest, topic: Topic, changed: int) -> HttpResponse:
    """Someone who changed their own part may no longer be let onto this page."""
    if changed == request.user.pk:
        return redirect("admin:index")
    return redirect("admin:topic_members", topic.pk)


PAGES = [
    Page("<int:pk>/members/", members, "topic_members", MANAGE),
    Page("<int:pk>/members/<int:member>/remove/", remove, "topic_member_remove", MANAGE),
]
