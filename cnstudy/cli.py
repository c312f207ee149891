"""The `cnstudy` command: Django's management commands with this project's settings."""

import gc
import os
import sys
from importlib import metadata

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from cnstudy import __version__


def refuse_package_clash() -> None:
    """Exit if `openai-agents` is installed: it also owns the top-level package `agents`."""
    try:
        metadata.distribution("openai-agents")
    except metadata.PackageNotFoundError:
        return
    sys.exit(
        "The package openai-agents is installed here, and its `agents` package overwrites "
        "cnstudy's. Install cnstudy in a virtual environment of its own."
    )


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        print(__version__)
        return
    refuse_package_clash()
    # Python's default of 700 has it search the libraries' objects for cycles again and again.
    gc.set_threshold(50_000)
    os.environ["DJANGO_SETTINGS_MODULE"] = "cnstudy.settings"
    try:
        # Django would hide a settings error behind "Unknown command".
        import cnstudy.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    try:
        _run_command()
    except Exception as error:
        # Also for Django's own commands, such as `migrate`.
        from annotation.outages.causes import in_one_line, outage_of

        if not outage_of(error):
            raise
        sys.exit(in_one_line(error))


def _run_command() -> None:
    django.setup()
    # What is imported by now lives to the end, where searching it for cycles would only delay us.
    gc.freeze()
    try:
        execute_from_command_line(["cnstudy", *sys.argv[1:]])
    except SystemExit:
        from annotation.management.base import drop_unwritten_output

        drop_unwritten_output()
        raise
