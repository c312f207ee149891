"""The form that starts another round."""

from typing import Any

from django import forms

from agents.kinds.forms import StudyDraftForm, described_study
from agents.kinds.refinement.follow_up.claims import ClaimsForm
from agents.kinds.refinement.follow_up.parent import require_refinement
from agents.kinds.refinement.form import SEARCH_FIELDS, LoopForm, loop_values
from agents.kinds.refinement.rounds.launch import PURPOSE, feedback_studies, launch_round, next_seed
from agents.kinds.refinement.rounds.lineage import round_of
from agents.models import Run
from agents.runs.forms import Flag, shared_values
from agents.runs.launch import Setup
from annotation.errors import InputError
from annotation.models import Study


class RoundForm(ClaimsForm, StudyDraftForm, LoopForm):
    heading = "Refine again with human feedback"
    intro = (
        "Each generator goes on from its best prompt. Its manager is told which pairs it lost, "
        "which texts were flagged, and the comments of annotators who agreed to share them. The "
        "run ends by drafting the next validation study."
    )
    flags = {
        "feedback": Flag("--feedback", help="default: all its judged studies"),
        "panel": Flag("--panel", help="default: that run's"),
        "strategy": Flag("--strategy", prefilled=True, help="default: that run's"),
        "calls_per_generator": Flag(
            "--calls-per-generator", prefilled=True, help="for the race; default: that run's"
        ),
        "toxicity": Flag("--toxicity", prefilled=True, metavar="MODEL", help="default: that run's"),
        "max_toxicity": Flag(
            "--max-toxicity", prefilled=True, default=None, help="default: that run's"
        ),
    }

    feedback = forms.ModelMultipleChoiceField(
        Study.objects.none(), widget=forms.CheckboxSelectMultiple, label="Feedback from"
    )
    field_order = ["model", "panel", "feedback", "claims", *SEARCH_FIELDS]

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, PURPOSE)
        studies = feedback_studies(parent)
        self.limit_choices(
            panel=self.topic.panels.all(),
            feedback=Study.objects.filter(pk__in=[each.pk for each in studies]),
        )
        self.fields["name"].label = "Name of the next study"
        return {
            **shared_values(parent),
            **loop_values(parent),
            "feedback": studies,
            "name": f"Validation of round {round_of(parent) + 1}",
            "annotators": studies[-1].annotator_count,
            "allocation": studies[-1].allocation,
            "seed": next_seed(parent),
        }

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        parent = require_refinement(self.parent, PURPOSE)
        if data["panel"] is None:
            raise InputError(
                f"The panel of run {parent.pk} has been deleted. Name one with --panel."
            )
        return launch_round(
            parent,
            setup,
            data["panel"],
            self.rules(),
            self.checks(setup),
            described_study(data, setup.seed),
            list(data["feedback"]),
            self.approve,
            list(data["claims"]),
        )
