"""The options of a by-source validation study."""

from typing import Any

from django import forms

from agents.kinds.forms import StudyDraftForm, described_study
from agents.kinds.refinement.follow_up.claims import ClaimsForm
from agents.kinds.refinement.follow_up.parent import require_refinement
from agents.kinds.refinement.inputs import MOST_TEXTS_EACH, TEXTS_PER_PROMPT, RefinementInputs
from agents.kinds.validation.launch import launch_validation
from agents.models import Run
from agents.roles.prompts import CHECKER, GENERATOR
from agents.runs.launch import Setup
from agents.runs.snapshot.role_models import models_by_role


class SourceForm(ClaimsForm, StudyDraftForm):
    kind = Run.Kind.VALIDATION
    intro = (
        "For each claim and KPI, the model writes fresh texts from the first prompt and from the "
        "best. You review them, and annotators then compare them in pairs, each on its own KPI."
    )

    texts_each = forms.IntegerField(
        initial=TEXTS_PER_PROMPT,
        min_value=2,
        max_value=MOST_TEXTS_EACH,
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
            if checker != writer and RefinementInputs.of(parent).sources
            else None,
            # Another seed for each draft, or a model that honours seeds would repeat its texts.
            "seed": parent.children.filter(kind=self.kind).count(),
        }

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        study = described_study(data, setup.seed)
        chosen = data["texts_each"], list(data["claims"])
        return launch_validation(self.parent, setup, study, self.approve, *chosen)
