"""The request that drafts a study from a simulation's texts."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents.kinds.simulation.study.comparison import draft_comparison
from agents.models import Run
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies.life_cycle import unused_seed, unused_slug


@require_POST
@transaction.atomic
def compare(request: HttpRequest, run: Run) -> HttpResponse:
    # A second click must not make a second study.
    if study_id := Run.objects.select_for_update().get(pk=run.pk).study_id:
        return redirect("admin:study", study_id)
    name = f"Vanilla against refined, run {run.pk}"
    study = Study(name=name, slug=unused_slug(name), allocation=Study.Allocation.OVERLAP)
    study.seed = unused_seed()
    try:
        draft_comparison(run, study)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("admin:run", run.pk)
    return redirect("admin:study", study.pk)
