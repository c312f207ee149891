"""What every cnstudy command shares: a ready database, and errors without tracebacks."""

import io
import os
import sys
from typing import Any, TypeVar

from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor

from annotation.errors import InputError
from annotation.outages.causes import in_one_line, outage_of
from annotation.studies.invites import LOOPBACK_WARNING, links_are_local

Row = TypeVar("Row", bound=models.Model)


class DomainCommand(BaseCommand):
    # The checks import the whole admin, which a command does not need.
    requires_system_checks: list[str] = []
    upgrades_database = False

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare_database()
            output = super().execute(*args, **options)
            self.stdout.flush()
            return output
        except InputError as error:
            raise CommandError(str(error)) from error
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants.
            drop_unwritten_output()
            sys.exit(1)
        except Exception as error:
            if isinstance(error, CommandError) or not outage_of(error):
                raise
            raise CommandError(in_one_line(error)) from error

    def note(self, message: str) -> None:
        """Write progress or advice to standard error, without the colour of an error."""
        self.stderr.write(message, style_func=str)

    def use_utf8(self) -> None:
        """The locale's encoding may lack a text's letters, and Windows would double line ends."""
        if isinstance(stream := self.stdout._out, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", newline="")

    def print_links(self, links: list[str]) -> None:
        for link in links:
            self.stdout.write(link)
        if links_are_local():
            self.note(LOOPBACK_WARNING)

    def prepare_database(self) -> None:
        """Set up an empty database. One with data is upgraded only on request."""
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if executor.loader.applied_migrations and not self.upgrades_database:
            raise CommandError("The database needs an upgrade. Back it up, then: cnstudy migrate")
        call_command("migrate", verbosity=0, interactive=False)


def drop_unwritten_output() -> None:
    """Python would try to flush it again on exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def find(rows: models.QuerySet[Row], field: str, value: object) -> Row:
    """The row that a command's argument names, or an error that lists what there is."""
    row = rows.filter(**{field: value}).first()
    if row is None:
        known = ", ".join(str(name) for name in rows.values_list(field, flat=True)[:25])
        hint = f"Choose from: {known}." if known else "There are none yet."
        raise InputError(f"There is no {rows.model._meta.verbose_name} {value!r}. {hint}")
    return row
