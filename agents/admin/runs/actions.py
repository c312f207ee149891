"""What a run's page offers to do, the main step first."""

from typing import Any

from django.urls import reverse

from agents.models import Run
from agents.permissions import ADD_RUN, SENSITIVE
from agents.runs.cost import trial
from agents.runs.jobs import JOBS, next_steps_of
from agents.runs.next_steps import admin_url, launch_url
from annotation.admin.actions import Action, Actions

CHANGE = "agents.change_run"


def run_actions(run: Run, user: Any) -> Actions:
    steps = [
        Action(step.label, step.url, step.permissions, post=step.post, note=step.note)
        for step in (trial.steps_after(run) if run.trial_of else next_steps_of(run))
    ]
    beside, others = [], _others(run)
    budget = [_control(run, "Change budget", "budget", post=False)] if run.profile_id else []
    if run.status in Run.ACTIVE:
        beside, others = [_control(run, "Pause", "pause")], [*budget, *others]
    elif run.status in Run.RESUMABLE:
        label = "Retry" if run.status == Run.Status.FAILED else "Resume"
        steps.insert(0, _control(run, label, "resume"))
        # In sight, since the reason for a stop often names one of them.
        if run.profile_id:
            beside = [*budget, _control(run, "Change model", "models", post=False)]
    return Actions.allowed(user, steps, beside, others)


def _others(run: Run) -> list[Action]:
    job, others = JOBS[run.kind], []
    if job.clone and job.form:
        clone = launch_url(run.kind, clone=run.pk)
        others.append(Action("Clone with changes", clone, [ADD_RUN, *job.form.permissions]))
    if run.profile_id:
        calls = admin_url("agents_call_changelist", run__id__exact=run.pk)
        others.append(Action("See its calls", calls, [SENSITIVE, "agents.view_call"]))
    if run.status in Run.RESUMABLE:
        question = "A cancelled run cannot be resumed. Cancel it?"
        others.append(_control(run, "Cancel the run", "cancel", confirm=question))
    return others


def _control(run: Run, label: str, page: str, post: bool = True, confirm: str = "") -> Action:
    url = reverse(f"admin:run_{page}", args=[run.pk])
    return Action(label, url, [CHANGE], post=post, confirm=confirm)
