"""Researchers' accounts, in the admin's theme."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from annotation.access.rights import OWNER
from annotation.access.scope import permitted
from annotation.admin.deleting import Consequences
from annotation.admin.pages import AdminWithPages, Page, warn
from annotation.errors import InputError
from annotation.models import Membership, Topic
from cnstudy.admin.account_state import deactivate, keep_a_superuser, state_of, with_lockouts
from cnstudy.admin.token_page import revoke
from cnstudy.models import User

CHANGE = "cnstudy.change_user"

admin.site.unregister(Group)


class AccountForm(UserChangeForm):
    def clean(self) -> None:
        super().clean()
        needed = ("is_active", "is_staff", "is_superuser")
        if not all(self.cleaned_data.get(name, True) for name in needed):
            try:
                keep_a_superuser([self.instance])
            except InputError as error:
                raise forms.ValidationError(str(error)) from error


@require_POST
def unlock(request: HttpRequest, user: User) -> HttpResponse:
    user.unlock()
    messages.success(request, f"{user} can try their password again.")
    return redirect("admin:cnstudy_user_change", user.pk)


@require_POST
def revoke_token(request: HttpRequest, user: User, number: int) -> HttpResponse:
    revoke(request, user, str(number))
    return redirect("admin:cnstudy_user_change", user.pk)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, AdminWithPages):  # type: ignore[misc]
    form = AccountForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    fieldsets = [
        (None, {"fields": ["username", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["is_active", "is_staff", "is_superuser"]}),
        ("Permissions beside their roles", {"fields": ["groups", "user_permissions"]}),
    ]
    list_display = ["username", "state", "is_superuser", "email", "first_name", "last_name"]
    actions = ["deactivate"]
    change_form_outer_before_template = "admin/cnstudy/account.html"
    delete_confirmation_template = "admin/cnstudy/delete_account.html"
    delete_selected_confirmation_template = delete_confirmation_template
    pages = [
        Page("<int:pk>/unlock/", unlock, "user_unlock", CHANGE),
        Page("<int:pk>/tokens/<int:number>/revoke/", revoke_token, "user_token_revoke", CHANGE),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        """Whoever could set a superuser's password would be one."""
        users = with_lockouts(super().get_queryset(request))
        return users if _is_superuser(request) else users.filter(pk=request.user.pk or 0)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [] if _is_superuser(request) else ["is_superuser", "groups", "user_permissions"]

    def state(self, user: User) -> str:
        return state_of(user)

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> Any:
        # A form's errors come first.
        if (user := context["original"]) and not context["errors"]:
            memberships = user.memberships.select_related("topic")
            context |= {"account": user, "state": state_of(user), "memberships": memberships}
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # Every account is a researcher's. It sees nothing until it is a member of a topic.
        obj.is_staff = obj.is_staff or not change
        super().save_model(request, obj, form, change)
        if obj == request.user:
            # Someone who has stepped down is then led to a page that they may still see.
            request.user = obj

    @admin.action(description="Deactivate selected users", permissions=["change"])
    def deactivate(self, request: HttpRequest, users: QuerySet[User]) -> None:
        chosen = list(users)
        try:
            deactivate(chosen)
        except InputError as error:
            messages.error(request, f"Nobody was deactivated. {error}")
            return
        for user in chosen:
            self.log_change(request, user, "Deactivated.")
        names = ", ".join(map(str, chosen))
        messages.success(request, f"Deactivated {names}. To undo it, tick Active on their page.")
        warn(request, _left_without_owner(chosen, request))

    @transaction.atomic
    def response_action(self, *args: Any, **kwargs: Any) -> Any:
        """The check for another superuser must hold until the deletion is done."""
        return super().response_action(*args, **kwargs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        page, *rest = AdminWithPages.get_deleted_objects(self, objs, request)
        users = list(objs)
        try:
            keep_a_superuser(users)
        except InputError as error:
            return page | {"consequences": Consequences([str(error)])}, {}, [], True
        page["consequences"].emptied.extend(_left_without_owner(users, request))
        return page | {"any_active": any(user.is_active for user in users)}, *rest


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, AdminWithPages):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A member of a group could otherwise grant it anything."""
        return _is_superuser(request)


def _left_without_owner(users: list[User], request: HttpRequest) -> list[str]:
    owners = Membership.objects.filter(role=OWNER)
    others = owners.filter(user__is_active=True).exclude(user__in=users)
    theirs = Topic.objects.filter(memberships__in=owners.filter(user__in=users)).distinct()
    line = '{} loses its only owner. <a href="{}">Choose another</a>.'
    return [
        format_html(line, topic, reverse("admin:topic_members", args=[topic.pk]))
        for topic in permitted(theirs.exclude(memberships__in=others), request.user)
    ]


def _is_superuser(request: HttpRequest) -> bool:
    return bool(getattr(request.user, "is_superuser", False))
