"""The page that starts a run of any kind, and shows its estimate first."""

import re
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents.admin.profiles import add_model_url
from agents.admin.starters import detour
from agents.checks.methods import ungated_warnings
from agents.material.starters import MODEL
from agents.models import ModelProfile, Run
from agents.runs.control import nudge
from agents.runs.cost import trial
from agents.runs.cost.money import dollars
from agents.runs.cost.phrases import estimate_in_words, trial_in_words
from agents.runs.forms import LaunchForm, shared_values
from agents.runs.jobs import JOBS
from agents.runs.launch import Setup
from agents.runs.starting.start import launch_trial, prepare, preview
from analysis.document import Caution
from annotation.access.rights import require
from annotation.access.scope import permitted
from annotation.admin.pages import ask_for_topic, chosen_topic, enter_topic, posted, show
from annotation.errors import InputError


def new_refinement(request: HttpRequest) -> HttpResponse:
    return launch_page(request, Run.Kind.REFINEMENT)


def launch_page(request: HttpRequest, kind: str) -> HttpResponse:
    job = JOBS.get(kind)
    if job is None or job.form is None:
        raise Http404
    original = _named_run(request, "clone")
    if original and (original.kind != kind or job.clone is None):
        raise Http404
    tried = _named_run(request, "after_trial")
    if tried and (tried.kind != kind or not tried.trial_of):
        raise Http404
    parent = original.parent if original else _named_run(request, "parent")
    form_class = job.form_after(parent) or job.form
    if form_class.needs_parent and parent is None:
        messages.warning(request, f"{job.label} follows another run. Start it from there.")
        return redirect("admin:agents_run_changelist")
    source = original or parent or tried
    topic = source.topic if source else chosen_topic(request)
    if topic is None:
        return ask_for_topic(request, job.label, Run)
    enter_topic(request, topic)
    require(request.user, *form_class.permissions)
    roles = job.roles_after(parent)
    if roles and (page := detour(request, topic, [MODEL, *job.needs, *form_class.needs])):
        return page
    if roles and not ModelProfile.objects.exists():
        messages.warning(request, f"{job.label} needs a model. Add one first.")
        if request.user.has_perm("agents.add_modelprofile"):
            return redirect(add_model_url(request.get_full_path()))
        return redirect("admin:agents_modelprofile_changelist")
    try:
        form = form_class(*posted(request), topic=topic, parent=parent)
    except InputError as error:
        messages.warning(request, str(error))
        if request.user.has_perm("annotation.view_topic"):
            return redirect("admin:topic_pipeline", topic.pk)
        return redirect("admin:agents_run_changelist")
    if original and job.clone:
        form.initial = {**form.initial, **shared_values(original), **job.clone(original)}
    if tried:
        form.initial = {**form.initial, **trial.FullRun.model_validate(tried.trial_of).values}
    form.initial = {**form.initial, **form.prefill(request.GET)}
    return _respond(request, form, f"{form.heading or job.label}: {topic}", tried)


def _respond(request: HttpRequest, form: LaunchForm, title: str, tried: Run | None) -> HttpResponse:
    context: dict[str, Any] = {"form": form, "estimating": "estimate" in request.POST}
    context |= {"tried": tried, "trial_result": tried and trial.in_words(tried)}
    try:
        if form.is_valid():
            setup = replace(form.setup(request.user.pk), asks_first=True)
            if not context["estimating"]:
                run = _launch(form, setup, as_trial="trial" in request.POST)
                nudge(run.pk)
                return redirect("admin:run", run.pk)
            run, found = preview(form.create, setup)
            sentences = [*estimate_in_words(run, found), *ungated_warnings(run)]
            context["sentences"] = sentences
            context["cautions"] = [each for each in sentences if isinstance(each, Caution)]
            context["lines"] = [(line, dollars(line.dollars)) for line in found.lines]
            if form.trial_size and not run.is_rehearsal:
                _, small = preview(form.create_trial, setup)
                if small.calls < found.calls:
                    context["trial_offer"] = trial_in_words(form.trial_size, small)
    except InputError as error:
        for line in str(error).splitlines():
            form.add_error(None, line)
    if request.headers.get("HX-Request"):
        return render(request, "admin/pages/run_estimate.html", context)
    context["has_prompts"] = bool(JOBS[form.kind].roles_after(form.parent))
    context["add_model"] = add_model_url(request.get_full_path())
    return show(request, "admin/pages/run_launch.html", title, Run, **context)


def _launch(form: LaunchForm, setup: Setup, as_trial: bool) -> Run:
    if not as_trial:
        return prepare(form.create, setup)()
    if not form.trial_size:
        raise InputError("This kind of run has no trial.")
    return launch_trial(form.create_trial, form.create, setup, form.typed())


def _named_run(request: HttpRequest, name: str) -> Run | None:
    if not (value := request.GET.get(name)):
        return None
    if not re.fullmatch("[0-9]{1,18}", value):
        raise Http404
    return get_object_or_404(permitted(Run.objects.all(), request.user), pk=value)
