"""The page on which researchers make and revoke their own API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.admin.forms import StyledForm
from annotation.admin.pages import posted, show
from annotation.studies.invites import site_address
from cnstudy.api.tokens import issue_token
from cnstudy.models import ApiToken, User


class TokenForm(StyledForm, forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name"]


def api_tokens(request: HttpRequest) -> HttpResponse:
    user = User.objects.get(pk=request.user.pk or 0)
    tokens = user.api_tokens.all()
    for token in tokens:
        if request.POST.get("revoke") == str(token.pk):
            token.delete()
            messages.success(request, f"{token} no longer works.")
            return redirect("api_tokens")
    form = TokenForm(*posted(request))
    context = {
        "issued": issue_token(user, form.cleaned_data["name"]) if form.is_valid() else "",
        "form": TokenForm() if form.is_valid() else form,
        "tokens": tokens.all(),
        "address": site_address(),
        "intro": "A token acts as you, in your topics. Keep it as you would a password.",
        "button": "Make a token",
    }
    return show(request, "admin/pages/api_tokens.html", "API tokens", None, **context)
