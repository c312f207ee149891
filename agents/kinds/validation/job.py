"""Writing a validation study's texts, as a kind of run."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents.kinds.forms import StudyForm
from agents.kinds.refinement.follow_up import by_source
from agents.kinds.refinement.follow_up.by_source import (
    TEXTS_PER_PROMPT,
    create_validation,
    launch_validation,
)
from agents.kinds.refinement.follow_up.generators import (
    generators_of,
    kpi_names,
    offer,
    parent_of,
    require_refinement,
    unchanged_warnings,
    writer_warnings,
)
from agents.kinds.refinement.follow_up.pairs import PAIRS_EXPORT, counts_table, pair_counts
from agents.models import Run
from agents.roles.prompts import CHECKER, GENERATOR
from agents.runs.control import nudge
from agents.runs.jobs import Job, NextStep, Report
from agents.runs.launch import Setup
from agents.runs.snapshot.role_models import models_by_role
from analysis.document import Document, Figure, Section
from analysis.phrases import count
from annotation.admin.pages import Page
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies.life_cycle import unused_slug


class SourceForm(StudyForm):
    kind = Run.Kind.VALIDATION
    intro = (
        "For each claim and KPI, the model writes fresh texts from the first prompt and from the "
        "best. You review them, and annotators then compare them in pairs, each on its own KPI."
    )

    texts_each = forms.IntegerField(
        initial=TEXTS_PER_PROMPT,
        min_value=2,
        max_value=20,
        label="Texts from each prompt",
        help_text="An even number. It gives as many mixed pairs, and as many from one prompt.",
    )

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, "A validation study")
        writer, checker = (
            models_by_role(parent)[role.name].profile for role in (GENERATOR, CHECKER)
        )
        return {
            "name": f"Validation of run {parent.pk}",
            "model": writer,
            "model_checker": checker
            if checker != writer and parent.inputs.get("sources")
            else None,
            # Another seed for each draft, or a model that honours seeds would repeat its texts.
            "seed": parent.children.filter(kind=self.kind).count(),
        }

    def create(self, setup: Setup) -> Run:
        texts_each = self.cleaned_data["texts_each"]
        return launch_validation(self.parent, setup, self.study(), texts_each=texts_each)


@require_POST
@transaction.atomic
def draft_validation(request: HttpRequest, run: Run) -> HttpResponse:
    """The launch form's defaults, in one request."""
    if not request.user.has_perm("annotation.add_study"):
        raise PermissionDenied
    # A second click must not pay for a second set of texts.
    Run.objects.select_for_update().get(pk=run.pk)
    if under_way := run.children.filter(
        kind=Run.Kind.VALIDATION, status__in=Run.ACTIVE, study__isnull=False
    ).first():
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
    warnings = writer_warnings(run) + unchanged_warnings(
        generators_of(parent_of(run)), "Their pairs are made, and left out of accuracy."
    )
    study = run.study.slug if run.study else None
    return {
        "from_run": run.parent_id,
        "study": study,
        "pairs": pair_counts(run),
        "warnings": warnings,
    }


def _document(run: Run, report: Report) -> Document:
    from analysis.rendering.run_figures import boxes

    if not (rows := report["pairs"]):
        return Document((), (), ())
    names = kpi_names(parent_of(run))
    sources = {"initial": "First prompt", "refined": "Best prompt"}
    lengths: dict[str, dict[str, list[int]]] = defaultdict(
        lambda: {s: [] for s in sources.values()}
    )
    texts = run.generations.order_by("prompt__generator__number")
    fields = "prompt__generator__brief__target", "text__condition", "text__text"
    for kpi, condition, text in texts.values_list(*fields):
        if condition in sources:
            lengths[names[kpi]][sources[condition]].append(len(text.split()))
    figure = Figure(
        boxes(lengths, measure="Words"),
        "Each text's length. Where the prompts differ in it, annotators may be choosing length.",
    )
    high, low = (sum(row[kind] for row in rows) for kind in ("high", "low"))
    summary = (
        f"The study has {count(high + low, 'pair')}: {high:,} of the first prompt against the "
        f"best, and {low:,} from one prompt. Its own report gives the annotators' results."
    )
    section = Section("pairs", "Pairs", (), (figure,), (counts_table(rows, names),))
    return Document((summary,), (), (section,))


def _offers(run: Run) -> list[NextStep]:
    if run.study_id:
        return []
    note = "Next, ask people whether the best prompts write better texts than the first."
    label = "Draft a validation study"
    return offer(run, Run.Kind.VALIDATION, label, "annotation.add_study", note=note)


JOB = Job(
    by_source.step,
    by_source.progress,
    label="Validation texts",
    roles=(GENERATOR, CHECKER),
    estimate=by_source.estimate,
    report=_report,
    document=_document,
    exports={"pairs": PAIRS_EXPORT},
    offers=_offers,
    form=SourceForm,
    clone=lambda run: {"texts_each": by_source.texts_each(run)},
    pages=[Page("<int:pk>/validate/", draft_validation, "run_validate", "agents.add_run")],
)
