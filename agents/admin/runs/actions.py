"""What a run's page offers to do, the main step first."""

from typing import Any

from django.urls import reverse

from agents.admin.runs.controls import SKIP_STALLED, TRY_AGAIN
from agents.models import Run
from agents.permissions import ADD_RUN, SENSITIVE
from agents.runs import stalls
from agents.runs.cost import trial
from agents.runs.jobs import JOBS, next_steps_of
from agents.runs.next_steps import admin_url, launch_url
from agents.runs.reports.left_out import named, undecided_rows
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
        models = [_control(run, "Change model", "models", post=False)] if run.profile_id else []
        is_paid = bool(stalls.lacks_replies(stalls.undecided(run)))
        finish, again = _decisions(run, is_paid)
        if finish and stalls.NOT_TRIED in run.message:
            first = _control(run, "Go on with the rest", "resume", field=SKIP_STALLED)
            beside, others = [*again, *models], [*finish, *budget, *others]
        elif again and stalls.awaits_decision(run):
            helpful, other = (models, []) if is_paid else ([], models)
            first, *beside = [*finish, *again, *helpful] if finish else [*helpful, *again]
            others = [*other, *budget, *others]
        else:
            label = "Retry" if run.status == Run.Status.FAILED else "Resume"
            first = _control(run, label, "resume", field=SKIP_STALLED)
            # In sight, since the reason for a stop often names one of them.
            beside, others = [*budget, *models], [*finish, *again, *others]
        steps.insert(0, first)
    return Actions.allowed(user, steps, beside, others)


def _decisions(run: Run, is_paid: bool) -> tuple[list[Action], list[Action]]:
    """To finish without what has stalled, and to try it again. Either may not be on offer."""
    if not (rows := undecided_rows(run)):
        return [], []
    question = "This asks the model again for what has stalled, and pays for those calls. Go on?"
    label, question = ("Try again (paid)", question) if is_paid else ("Try again", "")
    again = _control(run, label, "resume", field=TRY_AGAIN, confirm=question)
    if not stalls.can_finish(run):
        return [], [again]
    question = (
        f"Finish without {named(rows)}? This cannot be undone. The report will say what was "
        "left out."
    )
    url = f"{reverse('admin:run_finish_without', args=[run.pk])}?up_to={rows[-1]['id']}"
    return [Action("Finish without these", url, [CHANGE], post=True, confirm=question)], [again]


def _others(run: Run) -> list[Action]:
    job, others = JOBS[run.kind], []
    if job.clone and job.form:
        clone = launch_url(run.kind, clone=run.pk)
        others.append(Action("Clone with changes", clone, [ADD_RUN, *job.form.permissions]))
    if run.profile_id:
        calls = admin_url("agents_call_changelist", run__id__exact=run.pk)
        others.append(Action("See its calls", calls, [SENSITIVE, "agents.view_call"]))
    if run.status in Run.RESUMABLE:
        question = f"A cancelled run cannot be resumed. {job.kept} Cancel it?"
        others.append(_control(run, "Cancel the run", "cancel", confirm=question))
    return others


def _control(run: Run, label: str, page: str, post: bool = True, **options: Any) -> Action:
    url = reverse(f"admin:run_{page}", args=[run.pk])
    return Action(label, url, [CHANGE], post=post, **options)
