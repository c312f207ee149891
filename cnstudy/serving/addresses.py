"""Refusing an address that no database could look up."""

from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def refuse_nul(get_response: Handler) -> Handler:
    """PostgreSQL raises on a NUL. Forms check for one, but filters and routes do not."""

    def middleware(request: HttpRequest) -> HttpResponse:
        query = request.META.get("QUERY_STRING", "")
        if "\0" in request.path + query or "%00" in query:
            raise BadRequest("The address holds a NUL.")
        return get_response(request)

    return middleware
