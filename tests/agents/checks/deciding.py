"""Runs that pause for a researcher's decision."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.models import Run
from agents.runs.control import finish_without
from tests.agents.languages.test_writing import methods  # noqa: F401
from tests.agents.studying import start


def stalled(*arguments, **options):
    with pytest.raises(CommandError):
        start(*arguments, **options)
    run = Run.objects.first()
    assert run.status == "paused"
    return run


def finish(run):
    finish_without(run)
    start("resume", run.pk, model=None)
    run.refresh_from_db()
    assert run.status == "done"
    return run


def run_page(run):
    return reverse("admin:run", args=[run.pk])
