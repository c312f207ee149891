"""Models: where each is, what it costs, and whether it answers."""

from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agents.models import ModelProfile
from agents.providers.base import ModelSettings, ProviderError
from agents.roles.probe import probe
from annotation.admin.pages import AdminWithPages, Page

PRICES = (
    "In US dollars for a million tokens, from your provider's price list. cnstudy ships none. "
    "Without them a run shows no cost, and can have a budget only in calls."
)


@require_POST
def test_connection(request: HttpRequest, profile: ModelProfile) -> HttpResponse:
    """From the open page it tries the settings as typed, and leaves them on screen unsaved."""
    if "HX-Request" not in request.headers:
        passed, result = _tried(profile)
        (messages.success if passed else messages.error)(request, result)
        return redirect("admin:agents_modelprofile_change", profile.pk)
    # The page's own form, so that whoever may not change a field cannot try it either.
    form_class = admin.site.get_model_admin(ModelProfile).get_form(request, profile, change=True)
    form = form_class(request.POST, instance=profile)
    if form.is_valid():
        passed, result = _tried(form.instance)
    else:
        faults = (f"{field.label}: {error}" for field in form for error in field.errors)
        passed, result = False, "\n".join(["Nothing was tried.", *form.non_field_errors(), *faults])
    return render(request, "admin/pages/model_test.html", {"passed": passed, "result": result})


def _tried(profile: ModelProfile) -> tuple[bool, str]:
    test = _probe_apart if profile.provider == "local" else probe
    try:
        return True, test(profile.settings())
    except ProviderError as error:
        return False, str(error)


def _probe_apart(settings: ModelSettings) -> str:
    """In a process of its own, or the web server would keep the model's weights in memory."""
    try:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(probe, settings).result()
    except BrokenExecutor:
        raise ProviderError(
            "Loading the model ended its process. It may not fit in memory."
        ) from None


@admin.register(ModelProfile)
class ModelProfileAdmin(AdminWithPages):
    list_display = ["__str__", "provider", "model_id", "concurrency", "input_price", "output_price"]
    fieldsets = [
        (None, {"fields": ["name", "provider", "model_id", "base_url", "key_env"]}),
        (
            "Prices",
            {
                "description": PRICES,
                "fields": [
                    ("input_price", "output_price"),
                    ("cache_read_price", "cache_write_price"),
                ],
            },
        ),
        ("Limits", {"fields": ["concurrency", "requests_per_minute", "tokens_per_minute"]}),
        ("Replies", {"fields": ["temperature", "max_tokens", "timeout_seconds"]}),
    ]
    change_form_outer_before_template = "admin/pages/model_buttons.html"
    pages = [Page("<int:pk>/test/", test_connection, "model_test", "agents.change_modelprofile")]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if getattr(request.user, "is_superuser", False):
            return []
        # These decide which secret is sent where. A provider brings its own default key.
        return ["base_url", "key_env", *(["provider"] if obj else [])]
