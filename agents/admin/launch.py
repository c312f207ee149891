"""The pages that start a run."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from agents.loop.plan import Rules
from agents.models import ModelProfile, Panel, Run
from agents.refinement.launch import create_refinement, default_claims
from agents.refinement.validation import create_validation
from agents.runs.control import nudge
from annotation.admin.forms import StyledForm
from annotation.admin.pages import ask_for_topic, chosen_topic, form_page, posted
from annotation.errors import InputError
from annotation.models import Claim, Kpi, Study, Topic
from annotation.studies import unused_slug

Checkboxes = forms.CheckboxSelectMultiple


class RefinementForm(StyledForm, forms.Form):
    model = forms.ModelChoiceField(ModelProfile.objects.all(), empty_label="Choose a model")
    panel = forms.ModelChoiceField(Panel.objects.none(), empty_label=None)
    claims = forms.ModelMultipleChoiceField(Claim.objects.none(), widget=Checkboxes)
    kpis = forms.ModelMultipleChoiceField(
        Kpi.objects.none(),
        widget=Checkboxes,
        label="Target KPIs",
        help_text="Each starts from the default technique and style that the topic gives it.",
    )
    iterations = forms.IntegerField(
        initial=Rules.iterations, min_value=1, help_text="The most that a generator runs."
    )
    patience = forms.IntegerField(
        initial=Rules.patience,
        min_value=1,
        help_text="Stop after this many iterations with no higher score.",
    )
    confirm = forms.BooleanField(
        initial=True,
        required=False,
        label="Confirm each gain",
        help_text="Compares the first prompt and the best on fresh texts. Peaks alone mislead.",
    )
    seed = forms.IntegerField(initial=0, min_value=0)

    def __init__(self, *args: Any, topic: Topic) -> None:
        kpis = topic.kpis.all()
        super().__init__(*args, initial={"claims": default_claims(topic), "kpis": kpis})
        self.limit_choices(panel=topic.panels.all(), claims=topic.claims.all(), kpis=kpis)

    def rules(self) -> Rules:
        data = self.cleaned_data
        texts = Rules.confirmation_texts if data["confirm"] else 0
        return Rules(data["iterations"], data["patience"], confirmation_texts=texts)


def new_refinement(request: HttpRequest) -> HttpResponse:
    topic = chosen_topic(request)
    if topic is None:
        return ask_for_topic(request, "New refinement", Run)
    if not ModelProfile.objects.exists():
        messages.warning(request, "Refinement needs a model. Add one first.")
        return redirect("admin:agents_modelprofile_changelist")
    panel = topic.panels.first()
    if panel is None:
        messages.warning(request, f"Refinement needs a panel of personas, and {topic} has none.")
        return redirect("admin:agents_panel_changelist")
    form = RefinementForm(*posted(request), topic=topic)

    def launch() -> HttpResponse:
        data = form.cleaned_data
        run = create_refinement(
            topic,
            data["model"],
            data["panel"],
            list(data["claims"]),
            list(data["kpis"]),
            form.rules(),
            data["seed"],
            request.user.pk,
        )
        nudge(run.pk)
        return redirect("admin:run", run.pk)

    intro = (
        "Each claim and KPI gets a generator, whose prompt is rewritten from a panel's ratings. "
        f"With the default settings and the panel {panel}, each generator makes up to "
        f"{Rules().most_calls(panel.personas.count()):,} model calls, not counting retries."
    )
    return form_page(request, form, launch, f"Refine {topic}", Run, intro=intro, button="Launch")


@require_POST
@transaction.atomic
def draft_validation(request: HttpRequest, run: Run) -> HttpResponse:
    if not request.user.has_perm("annotation.add_study"):
        raise PermissionDenied
    # A second click must not pay for a second set of texts.
    Run.objects.select_for_update().get(pk=run.pk)
    if under_way := run.children.filter(status__in=Run.ACTIVE, study__isnull=False).first():
        return redirect("admin:study", under_way.study_id)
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
