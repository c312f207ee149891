"""The one-time link that makes the first account, so that there is never a default password."""

from django.contrib import admin
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.core import signing
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from annotation.admin.forms import StyledForm
from cnstudy.models import User


class FirstAccountForm(StyledForm, UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]


def first_account_path() -> str:
    return reverse("first-account", args=[_token()])


@never_cache
@transaction.atomic
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if User.objects.exists():
        return redirect("admin:index")
    if not constant_time_compare(token, _token()):
        raise Http404
    form = FirstAccountForm(request.POST or None, instance=User(is_staff=True, is_superuser=True))
    if form.is_valid():
        login(request, form.save(), backend="cnstudy.roles.TopicBackend")
        return redirect("admin:index")
    context = {**admin.site.each_context(request), "title": "First account", "form": form}
    return render(request, "admin/cnstudy/first_account.html", context)


def _token() -> str:
    return signing.Signer(salt=__name__).signature("first account")
