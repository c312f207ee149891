"""What a study's page is told of the run that writes its texts."""

from functools import partial

from django.urls import reverse

from agents.kinds.judge.inputs import KINDS as JUDGE_KINDS
from agents.models import Run
from agents.permissions import ADD_RUN, ADD_STUDY, VIEW_RUN
from agents.roles.prompts import GENERATOR
from agents.runs import engine
from agents.runs.jobs import JOBS
from agents.runs.next_steps import launch_url
from annotation.admin.actions import Action, Writer
from annotation.models import Study


def writer_of(study: Study) -> Writer | None:
    run = study.runs.exclude(kind__in=JUDGE_KINDS).defer("inputs", "results").last()
    if run is None:
        return None
    url, is_cancelled = reverse("admin:run", args=[run.pk]), run.status == Run.Status.CANCELLED
    ways_on = []
    if is_cancelled:
        again = launch_url(run.kind, clone=run.pk)
        ways_on.append(Action("Start again, as a new study", again, [ADD_RUN, ADD_STUDY]))
    elif run.status in (Run.Status.PAUSED, Run.Status.FAILED):
        ways_on.append(Action("Go to the run", url, [VIEW_RUN]))
    keep = partial(engine.keep_paid, run.pk) if is_cancelled and _has_unkept(run, study) else None
    is_active = run.status in Run.ACTIVE
    return Writer(str(run), url, run.status, run.message, is_active, is_cancelled, ways_on, keep)


def _has_unkept(run: Run, study: Study) -> bool:
    """Only where an earlier version cancelled it. With a message, keeping has been tried."""
    if study.status != Study.Status.BUILDING or run.message or not JOBS[run.kind].keep_paid:
        return False
    paid = run.calls.filter(role=GENERATOR.name, problem="", key__contains="/fresh-")
    return study.pairs.exists() or paid.count() > run.generations.count()
