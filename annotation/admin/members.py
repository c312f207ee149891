"""The page on which an owner decides who belongs to a topic."""

from django import forms
from django.contrib import messages
from django.contrib.auth import get_user_model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.access.members import remove_member, set_member
from annotation.admin.forms import StyledForm
from annotation.admin.pages import Page, attempt, form_page, posted
from annotation.errors import InputError
from annotation.models import Membership, Topic

MANAGE = "annotation.change_membership"


class MemberForm(StyledForm, forms.ModelForm):
    username = forms.CharField(help_text="Of an account that a superuser has made.")
    field_order = ["username"]

    class Meta:
        model = Membership
        fields = ["role", "can_spend", "can_see_sensitive"]


def members(request: HttpRequest, topic: Topic) -> HttpResponse:
    everyone = topic.memberships.select_related("user")
    editing = [one for one in everyone if str(one.pk) == request.GET.get("edit")]
    initial = {"username": editing[0].user.username, **vars(editing[0])} if editing else {}
    form = MemberForm(*posted(request), initial=initial)

    def save() -> HttpResponse:
        rights = dict(form.cleaned_data)
        name = rights.pop("username")
        user = get_user_model().objects.filter(username=name).first()
        if user is None:
            raise InputError(f"There is no account {name!r}. A superuser adds them under Users.")
        set_member(topic, user, **rights, by=request.user)
        messages.success(request, f"{user}'s part in {topic} is saved.")
        return _back(request, topic, user.pk)

    intro = "Add a member, or change one by giving their name again."
    template = "admin/pages/members.html"
    context = {"intro": intro, "button": "Save", "members": everyone, "topic": topic}
    return form_page(request, form, save, f"Members of {topic}", topic, template, **context)


@require_POST
def remove(request: HttpRequest, topic: Topic, member: int) -> HttpResponse:
    user = get_object_or_404(topic.memberships, pk=member).user
    attempt(request, lambda: remove_member(topic, user), f"{user} is no longer a member.")
    return _back(request, topic, user.pk)


def _back(request: HttpRequest, topic: Topic, changed: int) -> HttpResponse:
    """Someone who changed their own part may no longer be let onto this page."""
    if changed == request.user.pk:
        return redirect("admin:index")
    return redirect("admin:topic_members", topic.pk)


PAGES = [
    Page("<int:pk>/members/", members, "topic_members", MANAGE),
    Page("<int:pk>/members/<int:member>/remove/", remove, "topic_member_remove", MANAGE),
]
