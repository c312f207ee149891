"""The error that tells a researcher what is wrong with their input."""

from collections.abc import Collection

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model
from django.http import HttpResponse

REASON_LENGTH = 300


class InputError(Exception):
    """A file, form or request that cannot be used. The message tells its user why.

    Commands print it without a traceback and the admin shows it on the form. Whoever raises it
    leaves nothing written.
    """


class Crowded(InputError):
    """Too many requests wait for a worker."""

    retry_seconds = 5
    # By this header, `cnstudy serve` knows to hold the request back and repeat it.
    MARK = "X-Cnstudy-Crowded"

    def mark(self, response: HttpResponse) -> None:
        response["Retry-After"], response[self.MARK] = self.retry_seconds, "yes"
        # Django would log each repeat as a server error.
        vars(response)["_has_been_logged"] = True


def validate(row: Model, exclude: Collection[str] = ()) -> None:
    """Run a row's model validation, and report a failure as bad input."""
    try:
        row.full_clean(exclude)
    except ValidationError as error:
        lines = [
            message if field == NON_FIELD_ERRORS else f"{field}: {message}"
            for field, messages in error.message_dict.items()
            for message in messages
        ]
        raise InputError("\n".join(lines)) from error


def required_reason(reason: str) -> str:
    """A researcher's reason for a decision that reports will quote."""
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= REASON_LENGTH:
        raise InputError(f"Give a reason, in at most {REASON_LENGTH} characters. Reports show it.")
    return reason
