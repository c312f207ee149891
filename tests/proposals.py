"""Drafting an experiment from an earlier result, and reading what it holds."""

import io

from django.core.management import call_command

from annotation.models import EarlierResult, Study


def drafted(*arguments):
    """The experiment, and what the command says of it."""
    output, notes = io.StringIO(), io.StringIO()
    call_command("test_on_people", *map(str, arguments), stdout=output, stderr=notes)
    return Study.objects.get(slug=output.getvalue().strip()), notes.getvalue()


def arms(study):
    return {
        arm.name: set(arm.stimuli.values_list("text__claim__key", "text__text"))
        for arm in study.arms.all()
    }


def earlier(study):
    results = EarlierResult.objects.filter(arm__study=study)
    return {(one.arm.name, one.kpi): (one.value, one.low, one.high) for one in results}
