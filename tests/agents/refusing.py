"""A model that refuses some of its work, and the ways on from that."""

from collections import Counter

import pytest
from django.core.management import CommandError

from agents.models import Run
from tests.agents.runs.driving import scored_by
from tests.factories import command

IMPROVING = scored_by(lambda version: 20 * version)
ONE_KPI = ("--kpi", "persuasiveness", "--iterations", 2)


def refuse(model, *claims, when=lambda request: True):
    """Replies about the claims with these keys are not JSON. With none, every reply is valid."""

    def edit(request, content):
        about = any(f"cheese {key}." in request.system + request.user for key in claims)
        return "No." if about and when(request) else IMPROVING(request, content)

    model.edit = edit


def stalled(name, *arguments):
    """Run a command until it pauses for what has stalled."""
    with pytest.raises(CommandError, match="The work stalled on"):
        command(name, *arguments, "--foreground")
    return Run.objects.get(pk=arguments[0]) if name == "resume" else Run.objects.first()


def stalled_refinement(*options):
    return stalled("refine", "--topic", "moon", "--model", "fake", *options)


def finish(run):
    command("resume", run.pk, "--finish-without", "--foreground")
    run.refresh_from_db()
    assert run.status == "done"
    return run


def paid_twice(model):
    """A request's seed is made from its key, so this holds within one run."""
    return [seed for seed, n in Counter(each.seed for each in model.requests).items() if n > 1]
