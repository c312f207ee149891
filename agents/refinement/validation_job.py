"""Writing a validation study's texts, as a kind of run."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from agents.models import Run
from agents.refinement import validation
from agents.refinement.validation import TEXTS_PER_PROMPT, create_validation
from agents.roles.prompts import GENERATOR
from agents.runs.control import nudge
from agents.runs.jobs import Job, NextStep, Report
from annotation.admin.pages import Page
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies import unused_slug


@require_POST
@transaction.atomic
def draft_validation(request: HttpRequest, run: Run) -> HttpResponse:
    if not request.user.has_perm("annotation.add_study"):
        raise PermissionDenied
    # A second click must not pay for a second set of texts.
    Run.objects.select_for_update().get(pk=run.pk)
    if under_way := run.children.filter(status__in=Run.ACTIVE, study__isnull=False).first():
        return redirect("admin:study", under_way.study_id)
    if run.profile is None:
        raise PermissionDenied
    if run.profile_names_other_model():
        messages.error(
            request,
            f"This run used {run.model_name}, but the model {run.profile.name} has been changed "
            "since. Change it back, or choose a model with: cnstudy build_validation",
        )
        return redirect("admin:run", run.pk)
    name = f"Validation of run {run.pk}"
    study = Study(name=name, slug=unused_slug(name), allocation=Study.Allocation.OVERLAP)
    # Another seed for each draft, or a model that honours seeds would write the same texts again.
    study.seed = run.children.count()
    try:
        nudge(create_validation(run, run.profile, study, user_id=request.user.pk).pk)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("admin:run", run.pk)
    return redirect("admin:study", study.pk)


def _report(run: Run) -> Report:
    warnings = []
    if run.parent and run.parent.model_name != run.model_name:
        warnings.append(
            f"The prompts were refined with {run.parent.model_name}, but these texts are "
            f"written by {run.model_name}."
        )
    study = run.study.slug if run.study else None
    return {"from_run": run.parent_id, "study": study, "warnings": warnings}


def _offers(run: Run) -> list[NextStep]:
    if (run.kind, run.status) != (Run.Kind.REFINEMENT, Run.Status.DONE):
        return []
    texts = 2 * TEXTS_PER_PROMPT * run.generators.count()
    step = NextStep(
        "Draft a validation study",
        reverse("admin:run_validate", args=[run.pk]),
        note=f"Next, ask people. A validation study has the model write {texts} fresh texts, "
        "half from the first prompts and half from the best, for you to review.",
        post=True,
        permissions=["agents.add_run", "annotation.add_study"],
    )
    return [step]


JOB = Job(
    validation.step,
    validation.progress,
    label="Validation texts",
    roles=(GENERATOR,),
    report=_report,
    offers=_offers,
    pages=[Page("<int:pk>/validate/", draft_validation, "run_validate", "agents.add_run")],
)
