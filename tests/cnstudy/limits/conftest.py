"""These work in the released lab, which has all that any kind of run starts from."""

from contextlib import contextmanager

import pytest
from django.db import connection

from agents.models import Run
from agents.runs.jobs import JOBS
from annotation.management.base import DomainCommand
from annotation.models import CounterNarrative
from tests.release.conftest import lab as released_lab  # noqa: F401
from tests.release.conftest import opened, way  # noqa: F401
from tests.release.releases import RELEASES

# What the launch forms have no default for.
TYPED = {"name": "Next", "audience": "hostile", "held_out": 2, "own": 2}


@pytest.fixture
def release():
    return RELEASES[0]


@pytest.fixture
def lab(released_lab):  # noqa: F811
    """Its texts become those of two systems, which some runs and studies need."""
    texts = CounterNarrative.objects.filter(claim__topic__slug="bats", drafted_for=None)
    for pk in texts.values_list("pk", flat=True):
        texts.filter(pk=pk).update(condition=f"system {pk % 2}")
    return released_lab


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda name, args: None)
    monkeypatch.setattr(DomainCommand, "prepare_database", lambda command: None)


def launches():
    """Each form of each kind: its class, what it starts from, and options that will do."""
    parent = Run.objects.filter(kind="refinement").last().pk
    for job in JOBS.values():
        for form in filter(None, (job.form, job.follow_up_form)):
            after = parent if form.needs_parent else None
            options = {name: TYPED[name] for name in TYPED if name in form.base_fields}
            options |= {"model": "dry"} if job.roles_after(after) else {}
            yield form, {"parent": after} if after else {"topic": "bats"}, options


@contextmanager
def writes():
    """Gives the statements that change the lab or take its lock, apart from a login's own."""
    seen = []

    def watch(execute, sql, *rest):
        if not sql.lstrip().startswith("SELECT") and "django_session" not in sql:
            seen.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(watch):
        yield seen
