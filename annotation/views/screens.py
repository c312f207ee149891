"""Drawing an annotator's pages, for a participant, a newcomer or a preview alike."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt
from django_htmx.middleware import HtmxDetails

from annotation.languages.phrasebook import Phrasebook
from annotation.models import Study
from annotation.outages.causes import Outage, in_one_line, outage_of
from annotation.views.languages import phrasebook_during, phrasebook_for
from annotation.views.resending import sent_form

TokenView = Callable[[HttpRequest, str], HttpResponse]

METHODS = ("GET", "HEAD", "POST")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store, private",
    # judging.js shows only replies that carry this, and never a proxy's login or error page.
    "X-Cnstudy": "page",
}

logger = logging.getLogger(__name__)


def annotator_page(view: TokenView) -> TokenView:
    @csrf_exempt
    @wraps(view)
    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        try:
            response = view(request, token) if request.method in METHODS else _not_allowed(request)
        except Exception as error:
            if not (outage := outage_of(error)):
                raise
            log_outage(error)
            response = outage_page(request, outage)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    return guarded


def outage_page(request: HttpRequest, outage: Outage) -> HttpResponse:
    """It needs no database. Each step is safe to send twice, should the first have been saved."""
    screen = Screen(
        request, here=request.get_full_path(), phrases=phrasebook_during(outage, request)
    )
    if screen.partial:
        return screen.notify(note_on(outage), 503)
    sent = sent_form(request.POST) if request.method == "POST" else None
    return screen.show("outage", 503, is_busy=outage is Outage.BUSY, sent=sent)


def note_on(outage: Outage) -> str:
    return "busy" if outage is Outage.BUSY else "outage"


def log_outage(error: Exception) -> None:
    logger.error("An annotator was asked to try again. %s", in_one_line(error))


def _not_allowed(request: HttpRequest) -> HttpResponse:
    response = Screen(request, here=request.get_full_path()).show("failed", 405)
    response["Allow"] = ", ".join(METHODS)
    return response


@dataclass(frozen=True)
class Screen:
    request: HttpRequest
    # Without one, a page shows nothing of the link's study but its language.
    study: Study | None = None
    # Where forms are sent.
    here: str = ""
    withdraw_url: str = ""
    preview: bool = False
    # For a page without a study, where its language is not to be looked up.
    phrases: Phrasebook | None = None
    # Only the main part is wanted, to be set in a document.
    bare: bool = False

    @property
    def partial(self) -> bool:
        """Whether htmx asked, and so only the changing part of the page is wanted."""
        return bool(HtmxDetails(self.request))

    def show(self, name: str, status: int = 200, **context: Any) -> HttpResponse:
        frame = "judging/fragment.html" if self.bare or self.partial else "judging/page.html"
        phrases = self.study.phrasebook if self.study else self.phrases
        phrases = phrases or phrasebook_for(self.request)
        context |= {"frame": frame, "screen": self, "study": self.study, "phrases": phrases}
        return HttpResponse(render_to_string(f"judging/{name}.html", context), status=status)

    def notify(self, note: str, status: int) -> HttpResponse:
        """Under htmx: say why nothing was saved, and leave the form on screen as it is."""
        response = self.show("note", status, note=note)
        response["HX-Retarget"], response["HX-Reswap"] = "#notice", "innerHTML"
        return response


def see_other(url: str) -> HttpResponse:
    return HttpResponseRedirect(url, status=303)


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 19 else None
