"""Living behind a proxy that provides HTTPS."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def assume_https(respond: View) -> View:
    """A proxy that names no protocol would otherwise have every request redirected for ever."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return respond(request)

    return middleware
