"""The options of a model as judge."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from agents.kinds.judge import launch
from agents.kinds.judge.inputs import JudgeInputs
from agents.models import Panel, Run
from agents.permissions import VIEW_STUDY
from agents.runs.forms import Flag, LaunchForm
from agents.runs.launch import Setup
from annotation.errors import InputError
from annotation.models import Pair, Study


def with_worded_pairs(studies: QuerySet[Study]) -> QuerySet[Study]:
    pairs = Pair.objects.filter(study=OuterRef("pk")).exclude(pair_type__in=Pair.AUXILIARY)
    worded = pairs.exclude(claim__text="").exclude(first__text="").exclude(second__text="")
    return studies.exclude(status=Study.Status.BUILDING).filter(Exists(worded))


class JudgeForm(LaunchForm):
    kind = launch.KIND
    permissions = (VIEW_STUDY,)
    intro = (
        "A model answers the study's questions about each pair, once in each order. It sees the "
        "claims and replies, and not who wrote them. Its verdicts stay apart from people's "
        "judgments, and are compared with them once there are any."
    )
    topic_field = "study"
    flags = {
        "study": Flag("--study", required=True),
        "panel": Flag("--panel", help="judge as this panel's personas, in place of the rubric"),
        "guidance": Flag("--guidance", metavar="WORDS", help="your own words on how to judge"),
    }
    field_order = ["study", "model", "guidance", "max_pairs"]

    study = forms.ModelChoiceField(Study.objects.none(), empty_label=None)
    guidance = forms.CharField(
        required=False,
        max_length=launch.MOST_GUIDANCE,
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto"}),
        label="Your own words on how to judge",
        help_text="Optional. The model is told the study's questions and its KPIs' definitions.",
    )
    max_pairs = forms.IntegerField(
        initial=launch.DEFAULT_PAIRS,
        min_value=1,
        max_value=launch.MOST_PAIRS,
        label="Most pairs to judge",
        help_text=(
            f"Up to {launch.MOST_PAIRS:,}, at two calls each. A study with more gives a sample, "
            "balanced over its claims and conditions."
        ),
    )
    panel = forms.ModelChoiceField(
        Panel.objects.none(),
        required=False,
        empty_label="None: the model judges by the rubric",
        help_text="Every persona judges every pair, so each adds two calls a pair.",
    )

    def prepare(self) -> dict[str, Any]:
        studies = with_worded_pairs(self.topic.studies.all())
        # A command names its study, so the launch can say what is wrong with that one.
        if not (self.from_command or studies.exists()):
            raise InputError(
                f"A model as judge needs a study whose claims and texts have their wording, and "
                f"{self.topic} has none. A draft will do."
            )
        self.limit_choices(study=studies, panel=self.topic.panels.all())
        if not self.topic.panels.exists():
            self.fields["panel"].help_text = "This topic has none. You can add one under Panels."
        return {}

    def folded(self) -> dict[str, list[str]]:
        return {"Judge as a panel of personas": ["panel"]}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        options = {name: data[name] for name in ("panel", "guidance", "max_pairs")}
        return launch.launch_judge(data["study"], setup, **options)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = JudgeInputs.of(run)
    return {
        "study": run.study_id,
        "panel": inputs.panel_id,
        "guidance": inputs.guidance,
        "max_pairs": inputs.max_pairs,
    }
