"""The planner under the study form: the precision, hours and pay of what has been typed so far."""

from typing import Any, cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotation.admin.forms import StyledForm
from annotation.admin.pages import page_topics
from annotation.admin.studies.design.choosing import posted_question
from annotation.admin.studies.design.scales.forms import ScaleForm
from annotation.allocation.systems.lineup import among_contested
from annotation.errors import InputError
from annotation.models import Claim, Study
from annotation.models.studies import MAX_ANNOTATORS
from annotation.studies import forecasts
from annotation.views.screens import whole_number

EXTRAS = ("practice_pairs", "check_pairs", "repeat_pairs")
OPTIONAL = ("judges_per_pair", "anchor_pairs", *EXTRAS)
SIZES = ("annotator_count", "pairs_per_claim", "claims_per_annotator", "allocation", *OPTIONAL)
LARGE = 1_000_000


class PlanForm(StyledForm, forms.Form):
    annotator_count = forms.IntegerField(label="Annotators", min_value=1, max_value=MAX_ANNOTATORS)
    claims_per_annotator = forms.IntegerField(
        label="Claims for each annotator", min_value=1, max_value=LARGE, required=False
    )
    seconds_per_pair = forms.FloatField(label="Seconds a pair", min_value=1, max_value=LARGE)
    hourly_pay = forms.FloatField(label="Pay an hour", min_value=0, max_value=LARGE, required=False)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST)
        for name in OPTIONAL:
            self.fields[name] = forms.IntegerField(min_value=0, max_value=LARGE, required=False)
        topics = page_topics(request)
        for name, model in (("claims", Claim), ("study", Study)):
            if name in self.fields:
                self.limit_choices(**{name: model.objects.filter(topic__in=topics)})

    def sized(self, study: Study) -> Study:
        """It is never saved."""
        for name in SIZES:
            if name in self.cleaned_data:
                default = cast(Any, Study._meta.get_field(name)).get_default()
                setattr(study, name, self.cleaned_data[name] or default)
        return study

    def forecast(self, rates: forecasts.Rates) -> forecasts.Forecast:
        raise NotImplementedError


class PilotPlan(PlanForm):
    claims = forms.ModelMultipleChoiceField(Claim.objects.none())
    pairs_per_claim = forms.IntegerField(min_value=1, max_value=LARGE)
    allocation = forms.ChoiceField(choices=Study.Allocation.choices)

    def forecast(self, rates: forecasts.Rates) -> forecasts.Forecast:
        pilot = self.sized(Study(compares=self.data.get("compares", "")))
        return forecasts.of_pilot(pilot, list(self.cleaned_data["claims"]), rates)


class SystemsPlan(PlanForm):
    claims = forms.ModelMultipleChoiceField(Claim.objects.none())
    conditions = forms.Field(label="Systems", widget=forms.MultipleHiddenInput)
    judges = forms.IntegerField(label="Annotators a pair", min_value=1, max_value=MAX_ANNOTATORS)

    def forecast(self, rates: forecasts.Rates) -> forecasts.Forecast:
        claims = self.cleaned_data["claims"]
        study = self.sized(Study(topic=claims[0].topic))
        study.compare_systems(self.cleaned_data["conditions"], self.cleaned_data["judges"])
        return forecasts.of_systems(study, among_contested(study, claims), rates)


class ReadyPairsPlan(PlanForm):
    study = forms.ModelChoiceField(Study.objects.none())
    allocation = forms.ChoiceField(choices=Study.READY_PAIR_ALLOCATIONS)

    def forecast(self, rates: forecasts.Rates) -> forecasts.Forecast:
        return forecasts.of_ready_pairs(self.sized(self.cleaned_data["study"]), rates)


PLANS: dict[str, type[PlanForm]] = {Study.Kind.PILOT: PilotPlan, Study.Kind.SYSTEMS: SystemsPlan}


@require_POST
def plan(request: HttpRequest) -> HttpResponse:
    question = posted_question(request)
    kind = question.form.kind if question else Study.Kind.PILOT
    if question and issubclass(question.form, ScaleForm):
        found = _on_scales(request, question.form)
    else:
        found = _forecast((ReadyPairsPlan if "study" in request.POST else PLANS[kind])(request))
    return render(request, "admin/pages/study_plan.html", found._asdict())


def _on_scales(request: HttpRequest, kind: type[ScaleForm]) -> forecasts.Forecast:
    """Their own forms know the design best. The study is never saved."""
    topic_id, draft = (whole_number(request.POST.get(name, "")) for name in ("topic", "draft"))
    topic = get_object_or_404(page_topics(request), pk=topic_id)
    drafts = topic.studies.filter(compares__in=Study.ON_SCALES, status=Study.Status.DRAFT)
    study = drafts.filter(pk=draft or 0).first() or Study(topic=topic)
    form = kind(request.POST, instance=study, initial={})
    if not form.is_valid():
        return _faults(form)
    try:
        return form.forecast()
    except InputError as error:
        return forecasts.Forecast([], [str(error)])


def _faults(form: forms.BaseForm) -> forecasts.Forecast:
    return forecasts.Forecast([], [f"{one.label}: {one.errors[0]}" for one in form if one.errors])


def _forecast(form: PlanForm) -> forecasts.Forecast:
    if not form.is_valid():
        return _faults(form)
    given = form.cleaned_data
    try:
        return form.forecast(forecasts.Rates(given["seconds_per_pair"], given["hourly_pay"] or 0))
    except InputError as error:
        return forecasts.Forecast([], [str(error)])
