"""Pausing, resuming, finishing and cancelling a run, and changing its budget or its models."""

import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents.models import ModelProfile, Run
from agents.runs import control, stalls
from agents.runs.calls.ledger import total_usage, usage_by_role
from agents.runs.cost.money import dollars
from agents.runs.forms import BudgetFields, role_model_field
from agents.runs.jobs import JOBS
from agents.runs.snapshot.role_models import roles_of
from analysis.phrases import count
from annotation.admin.forms import StyledForm
from annotation.admin.pages import Page, attempt, form_page, warn
from annotation.admin.stale_pages import merged_form
from annotation.errors import InputError
from annotation.limits import allow_stored

# The names of the two buttons that resume a run.
TRY_AGAIN, SKIP_STALLED = "try_again", "skip_stalled"


class BudgetForm(BudgetFields):
    def __init__(self, *args: Any, run: Run) -> None:
        stored = {"budget_dollars": run.budget_dollars, "budget_calls": run.budget_calls}
        super().__init__(*args, initial=stored)
        for name, value in stored.items():
            allow_stored(self.fields[name], value)


class ModelsForm(StyledForm, forms.Form):
    model = forms.ModelChoiceField(ModelProfile.objects.all(), empty_label=None)

    def __init__(self, *args: Any, run: Run) -> None:
        self._own = {row.role: row.profile_id for row in run.role_models.all()}
        initial = {f"model_{role}": profile for role, profile in self._own.items()}
        super().__init__(*args, initial=initial | {"model": run.profile_id})
        roles = roles_of(run)
        self._roles = [role for role in roles if len(roles) > 1 or role.name in self._own]
        for role in self._roles:
            self.fields[f"model_{role.name}"] = role_model_field(role)

    def role_profiles(self) -> dict[str, ModelProfile]:
        data = self.cleaned_data
        return {role.name: data[f"model_{role.name}"] or data["model"] for role in self._roles}


@require_POST
def pause(request: HttpRequest, run: Run) -> HttpResponse:
    attempt(request, lambda: control.pause(run), "Paused. Calls in flight will still be saved.")
    return redirect("admin:run", run.pk)


@require_POST
def resume(request: HttpRequest, run: Run) -> HttpResponse:
    # The button says which it is, since the run may have stalled after its page was opened.
    again = True if TRY_AGAIN in request.POST else False if SKIP_STALLED in request.POST else None
    attempt(request, lambda: warn(request, control.resume(run, try_again=again)), "Resumed.")
    control.nudge(run.pk)
    return redirect("admin:run", run.pk)


@require_POST
def finish_without(request: HttpRequest, run: Run) -> HttpResponse:
    seen = request.GET.get("up_to", "")
    up_to = int(seen) if re.fullmatch("[0-9]{1,18}", seen) else 0
    attempt(
        request,
        lambda: warn(request, control.finish_without(run, up_to)),
        "What had stalled is left out, and the report says so.",
    )
    control.nudge(run.pk)
    return redirect("admin:run", run.pk)


@require_POST
def cancel(request: HttpRequest, run: Run) -> HttpResponse:
    try:
        control.cancel(run)
    except InputError as error:
        messages.error(request, str(error))
    else:
        # The page itself shows the run's message, which says what could not be kept.
        messages.success(
            request, "Cancelled." if run.message else f"Cancelled. {JOBS[run.kind].kept}"
        )
    return redirect("admin:run", run.pk)


def change_budget(request: HttpRequest, run: Run) -> HttpResponse:
    form = merged_form(request, lambda *data: BudgetForm(*data, run=run))
    usage = total_usage(usage_by_role(run))
    intro = (
        f"A budget covers the whole run, from its start. So far: {count(usage['calls'], 'call')}, "
        f"cost {dollars(usage['cost'])}."
    )

    def changes() -> dict[str, Any]:
        return {"budget": form.budget(), "try_again": False}

    return _resuming_page(request, run, form, changes, "Budget", intro)


def change_models(request: HttpRequest, run: Run) -> HttpResponse:
    form = merged_form(request, lambda *data: ModelsForm(*data, run=run))
    intro = (
        "For a model that has been retired, or that keeps refusing. The run keeps every reply so "
        "far, and its report says where the model changed, since scores from before and after "
        "may not compare. For a clean result, clone the run instead."
    )
    if stalls.undecided(run).exists():
        intro += " What has stalled is tried again, and those calls are paid for."

    def changes() -> dict[str, Any]:
        return {"profile": form.cleaned_data["model"], "role_profiles": form.role_profiles()}

    return _resuming_page(request, run, form, changes, "Change model", intro)


def _resuming_page(
    request: HttpRequest,
    run: Run,
    form: forms.BaseForm,
    changes: Callable[[], dict[str, Any]],
    title: str,
    intro: str,
) -> HttpResponse:
    if run.profile is None:
        raise Http404

    def save() -> HttpResponse:
        warn(request, control.resume(run, **changes()))
        control.nudge(run.pk)
        messages.success(request, "Saved and resumed.")
        return redirect("admin:run", run.pk)

    return form_page(
        request, form, save, title, run, run=run, intro=intro, button="Save and resume"
    )


CONTROL_PAGES = [
    Page(f"<int:pk>/{name.replace('_', '-')}/", view, f"run_{name}", "agents.change_run")
    for name, view in {
        "pause": pause,
        "resume": resume,
        "finish_without": finish_without,
        "cancel": cancel,
        "budget": change_budget,
        "models": change_models,
    }.items()
]
