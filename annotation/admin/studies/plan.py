"""The planner under the study form: the precision, hours and pay of what has been typed so far."""

from typing import Any

from django import forms
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from analysis.design.planning import plan_study
from annotation.admin.forms import StyledForm
from annotation.admin.pages import page_topics
from annotation.allocation import pilot_texts
from annotation.allocation.drawing import require_possible
from annotation.errors import InputError
from annotation.models import Claim, Study
from annotation.models.studies import MAX_ANNOTATORS

EXTRAS = ("practice_pairs", "check_pairs", "repeat_pairs")
SIZES = ("annotator_count", "pairs_per_claim", "allocation", "judges_per_pair", "anchor_pairs")
LARGE = 1_000_000


class PlanForm(StyledForm, forms.Form):
    claims = forms.ModelMultipleChoiceField(Claim.objects.none())
    annotator_count = forms.IntegerField(label="Annotators", min_value=1, max_value=MAX_ANNOTATORS)
    pairs_per_claim = forms.IntegerField(min_value=1, max_value=LARGE)
    allocation = forms.ChoiceField(choices=Study.Allocation.choices)
    seconds_per_pair = forms.FloatField(label="Seconds a pair", min_value=1, max_value=LARGE)
    hourly_pay = forms.FloatField(label="Pay an hour", min_value=0, max_value=LARGE, required=False)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for name in ("judges_per_pair", "anchor_pairs", *EXTRAS):
            self.fields[name] = forms.IntegerField(min_value=0, max_value=LARGE, required=False)


@require_POST
def plan(request: HttpRequest) -> HttpResponse:
    form = PlanForm(request.POST)
    form.limit_choices(claims=Claim.objects.filter(topic__in=page_topics(request)))
    if form.is_valid():
        context = _estimate(form.cleaned_data)
    else:
        context = {
            "warnings": [f"{field.label}: {field.errors[0]}" for field in form if field.errors]
        }
    return render(request, "admin/pages/study_plan.html", context)


def _estimate(design: dict[str, Any]) -> dict[str, list[str]]:
    annotators, pairs = design["annotator_count"], design["pairs_per_claim"]
    texts = pilot_texts().filter(claim__in=design["claims"])
    by_claim = dict(texts.values_list("claim").annotate(Count("pk")))
    sizes = [by_claim.get(claim.pk, 0) for claim in design["claims"]]
    given = {name: design[name] for name in SIZES if design[name]}
    try:
        possible = require_possible(Study(**given), list(design["claims"]))
    except InputError as error:
        return {"warnings": [str(error)]}
    estimate = plan_study(
        texts=max(sizes),
        annotators=annotators,
        pairs=pairs,
        claims=len(sizes),
        **texts.aggregate(
            techniques=Count("technique", distinct=True), styles=Count("style", distinct=True)
        ),
        seconds_per_pair=design["seconds_per_pair"],
        hourly_pay=design["hourly_pay"] or 0,
        judges_per_pair=annotators * pairs / possible.different_pairs,
        extra_pairs=sum(design[name] or 0 for name in EXTRAS),
    )
    sentences = list(estimate.sentences)
    if min(sizes) < max(sizes):
        sentences.append(f"The precision is that of the largest claim, with {max(sizes):,} texts.")
    if design["allocation"] == Study.Allocation.ADAPTIVE:
        sentences.append("It is that of fixed pairs. Adaptive ones should do better on their aim.")
    return {"sentences": sentences, "warnings": list(estimate.warnings)}
