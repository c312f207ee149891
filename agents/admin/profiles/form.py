"""A model's form: its key, which is never sent back, and its suggested prices."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any, cast

from django import forms
from django.core.validators import RegexValidator
from pydantic import SecretStr

from agents.models import ModelProfile
from agents.models.profiles import PRICE_FIELDS, effort_choices, provider_choices
from agents.providers.base import ModelSettings
from agents.providers.http.keys import KEY_PATTERN
from agents.providers.registry import (
    PROVIDERS,
    ProviderSpec,
    check_base_url,
    check_key_env,
    check_workspace,
    destination,
)
from annotation.admin.forms import StyledForm

LONGEST_KEY = 4096
# These decide which secret is sent where.
CONNECTION = ("provider", "base_url", "key_env")
KEY_FIELDS = ("api_key", "remove_key")
GROUPS = {
    "Limits": ("context_tokens", "concurrency", "requests_per_minute", "tokens_per_minute"),
    "Replies": ("reasoning_effort", "temperature", "max_tokens", "timeout_seconds"),
    "Account": ("key_env", "workspace"),
}
FIELDS = ["provider", "base_url", "model_id", "name", *PRICE_FIELDS, *sum(GROUPS.values(), ())]
NO_PRICES = [None] * len(PRICE_FIELDS)
PASTE_AGAIN = "Nothing was saved, and a key is never sent back to this page. Paste it again."
_BLANK_CHOICES = {
    "provider": ("Choose a provider", provider_choices),
    "reasoning_effort": ("The model's default", effort_choices),
}
# How the presets' keys begin.
_LIKE_A_KEY = re.compile(r"(sk-|gsk_|AIza)[\w-]{16,}")


def _check_name(name: str) -> None:
    if _LIKE_A_KEY.match(name):
        raise ValueError("That looks like a key, which reports would show. It goes under API key.")


# Where a key may be pasted by mistake.
_SECRET_CHECKS: dict[str, Callable[[str], None]] = {
    "model_id": _check_name,
    "name": _check_name,
    "base_url": check_base_url,
    "key_env": check_key_env,
    "workspace": check_workspace,
}


def preset(spec: ProviderSpec) -> dict[str, Any]:
    """For the page's script: what choosing this provider fills in, and what it hides."""
    is_remote = spec.base_url != "unused"
    takes = dict.fromkeys(["base_url", "key_env", *KEY_FIELDS, "list_models", "prices"], is_remote)
    takes |= {
        "temperature": spec.takes_temperature,
        "workspace": spec.takes_workspace,
        "reasoning_effort": bool(spec.reasoning_efforts),
    }
    return {
        "values": _defaults(spec) | {"context_tokens": spec.default_context_tokens or ""},
        "hidden": [name for name, taken in takes.items() if not taken],
        "efforts": spec.reasoning_efforts,
    }


def _defaults(spec: ProviderSpec) -> dict[str, str]:
    return {
        "base_url": spec.default_base_url,
        "key_env": spec.default_key_env,
        "model_id": spec.default_model_id,
    }


class ProfileForm(StyledForm, forms.ModelForm):
    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=LONGEST_KEY,
        # With no limit in the browser, which would cut a longer one short without a word.
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        validators=[
            RegexValidator(
                rf"\A{KEY_PATTERN}\Z",
                "That holds a space or another character that no API key has. Paste the key alone.",
            )
        ],
        help_text="It is stored encrypted, and never shown again. Without one, the key variable "
        "under Account is used. A server of your own may need neither.",
    )
    remove_key = forms.BooleanField(required=False, label="Remove the saved key")
    # The prices as they were filled in. Any others were typed, and are left alone.
    suggested = forms.JSONField(required=False, widget=forms.HiddenInput, label="Suggested prices")
    for_superuser = False

    class Meta:
        model = ModelProfile
        fields = FIELDS
        help_texts = {
            "base_url": "The address of the server's API, which often ends in /v1.",
            "model_id": "The provider's name for the model. Type it, or choose it from a list.",
            "name": "What launch forms call it. Leave empty for the model id.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        profile = self.instance
        self.saved = profile.settings()
        self.initial["suggested"] = self._prices() if profile.price_source else NO_PRICES
        self.fields["api_key"].widget.attrs.pop("maxlength")
        self.fields["name"].required = False
        for name, (blank, choices) in _BLANK_CHOICES.items():
            field = cast(forms.ChoiceField, self.fields[name])
            field.choices = [("", blank), *choices()]
        if not self.for_superuser:
            # A provider brings its own address and key variable.
            for name in CONNECTION if self.saved.provider else CONNECTION[1:]:
                self.fields[name].disabled = True
            for name in KEY_FIELDS:
                del self.fields[name]

    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[name] for name in names] for title, names in GROUPS.items()}

    def price_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in PRICE_FIELDS]

    def clean(self) -> None:
        super().clean()
        self._drop_old_defaults()
        for name, check in _SECRET_CHECKS.items():
            try:
                if value := self.cleaned_data.get(name):
                    check(value)
            except ValueError as error:
                self.add_error(name, str(error))
                self.data = self.data.copy()  # type: ignore[attr-defined]
                self.data[name] = ""
        spec = PROVIDERS.get(self.cleaned_data.get("provider", ""))
        if spec and spec.base_url == "unused" and self.cleaned_data.get("api_key"):
            self.add_error("api_key", "This provider takes no key.")

    def ask_for_key_again(self) -> None:
        """Call it where the page is drawn afresh."""
        if self.errors and self.cleaned_data.get("api_key"):
            self.add_error("api_key", PASTE_AGAIN)

    def typed_settings(self, saved: ModelProfile) -> ModelSettings:
        """What a run would use, were the form saved."""
        typed = self.instance.keyless_settings()
        if key := self.cleaned_data.get("api_key"):
            return replace(typed, key=SecretStr(key))
        return typed if self.cleaned_data.get("remove_key") else saved.with_key(typed)

    def save(self, commit: bool = True) -> ModelProfile:
        profile: ModelProfile = self.instance
        profile.name = profile.name or _unused_name(profile)
        self._settle_prices()
        return super().save(commit)

    def save_key(self) -> None:
        if key := self.cleaned_data.get("api_key"):
            self.instance.set_key(key)
        elif self.cleaned_data.get("remove_key"):
            self.instance.remove_key()

    def _drop_old_defaults(self) -> None:
        """With no script to do it, one provider's key would go to another's address."""
        old = PROVIDERS.get(self.saved.provider)
        if old is None or self.cleaned_data.get("provider") == self.saved.provider:
            return
        for name in ("base_url", "key_env"):
            if self.cleaned_data.get(name) == _defaults(old)[name] and self._takes_default(name):
                self.cleaned_data[name] = ""

    def _takes_default(self, name: str) -> bool:
        spec = PROVIDERS.get(self.cleaned_data.get("provider", ""))
        return spec is not None and bool(spec.base_url == "unused" or _defaults(spec)[name])

    def _prices(self) -> list[float | None]:
        return [getattr(self.instance, name) for name in PRICE_FIELDS]

    def _settle_prices(self) -> None:
        """Suggested prices are looked up again, since the form may be sent before they arrive."""
        profile, prices = self.instance, self._prices()
        now = profile.keyless_settings()
        same = (destination(now), now.model_id) == (destination(self.saved), self.saved.model_id)
        if prices != (self.cleaned_data["suggested"] or NO_PRICES):
            profile.price_source = ""
        elif not same or prices not in (NO_PRICES, self.initial["suggested"]):
            profile.take_suggested_prices()


def _unused_name(profile: ModelProfile) -> str:
    taken = set(ModelProfile.objects.exclude(pk=profile.pk).values_list("name", flat=True))
    stem = profile.model_id[:90]
    names = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)
