"""The options of a calibration."""

from typing import Any

from django import forms

from agents.kinds.calibration import launch
from agents.kinds.judge.launch import MOST_PAIRS
from agents.kinds.judge.people import judged_studies
from agents.models import Panel, Run
from agents.permissions import VIEW_STUDY
from agents.runs.forms import Flag, LaunchForm
from agents.runs.launch import Setup
from analysis.evaluation.calibration import terms
from annotation.errors import InputError
from annotation.models import Study


class CalibrationForm(LaunchForm):
    kind = launch.KIND
    permissions = (VIEW_STUDY,)
    intro = (
        "Each persona scores pairs that people have judged, in both orders, and chooses between "
        "them. The report says for each KPI whether the panel, with this model, can be trusted. "
        "The model sees the claims and replies, and nothing about any annotator."
    )
    topic_field = "study"
    flags = {
        "study": Flag("--study", required=True),
        "panel": Flag("--panel", help="default: the topic's first"),
    }
    field_order = ["study", "panel", "model"]

    study = forms.ModelChoiceField(
        Study.objects.none(),
        empty_label=None,
        help_text="One in which annotators share pairs also shows how far they agree themselves.",
    )
    panel = forms.ModelChoiceField(Panel.objects.none(), empty_label=None)
    max_pairs = forms.IntegerField(
        initial=launch.DEFAULT_PAIRS,
        min_value=1,
        max_value=MOST_PAIRS,
        label="Most pairs to judge",
        help_text=(
            "A sample drawn by the seed, shared pairs first. Each costs two calls a persona. A "
            f"verdict needs {terms.FEWEST_PAIRS} for each KPI, and often 200."
        ),
    )

    def prepare(self) -> dict[str, Any]:
        studies, panels = judged_studies(self.topic), self.topic.panels.all()
        # A command names its study, so the launch can say what is wrong with that one.
        if not (self.from_command or studies.exists()):
            raise InputError(
                f"Calibration needs a study that people have judged, and {self.topic} has none."
            )
        if not panels.exists():
            raise InputError(f"Calibration needs a panel of personas, and {self.topic} has none.")
        self.limit_choices(study=studies, panel=panels)
        return {}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        return launch.launch_calibration(data["study"], data["panel"], setup, data["max_pairs"])
