from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model


class InputError(Exception):
    """A file, form or request that cannot be used. The message tells its user why.

    Commands print it without a traceback and the admin shows it on the form. Whoever raises it
    leaves nothing written.
    """


def validate(row: Model) -> None:
    """Run a row's model validation, and report a failure as bad input."""
    try:
        row.full_clean()
    except ValidationError as error:
        lines = [
            message if field == NON_FIELD_ERRORS else f"{field}: {message}"
            for field, messages in error.message_dict.items()
            for message in messages
        ]
        raise InputError("\n".join(lines)) from error
