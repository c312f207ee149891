"""The list of models, and the page that adds or changes one."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.views.decorators.debug import sensitive_post_parameters

from agents.admin.profiles import trials
from agents.admin.profiles.form import FIELDS, KEY_FIELDS, ProfileForm, preset
from agents.models import ModelProfile
from agents.models.profiles import PRICE_FIELDS
from agents.providers.base import ProviderError
from agents.providers.http.keys import key_of
from agents.providers.registry import PROVIDERS
from annotation.admin.merging import Merge
from annotation.admin.pages import AdminWithPages, Page

TRIALS = {
    "test": trials.try_connection,
    "menu": trials.model_menu,
    "prices": trials.price_suggestion,
}
ADD, CHANGE = "agents.add_modelprofile", "agents.change_modelprofile"


def add_model_url(onward: str) -> str:
    """The page that adds a model, and then returns to `onward` with that model chosen."""
    return f"{reverse('admin:agents_modelprofile_add')}?{urlencode({'next': onward})}"


@admin.register(ModelProfile)
class ModelProfileAdmin(AdminWithPages):
    list_display = ["__str__", "provider", "model_id", "key", "input_price", "output_price"]
    # For whoever may only look. The others get the form's own layout.
    fields = FIELDS
    change_form_template = "admin/pages/model_form.html"
    pages = [
        page
        for name, view in TRIALS.items()
        for page in (
            Page(f"<int:pk>/{name}/", view, f"model_{name}", CHANGE),
            Page(f"add/{name}/", view, f"new_model_{name}", ADD),
        )
    ]

    @admin.display(description="API key")
    def key(self, profile: ModelProfile) -> str:
        key = profile.settings().key
        if key is None:
            return profile.key_env
        return "Pasted" if key else "Must be pasted again"

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelProfile]:
        return super().get_queryset(request).prefetch_related("stored_key")

    @method_decorator(sensitive_post_parameters())
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return super().changeform_view(request, *args, **kwargs)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return super().get_form(request, obj, change, **kwargs)
        if merge := vars(request).get("merge"):
            _rely_on_what_was_shown(merge)

        class Form(ProfileForm):
            for_superuser = getattr(request.user, "is_superuser", False)

        return super().get_form(request, obj, change, **kwargs | {"form": Form})

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        form, profile = context["adminform"].form, context["original"]
        if isinstance(form, ProfileForm):
            form.ask_for_key_again()
            prefix, row = ("model", [profile.pk]) if profile else ("new_model", [])
            context["form"] = form
            context["presets"] = {name: preset(spec) for name, spec in PROVIDERS.items()}
            context["urls"] = {name: reverse(f"admin:{prefix}_{name}", args=row) for name in TRIALS}
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        form.save_key()
        settings = obj.settings()
        if form.saved.key and not settings.key and not form.cleaned_data.get("remove_key"):
            messages.warning(
                request, f"The key of {obj} was removed, since its provider or base URL changed."
            )
        try:
            if key_of(settings) and form.saved.key and not settings.key:
                messages.warning(request, f"Its calls now carry the key in {settings.key_env}.")
        except ProviderError as error:
            messages.warning(request, str(error))

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any) -> Any:
        return _onward(request, obj) or super().response_add(request, obj, *args, **kwargs)


def _rely_on_what_was_shown(merge: Merge) -> None:
    """A key or price is for the server on the page, not one that another tab has saved since."""
    if merge.data.get(KEY_FIELDS[0]):
        merge.rely_on("provider", "base_url")
    if any(map(merge.touched, PRICE_FIELDS)):
        merge.rely_on("provider", "base_url", "model_id")


def _onward(request: HttpRequest, profile: ModelProfile) -> HttpResponse | None:
    onward = request.GET.get("next", "")
    is_ours = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    if not is_ours or "_continue" in request.POST or "_addanother" in request.POST:
        return None
    messages.success(request, f"Added the model {profile}.")
    return redirect(f"{onward}{'&' if '?' in onward else '?'}model={profile.pk}")
