"""The options of a check of texts."""

from typing import Any

from django import forms
from django.http import QueryDict

from agents.kinds.checks.inputs import TextChecksInputs
from agents.kinds.checks.launch import KIND, Status, launch_checks
from agents.kinds.forms import ChecksForm, check_values, usual_toxicity
from agents.models import Run
from agents.runs.forms import Flag
from agents.runs.launch import Setup
from annotation.models import Study

STATUSES = [choice for choice in Status.choices if choice[0] != Status.REJECTED]
CHOICES = ("statuses", "study", "in_queue")


class TextChecksForm(ChecksForm):
    kind = KIND
    intro = (
        "A model sets each text's statements of fact against its claim's sources, and a classifier "
        "can score its toxicity. The marks then show wherever texts are reviewed."
    )

    flags = {
        "statuses": Flag("--status", help="default: pending"),
        "study": Flag("--study", help="only the texts in this study"),
    }

    statuses = forms.MultipleChoiceField(
        choices=STATUSES,
        initial=[Status.PENDING],
        widget=forms.CheckboxSelectMultiple,
        label="Texts that are",
    )
    study = forms.ModelChoiceField(
        Study.objects.none(), required=False, label="In the study", empty_label="Any, or none"
    )
    in_queue = forms.BooleanField(
        required=False,
        label="Only those in the review queue",
        help_text="A study whose texts were written for it has a queue of its own.",
    )

    def prepare(self) -> dict[str, Any]:
        self.limit_choices(study=self.topic.studies.exclude(compares__in=Study.ON_SCALES))
        return usual_toxicity(self.topic)

    def prefill(self, query: QueryDict) -> dict[str, Any]:
        """Only the admin prefills, so commands and the API take every text unless they are told."""
        usual = {} if "study" in query or "in_queue" in self.initial else {"in_queue": True}
        return usual | super().prefill(query)

    def create(self, setup: Setup) -> Run:
        chosen = (self.cleaned_data[name] for name in CHOICES)
        return launch_checks(self.topic, setup, self.checks(setup), *chosen)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = TextChecksInputs.of(run)
    return check_values(run) | {name: getattr(inputs, name) for name in CHOICES}
