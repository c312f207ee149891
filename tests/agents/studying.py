"""Starting the paper's studies by command, and reading what they give."""

import csv
import io
import threading
from contextlib import suppress
from itertools import count

from django.core.management import CommandError

from agents.models import Run
from agents.providers.base import ProviderError
from agents.runs.reports.exports import export_table
from tests.agents.runs.driving import refine, scored_by
from tests.factories import command


def start(name, *arguments, model="fake"):
    """Run a command to its end. `model=None` is for those that call none."""
    chosen = ["--model", model] if model else []
    output = command(name, *arguments, *chosen, "--foreground")
    return Run.objects.get(pk=output.splitlines()[0])


def table(run, name):
    columns, rows = export_table(run, name)
    return [{column: row[column] for column in columns} for row in rows]


def csv_bytes(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()


def improved(model, *options, iterations=2):
    """A refinement whose best prompt is its last. Its texts begin "Version 1", "Version 2"..."""
    model.edit = scored_by(lambda version: 9 * version)
    run = refine(*options, "--iterations", iterations, "--no-confirm")
    model.requests.clear()
    return run


def with_faults(model, every, name, *arguments):
    """Like `start`, but every so many calls the provider fails, and the run is resumed."""
    edit, turns, lock = model.edit, count(1), threading.Lock()

    def failing(request, content):
        with lock:
            if next(turns) % every == 0:
                raise ProviderError("Down.")
        return edit(request, content)

    model.edit = failing
    with suppress(CommandError):
        start(name, *arguments)
    run, pauses = Run.objects.first(), 0
    while run.status == "paused" and "Down." in run.message:
        pauses += 1
        with suppress(CommandError):
            command("resume", run.pk, "--foreground")
        run.refresh_from_db()
    model.edit = edit
    assert (run.status, pauses > 1) == ("done", True)
    return run
