"""The request that drafts a validation study with no form."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents.kinds.validation.launch import launch_validation
from agents.models import Run
from agents.permissions import ADD_STUDY
from agents.runs.control import nudge
from agents.runs.launch import Setup, saving
from agents.runs.starting.start import prepare
from annotation.access.rights import require
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies.life_cycle import unused_seed, unused_slug


@require_POST
def draft_validation(request: HttpRequest, run: Run) -> HttpResponse:
    """The launch form's defaults, in one request."""
    require(request.user, ADD_STUDY)
    try:
        return redirect("admin:study", _under_way(run) or _draft(run, request.user.pk))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("admin:run", run.pk)


def _under_way(run: Run) -> int | None:
    """The study's id."""
    writing = run.children.filter(kind=Run.Kind.VALIDATION, status__in=Run.ACTIVE)
    return writing.filter(study__isnull=False).values_list("study", flat=True).first()


def _draft(run: Run, user_id: int | None) -> int:
    if run.profile is None:
        raise InputError(f"{run} used no model, so it has no refined texts to validate.")
    if run.profile_names_other_model():
        raise InputError(
            f"This run used {run.model_name}, but the model {run.profile.name} has been changed "
            "since. Change it back, or choose a model with: cnstudy build_validation"
        )
    name = f"Validation of run {run.pk}"
    study = Study(name=name, slug=unused_slug(name), allocation=Study.Allocation.OVERLAP)
    # With an earlier draft's seed, a model that honours seeds would write the same texts again.
    study.seed = unused_seed()
    setup = Setup(run.profile, seed=study.seed, user_id=user_id)
    save = prepare(lambda setup: launch_validation(run, setup, study), setup)
    with saving():
        # A second click must not pay for a second set of texts.
        Run.objects.select_for_update().values("pk").get(pk=run.pk)
        if earlier := _under_way(run):
            return earlier
        nudge(save().pk)
    return study.pk
