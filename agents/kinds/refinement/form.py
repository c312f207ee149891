"""The form that starts a refinement."""

import re
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from agents.kinds.calibration.summary import CalibrationSummary, chosen_summary
from agents.kinds.forms import ChecksForm, check_values, usual_toxicity
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.launch import (
    ITERATIONS,
    MOST_EXAMPLES,
    PATIENCE,
    RACE_CALLS,
    Start,
    default_claims,
    launch_refinement,
    panel_of,
)
from agents.loop.plan import PAPER, RACE, Rules
from agents.models import Panel, Run
from agents.roles.replies import one_line
from agents.runs.forms import Flag
from agents.runs.launch import Setup
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Kpi

Checkboxes = forms.CheckboxSelectMultiple
TRIAL_ITERATIONS, TRIAL_CALLS = 2, 40
SEARCH_FIELDS = ["strategy", "iterations", "patience", "calls_per_generator", "confirm"]


class LoopForm(ChecksForm):
    """What the first round and the later ones share."""

    kind = Run.Kind.REFINEMENT
    above_estimate = "admin/pages/calibration_summary.html"

    panel = forms.ModelChoiceField(Panel.objects.none(), empty_label=None)
    strategy = forms.ChoiceField(
        choices=[(PAPER, "Algorithm 1, as in the paper"), (RACE, "The race")],
        initial=PAPER,
        required=False,
        help_text=(
            "Algorithm 1 has the whole panel rate one text from each prompt, and always moves on "
            "to the rewrite. The race has a few personas rate more texts, and goes on from the "
            "prompts that do best; its advantage has been measured in simulation only."
        ),
    )
    iterations = forms.IntegerField(
        initial=Rules.iterations,
        **ITERATIONS.bounds,
        help_text="The most that a generator runs under Algorithm 1.",
    )
    patience = forms.IntegerField(
        initial=Rules.patience,
        **PATIENCE.bounds,
        help_text="Algorithm 1 stops after this many iterations with no higher score.",
    )
    calls_per_generator = forms.IntegerField(
        required=False,
        **RACE_CALLS.bounds,
        help_text=(
            "For the race, without the confirmation. Empty gives it as many as Algorithm 1 could "
            "make in its iterations."
        ),
    )
    confirm = forms.BooleanField(
        initial=True,
        required=False,
        label="Confirm each gain",
        help_text="Compares the first prompt and the best on fresh texts. Peaks alone mislead.",
    )

    def calibration(self) -> CalibrationSummary | None:
        return chosen_summary(self.cleaned_data) if self.is_bound else None

    def rules(self) -> Rules:
        data = self.cleaned_data
        texts = Rules.confirmation_texts if data["confirm"] else 0
        strategy, calls = data["strategy"] or PAPER, data["calls_per_generator"]
        # Those of an earlier race, which this run was filled in from, were not asked for.
        if strategy == PAPER and calls == self.initial.get("calls_per_generator"):
            calls = None
        return Rules(
            data["iterations"],
            data["patience"],
            confirmation_texts=texts,
            strategy=strategy,
            calls_per_generator=calls,
        )


class RefinementForm(LoopForm):
    intro = "Each claim and KPI gets a generator, whose prompt is rewritten from a panel's ratings."
    trial_size = "one claim and two iterations"
    flags = {
        "claims": Flag("--claim", help="default: all but the pilot set"),
        "kpis": Flag("--kpi", help="default: all"),
        "panel": Flag("--panel", help="default: the topic's first"),
        "technique": Flag("--technique", per_kpi=True, metavar="KPI=KEY", help="to start from"),
        "style": Flag("--style", per_kpi=True, metavar="KPI=KEY", help="to start from"),
        "examples": Flag("--example", per_kpi=True, metavar="KPI=TEXT", help="to start from"),
    }

    claims = forms.ModelMultipleChoiceField(Claim.objects.none(), widget=Checkboxes)
    kpis = forms.ModelMultipleChoiceField(
        Kpi.objects.none(),
        widget=Checkboxes,
        label="Target KPIs",
        help_text="Each gets a generator for every claim.",
    )
    field_order = ["model", "panel", "claims", "kpis"]

    def prepare(self) -> dict[str, Any]:
        topic = self.topic
        if not topic.panels.exists():
            raise InputError(f"Refinement needs a panel of personas, and {topic} has none.")
        kpis = topic.kpis.select_related("default_technique", "default_style")
        self.limit_choices(panel=topic.panels.all(), claims=topic.claims.all(), kpis=kpis)
        self._starts = {kpi: self._add_start(kpi) for kpi in kpis}
        return {"claims": default_claims(topic), "kpis": kpis, **usual_toxicity(topic)}

    def _add_start(self, kpi: Kpi) -> list[str]:
        fields: dict[str, forms.Field] = {
            f"{name}_{kpi.slug}": forms.ModelChoiceField(
                rows,
                to_field_name="key",
                required=False,
                label=name.capitalize(),
                empty_label=f"The KPI's default: {default or 'none is set'}",
                widget=UnfoldAdminSelectWidget,
            )
            for name, rows, default in (
                ("technique", self.topic.techniques.all(), kpi.default_technique),
                ("style", self.topic.styles.all(), kpi.default_style),
            )
        }
        fields[f"examples_{kpi.slug}"] = forms.CharField(
            required=False,
            label="Example texts",
            help_text=f"Up to {MOST_EXAMPLES}, one a line, such as the best of a pilot study.",
            widget=UnfoldAdminTextareaWidget(attrs={"rows": 4}),
        )
        self.fields.update(fields)
        return list(fields)

    def folded(self) -> dict[str, list[str]]:
        starts = {
            f"{number}. Where {kpi} starts": names
            for number, (kpi, names) in enumerate(self._starts.items(), start=1)
        }
        return starts | super().folded()

    def prefill(self, query: QueryDict) -> dict[str, Any]:
        """Examples can also be given by id, since nine texts may not fit in an address."""
        values = super().prefill(query)
        texts = CounterNarrative.objects.filter(claim__topic=self.topic)
        # A placeholder among a real model's examples would shape results that carry no label.
        texts = texts.exclude(origin=CounterNarrative.Origin.REHEARSAL)
        for kpi in self._starts:
            given = query.getlist(f"example_ids_{kpi.slug}")
            ids = [each for each in given if re.fullmatch("[0-9]{1,18}", each)]
            found = (texts.filter(pk=each).first() for each in ids)
            if lines := [one_line(text.text) for text in found if text]:
                values[f"examples_{kpi.slug}"] = "\n".join(filter(None, lines))
        return values

    def create(self, setup: Setup) -> Run:
        return self._launch(setup, list(self.cleaned_data["claims"]), self.rules())

    def create_trial(self, setup: Setup) -> Run:
        rules = replace(self.rules(), iterations=TRIAL_ITERATIONS, confirmation_texts=0)
        if rules.is_race:
            calls = min(TRIAL_CALLS, rules.calls_per_generator or TRIAL_CALLS)
            rules = replace(rules, calls_per_generator=calls)
            self.trial_size = "one claim in a short race"
        return self._launch(setup, list(self.cleaned_data["claims"])[:1], rules)

    def _launch(self, setup: Setup, claims: list[Claim], rules: Rules) -> Run:
        data = self.cleaned_data
        kpis = list(data["kpis"])
        starts = {}
        for kpi in kpis:
            technique, style, examples = (data[name] for name in self._starts[kpi])
            lines = [line for line in examples.splitlines() if line.strip()]
            starts[kpi.slug] = Start(technique, style, lines)
        chosen = rules, starts, self.checks(setup)
        return launch_refinement(self.topic, setup, data["panel"], claims, kpis, *chosen)


def loop_values(run: Run) -> dict[str, Any]:
    rules = RefinementInputs.of(run).rules
    return check_values(run) | {
        "panel": panel_of(run),
        "strategy": rules.strategy,
        "calls_per_generator": rules.calls_per_generator,
        "iterations": rules.iterations,
        "patience": rules.patience,
        "confirm": bool(rules.confirmation_texts),
    }


def cloned_values(run: Run) -> dict[str, Any]:
    if run.parent_id:
        return loop_values(run) | {"feedback": RefinementInputs.of(run).feedback_studies}
    generators = run.generators.select_related("kpi", "technique", "style")
    values = loop_values(run) | {
        "claims": list({generator.claim_id for generator in generators}),
        "kpis": list({generator.kpi_id for generator in generators}),
    }
    for generator in generators:
        slug = generator.kpi.slug
        values[f"technique_{slug}"] = generator.technique.key
        values[f"style_{slug}"] = generator.style.key
        values[f"examples_{slug}"] = "\n".join(generator.brief.get("examples", []))
    return values
