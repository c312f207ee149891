"""What a model's page asks before it is saved. Nothing here saves."""

import signal
import time
from collections.abc import Callable, Collection
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar, cast

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from agents.admin.profiles.form import CONNECTION, GROUPS, KEY_FIELDS, ProfileForm
from agents.models import ModelProfile
from agents.providers.base import ModelSettings, ProviderError
from agents.providers.http.deadline import deadline
from agents.providers.http.listing import list_models
from agents.providers.price_list import priced_models, suggest_prices
from agents.providers.registry import PROVIDERS, destination
from agents.roles.probe import probe
from analysis.phrases import count

Answer = TypeVar("Answer")
TO_LIST = (*CONNECTION, *KEY_FIELDS, "workspace")
TO_TEST = (*TO_LIST, "model_id", *GROUPS["Replies"], *GROUPS["Limits"])
KEY_WITHHELD = "The saved key was not sent, since it was entered for another address."
# For all of a test's calls together, since it holds one of the web server's threads.
TEST_SECONDS = 60


@sensitive_post_parameters()
@require_POST
def try_connection(request: HttpRequest, profile: ModelProfile | None = None) -> HttpResponse:
    """From the open page it tries the settings as typed, and leaves them on screen unsaved."""
    from_page = profile is None or "HX-Request" in request.headers
    try:
        if profile and not from_page:
            result = _probe(profile.settings())
        else:
            result = _with_typed(_probe, request, profile, TO_TEST)
        passed = True
    except ProviderError as error:
        passed, result = False, str(error)
    if profile and not from_page:
        (messages.success if passed else messages.error)(request, result)
        return redirect("admin:agents_modelprofile_change", profile.pk)
    return render(request, "admin/pages/model_test.html", {"passed": passed, "result": result})


@sensitive_post_parameters()
@require_POST
def model_menu(request: HttpRequest, profile: ModelProfile | None = None) -> HttpResponse:
    """The price list's models, or the server's own when the button asks for them."""
    asked, problem = "ask_server" in request.POST, ""
    models = priced_models(request.POST.get("provider", profile.provider if profile else ""))
    if asked:
        try:
            models = _with_typed(list_models, request, profile, TO_LIST)
        except ProviderError as error:
            problem = str(error)
    context = {"models": models, "from_server": asked and not problem, "problem": problem}
    return render(request, "admin/pages/model_menu.html", context)


@sensitive_post_parameters()
@require_POST
def price_suggestion(request: HttpRequest, profile: ModelProfile | None = None) -> HttpResponse:
    provider, base_url, model_id = (
        request.POST.get(name, getattr(profile, name, "")).strip()
        for name in ("provider", "base_url", "model_id")
    )
    typed = ModelSettings(provider, model_id[:300], base_url[:300])
    suggestion = suggest_prices(typed) if provider in PROVIDERS else None
    return render(request, "admin/pages/model_prices.html", {"suggestion": suggestion})


def _with_typed(
    ask: Callable[[ModelSettings], Answer],
    request: HttpRequest,
    profile: ModelProfile | None,
    names: Collection[str],
) -> Answer:
    saved = profile or ModelProfile()
    # The page's own form, so that whoever may not change a field cannot try it either.
    form_class = admin.site.get_model_admin(ModelProfile).get_form(request, profile)
    draft = ModelProfile(**{name: getattr(saved, name) for name in CONNECTION})
    if "model_id" not in names:
        draft.model_id = "any"
    form = cast(ProfileForm, form_class(request.POST, instance=draft))
    form.fields = {name: field for name, field in form.fields.items() if name in names}
    if not form.is_valid():
        faults = (f"{field.label}: {error}" for field in form for error in field.errors)
        raise ProviderError("\n".join(["Nothing was tried.", *form.non_field_errors(), *faults]))
    typed = form.typed_settings(saved)
    try:
        return ask(typed)
    except ProviderError as error:
        had = saved.settings()
        if had.key and not typed.key and destination(had) != destination(typed):
            raise ProviderError(f"{KEY_WITHHELD}\n{error}") from None
        raise


def _probe(settings: ModelSettings) -> str:
    started = time.monotonic()
    try:
        if settings.provider == "local":
            return _probe_apart(settings)
        with deadline(TEST_SECONDS):
            return probe(settings)
    except ProviderError:
        if time.monotonic() - started < TEST_SECONDS:
            raise
        raise ProviderError(
            f"The test was stopped after {count(TEST_SECONDS, 'second')}, the longest that a page "
            "waits. If the model is slow or must first be downloaded, save it and test it with: "
            "cnstudy test_model NAME"
        ) from None


def _probe_apart(settings: ModelSettings) -> str:
    # In a process of its own, or the web server would keep the model's weights in memory.
    # The alarm ends that process.
    try:
        with ProcessPoolExecutor(1, get_context("spawn"), signal.alarm, (TEST_SECONDS,)) as pool:
            return pool.submit(probe, settings).result()
    except BrokenExecutor:
        raise ProviderError(
            "Loading the model ended its process. It may not fit in memory."
        ) from None
