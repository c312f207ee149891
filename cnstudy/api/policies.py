"""Who a request is from, how lists are paged, and how faults are reported."""

from typing import Any

from django.core.exceptions import ValidationError as ModelValidationError
from django.db import IntegrityError
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions, pagination
from rest_framework.response import Response

from annotation.errors import Crowded, InputError
from annotation.outages.causes import outage_of
from cnstudy.api.tokens import holder_of


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Any, None]:
        if user := holder_of(key):
            return user, None
        raise exceptions.AuthenticationFailed("This token is unknown or revoked.")


class DocumentedToken(TokenScheme):
    target_class = "cnstudy.api.policies.TokenAuthentication"
    priority = 0


class Pages(pagination.CursorPagination):
    """A cursor neither skips nor repeats a row while annotators add more."""

    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def decode_cursor(self, request: Any) -> Any:
        cursor = super().decode_cursor(request)
        position = str(cursor.position or "0") if cursor else "0"
        if not (position.isascii() and position.isdecimal() and len(position) < 19):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler

    if isinstance(error, Crowded):
        response = Response({"detail": str(error)}, status=503)
        error.mark(response)
        return response
    if outage_of(error):
        # Also behind an InputError, it is no fault of the caller's. `error_pages` answers 503.
        return None
    if isinstance(error, InputError):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, ModelValidationError):
        error = exceptions.ParseError(" ".join(error.messages))
    elif isinstance(error, IntegrityError):
        return Response({"detail": "Another request has just taken that id or name."}, status=409)
    elif isinstance(error, RecursionError):
        error = exceptions.ParseError("The JSON is nested too deeply.")
    return exception_handler(error, context)
