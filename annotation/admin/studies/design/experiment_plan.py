"""The experiment planner's page, and its way on to a draft of the planned size."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from analysis.phrases import count
from annotation.access.scope import permitted
from annotation.admin.forms import StyledForm
from annotation.admin.merging import fingerprint
from annotation.admin.pages import enter_topic, show
from annotation.admin.studies.design.scales.experiment_form import FIVE
from annotation.errors import InputError
from annotation.limits import limit_of
from annotation.models import Study
from annotation.models.studies.scale_settings import POINTS
from annotation.studies.redrafting import redesign
from annotation.studies.scales.planner import (
    INPUTS,
    OF_THE_DESIGN,
    Plan,
    Size,
    inputs_of,
    plan_from,
)
from annotation.studies.scales.power import power_of
from annotation.views.screens import whole_number

_IN_SIGHT = ("effect", "arms", "hourly_pay", "fee", "budget")
_DESIGN = ("asks_before", "claims", "claims_each", "minutes", "lowest", "highest")


class PlannerForm(StyledForm, forms.Form):
    asks_before = forms.TypedChoiceField(
        label="Ask for a rating before",
        choices=[("1", "Yes"), ("0", "No")],
        coerce=lambda value: value == "1",
        empty_value=None,
        required=False,
    )

    def __init__(self, request: HttpRequest, study: Study | None) -> None:
        stored = inputs_of(study) if study else {}
        # The form has only the numbers that were given, and plans with defaults for the rest.
        data = {name: _as_typed(value) for name, value in stored.items()} | request.GET.dict()
        super().__init__(data)
        for name in OF_THE_DESIGN if study else ():
            del self.fields[name]

    def groups(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Each with its title, and whether it starts open."""
        others = [name for name in INPUTS if name not in (*_IN_SIGHT, *_DESIGN)]
        named = {"": _IN_SIGHT, "Design and scale": _DESIGN, "Statistical assumptions": others}
        groups = {title: [self[n] for n in own if n in self.fields] for title, own in named.items()}
        return [(title, own, any(field.errors for field in own)) for title, own in groups.items()]


PlannerForm.base_fields.update(
    (
        name,
        (forms.IntegerField if one.limit.whole else forms.FloatField)(
            label=one.label, help_text=one.about, required=False, **one.limit.bounds
        ),
    )
    for name, one in INPUTS.items()
)


class SizeForm(forms.Form):
    """The fields of a study that a plan sets."""

    annotator_count = forms.IntegerField(**limit_of(Study, "annotator_count").bounds)
    claims_per_annotator = forms.IntegerField(**limit_of(Study, "claims_per_annotator").bounds)
    asks_before = forms.TypedChoiceField(choices=[("1", ""), ("0", "")], coerce=lambda v: v == "1")
    planned_effect = forms.FloatField(**POINTS.bounds)
    planned_sd = forms.FloatField(**POINTS.bounds)


class Offer(NamedTuple):
    size: Size
    # For `SizeForm`.
    fields: dict[str, str]
    new_study: str


def experiment_plan(request: HttpRequest) -> HttpResponse:
    study = None
    if named := request.GET.get("study"):
        studies = permitted(Study.objects.all(), request.user, "annotation.view_study")
        study = get_object_or_404(studies, pk=whole_number(named))
        enter_topic(request, study.topic)
    try:
        form = PlannerForm(request, study)
    except InputError as error:
        messages.warning(request, str(error))
        return redirect("admin:experiment_plan")
    context: dict[str, Any] = {"form": form, "planned": study}
    if study:
        context |= {"as_it_stands": power_of(study).sentence, "seen": _as_seen(study)}
    try:
        if form.is_valid():
            plan = plan_from(form.cleaned_data, study)
            context |= {"plan": plan, "offers": [_offer(plan, size) for size in plan.sizes]}
    except InputError as error:
        form.add_error(None, str(error))
    title = "Plan an experiment's size"
    return show(request, "admin/pages/experiment_plan.html", title, study or Study, **context)


@require_POST
def resize(request: HttpRequest, study: Study) -> HttpResponse:
    form = SizeForm(request.POST)
    try:
        if request.POST.get("seen") != _as_seen(study) or not form.is_valid():
            raise InputError(
                f"Nothing was changed, since “{study.name}” is no longer as the planner showed it. "
                "This plan is for it as it is now."
            )
        redesign(study, **form.cleaned_data)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(f"{reverse('admin:experiment_plan')}?study={study.pk}")
    people = count(study.annotator_count, "participant")
    reward = f" Its reward is still {study.reward}." if study.reward else ""
    messages.success(request, f"The draft has {people} now.{reward}")
    return redirect("admin:study", study.pk)


def _offer(plan: Plan, size: Size) -> Offer:
    values = {
        "annotator_count": size.people,
        "claims_per_annotator": plan.assumed.claims_each,
        "asks_before": plan.assumed.asks_before,
        "planned_effect": size.effect,
        "planned_sd": plan.assumed.sd,
    }
    fields = {name: _as_typed(value) for name, value in values.items()}
    query = {"compares": Study.Compares.BELIEF, **fields, "reward": _as_typed(plan.reward)}
    query |= {"points": FIVE} if plan.is_labelled else {}
    return Offer(size, fields, f"{reverse('admin:study_new')}?{urlencode(query)}")


def _as_typed(value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else str(value).removesuffix(".0")


def _as_seen(study: Study) -> str:
    return fingerprint([repr((study.status, study.annotator_count, inputs_of(study)))])
