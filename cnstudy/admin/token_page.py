"""The page on which researchers make and revoke their own API tokens."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.admin.forms import StyledForm
from annotation.admin.pages import form_page, posted
from annotation.errors import InputError
from annotation.studies.invites import site_address
from cnstudy.api.tokens import issue_token
from cnstudy.models import ApiToken, User

# Where the session holds a new token, from the POST until the page that shows it.
ISSUED = "issued_token"


class TokenForm(StyledForm, forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name"]


def api_tokens(request: HttpRequest) -> HttpResponse:
    user = User.objects.get(pk=request.user.pk or 0)
    if "revoke" in request.POST:
        revoke(request, user, request.POST["revoke"])
        return redirect("api_tokens")
    form = TokenForm(*posted(request))

    @transaction.atomic
    def issue() -> HttpResponse:
        name = form.cleaned_data["name"]
        # So a form that is sent twice makes one token.
        if User.objects.select_for_update().get(pk=user.pk).api_tokens.filter(name=name).exists():
            raise InputError(
                f"You already have a token called {name}. Revoke it, or choose another name."
            )
        request.session[ISSUED] = issue_token(user, name)
        return redirect("api_tokens")

    context = {
        "issued": request.session.pop(ISSUED, ""),
        "tokens": user.api_tokens.all(),
        "address": site_address(),
        "intro": "A token acts as you, in your topics. Keep it as you would a password.",
        "button": "Make a token",
    }
    template = "admin/pages/api_tokens.html"
    return form_page(request, form, issue, "API tokens", None, template, **context)


def revoke(request: HttpRequest, user: User, pk: str) -> None:
    if token := next((each for each in user.api_tokens.all() if str(each.pk) == pk), None):
        token.delete()
        messages.success(request, f"{token} no longer works.")
    else:
        messages.info(request, "That token was already revoked.")
