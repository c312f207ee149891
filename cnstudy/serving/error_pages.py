"""What a browser shows when a request fails. Annotators are never led to the admin."""

import re
import sys

from django.contrib.admin import ModelAdmin
from django.contrib.auth import get_permission_codename
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse

from annotation.access.rights import ask_a_superuser, why_not
from annotation.admin.pages import show_error
from annotation.outages.causes import Outage, outage_of
from annotation.views.screens import HEADERS, Screen, outage_page

# By the last word in the name of one of Django's admin pages.
_VERBS = {"changelist": "view", "history": "view", "add": "add", "delete": "delete"}
# Fields whose values are never written into a page.
_SECRET = re.compile(r"(old_|new_)?password\d?|api_key")
RETRY_AFTER_SECONDS = 30


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.user.is_staff:
        return _for_annotator(request, "unknown", 403)
    reason = str(exception) or _why_django_refused(request)
    return show_error(request, 403, "You cannot do that", reason)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "No such address. /api/docs/ lists them."}, status=404)
    if not request.user.is_staff:
        return _for_annotator(request, "unknown", 404)
    # The same words for another topic's page, whose existence is not theirs to know.
    reason = (
        "The address may be mistyped, or what it led to may have been deleted. If it is in a topic "
        "that you are not a member of, ask whoever sent you the link to have you added."
    )
    return show_error(request, 404, "There is no such page", reason)


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _plain("expired_form", 403)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    # Django takes a login that could not be saved for one that was ended in another tab.
    if outage := outage_of(exception):
        return _unavailable(request, outage)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "The request is malformed or too large."}, status=400)
    if _is_for_researchers(request):
        return _plain("bad_request", 400)
    return _for_annotator(request, "unknown", 400)


def server_error(request: HttpRequest) -> HttpResponse:
    """It asks for no user, since the database may be away."""
    # The admin queues its "changed successfully" before the commit, which may be what failed.
    vars(request).pop("_messages", None)
    if outage := outage_of(sys.exception()):
        return _unavailable(request, outage)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "cnstudy failed. The server's log says why."}, status=500)
    if _is_for_researchers(request):
        return _plain("server_error", 500)
    return _for_annotator(request, "failed", 500)


def _unavailable(request: HttpRequest, outage: Outage) -> HttpResponse:
    response: HttpResponse
    if request.path.startswith("/api/"):
        response = JsonResponse({"detail": str(outage)}, status=503)
    elif _is_for_researchers(request):
        context = {"outage": outage, "here": request.get_full_path(), **_sent_form(request)}
        response = HttpResponse(render_to_string("errors/outage.html", context), status=503)
        response["Cache-Control"] = HEADERS["Cache-Control"]
    else:
        response = outage_page(request, outage)
        for header, value in HEADERS.items():
            response[header] = value
    response["Retry-After"] = RETRY_AFTER_SECONDS
    return response


def _sent_form(request: HttpRequest) -> dict[str, object]:
    """To send again. htmx has left its form on screen, and a login is quickly typed again."""
    is_login = request.path == reverse("admin:login")
    if request.method != "POST" or "HX-Request" in request.headers or is_login:
        return {}
    fields = [(name, value) for name, values in request.POST.lists() for value in values]
    return {
        "was_sent": True,
        "fields": [(name, value) for name, value in fields if not _SECRET.fullmatch(name)],
        "secrets": [name for name, value in fields if _SECRET.fullmatch(name) and value],
        "files": dict(request.FILES.lists()),
    }


def _why_django_refused(request: HttpRequest) -> str:
    """Django's own pages give no reason, so it is worked out from which page it was."""
    match = request.resolver_match
    pages: ModelAdmin | None = getattr(match and match.func, "model_admin", None)
    if match is None or pages is None:
        return f"Your account lacks the right to open this page. {ask_a_superuser()}"
    verb = _VERBS.get(str(match.url_name).rpartition("_")[2], "view")
    if request.method == "POST" and verb == "view":
        verb = "delete" if request.POST.get("action") == "delete_selected" else "change"
    own = f"{pages.opts.app_label}.{get_permission_codename(verb, pages.opts)}"
    if reason := why_not(request.user, *getattr(pages, "also_needs", ()), own):
        return reason
    if getattr(request.user, "is_superuser", False):
        return "No account can do that on this page."
    return f"Your account cannot do that on this page. {ask_a_superuser()}"


def _is_for_researchers(request: HttpRequest) -> bool:
    return request.path == "/" or request.path.startswith(("/admin/", "/first-account/"))


def _plain(name: str, status: int) -> HttpResponse:
    return HttpResponse(render_to_string(f"errors/{name}.html"), status=status)


def _for_annotator(request: HttpRequest, name: str, status: int) -> HttpResponse:
    response = Screen(request, here=request.get_full_path()).show(name, status)
    # Without the mark of an annotator's page, judging.js leaves their answers on screen.
    for header in HEADERS.keys() - {"X-Cnstudy"}:
        response[header] = HEADERS[header]
    return response
