"""The request that drafts a validation study with no form."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents.kinds.validation.launch import create_validation
from agents.models import Run
from agents.permissions import ADD_STUDY
from agents.runs.control import nudge
from annotation.access.rights import require
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies.life_cycle import unused_seed, unused_slug


@require_POST
@transaction.atomic
def draft_validation(request: HttpRequest, run: Run) -> HttpResponse:
    """The launch form's defaults, in one request."""
    require(request.user, ADD_STUDY)
    # A second click must not pay for a second set of texts.
    Run.objects.select_for_update().get(pk=run.pk)
    if under_way := run.children.filter(
        kind=Run.Kind.VALIDATION, status__in=Run.ACTIVE, study__isnull=False
    ).first():
        return redirect("admin:study", under_way.study_id)
    if run.profile is None:
        messages.error(request, f"{run} used no model, so it has no refined texts to validate.")
        return redirect("admin:run", run.pk)
    if run.profile_names_other_model():
        messages.error(
            request,
            f"This run used {run.model_name}, but the model {run.profile.name} has been changed "
            "since. Change it back, or choose a model with: cnstudy build_validation",
        )
        return redirect("admin:run", run.pk)
    name = f"Validation of run {run.pk}"
    study = Study(name=name, slug=unused_slug(name), allocation=Study.Allocation.OVERLAP)
    # With an earlier draft's seed, a model that honours seeds would write the same texts again.
    study.seed = unused_seed()
    try:
        nudge(create_validation(run, run.profile, study, user_id=request.user.pk).pk)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("admin:run", run.pk)
    return redirect("admin:study", study.pk)
