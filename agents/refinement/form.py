"""The form that starts a refinement."""

from typing import Any

from django import forms

from agents.loop.plan import Rules
from agents.models import Panel, Run
from agents.refinement.launch import default_claims, launch_refinement
from agents.runs.forms import LaunchForm
from agents.runs.launch import Setup
from annotation.errors import InputError
from annotation.models import Claim, Kpi

Checkboxes = forms.CheckboxSelectMultiple


class RefinementForm(LaunchForm):
    kind = Run.Kind.REFINEMENT
    intro = "Each claim and KPI gets a generator, whose prompt is rewritten from a panel's ratings."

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

    def prepare(self) -> dict[str, Any]:
        topic = self.topic
        if not topic.panels.exists():
            raise InputError(f"Refinement needs a panel of personas, and {topic} has none.")
        kpis = topic.kpis.all()
        self.limit_choices(panel=topic.panels.all(), claims=topic.claims.all(), kpis=kpis)
        return {"claims": default_claims(topic), "kpis": kpis}

    def rules(self) -> Rules:
        data = self.cleaned_data
        texts = Rules.confirmation_texts if data["confirm"] else 0
        return Rules(data["iterations"], data["patience"], confirmation_texts=texts)

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        claims, kpis = list(data["claims"]), list(data["kpis"])
        return launch_refinement(self.topic, setup, data["panel"], claims, kpis, self.rules())
